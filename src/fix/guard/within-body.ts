import { differingSpan } from '../../patch/differing-span.js';
import { withTree } from '../../patch/syntax.js';
import type { SourceFile } from '../codebase.js';
import { countDeadCode } from './dead-code.js';

/**
 * Whether an edit is seen to leave a file's shape alone by a look at one function, which holds all of it. Most do, and
 * the shape of a long file takes longer to read than a test to run.
 */
export async function isSoundWithinBody(
  { language, text: old, definitions }: SourceFile,
  text: string,
): Promise<boolean> {
  const { start, end, newEnd } = differingSpan(old, text);
  const holder = definitions.findLast((one) => one.start <= end && start <= one.end);
  if (!language || holder?.kind !== 'function' || holder.isTest || start < holder.bodyStart || end > holder.end)
    return false;

  const deadCodeIn = (source: string, holderEnd: number): Promise<number | undefined> =>
    withTree(language, source, (root) => {
      const node = root.hasError ? null : root.descendantForIndex(holder.coreStart, holderEnd);
      const isSame = node?.startIndex === holder.coreStart && node.endIndex === holderEnd;
      return isSame ? countDeadCode(node) : undefined;
    });
  const [before, after] = [await deadCodeIn(old, holder.end), await deadCodeIn(text, holder.end + newEnd - end)];
  const mayBeDoctest = [linesAround(old, start, end), linesAround(text, start, newEnd)].some((lines) =>
    lines.includes('>>>'),
  );
  return before !== undefined && after !== undefined && after <= before && !mayBeDoctest;
}

function linesAround(text: string, start: number, end: number): string {
  const lineEnd = text.indexOf('\n', end);
  return text.slice(text.lastIndexOf('\n', start - 1) + 1, lineEnd < 0 ? undefined : lineEnd);
}
