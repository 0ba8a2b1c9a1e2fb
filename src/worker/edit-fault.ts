import { shapeOf } from '../fix/guard/shape.js';
import { framesIn } from '../fix/locate/trace.js';
import type { ChangeText } from './patch-jobs.js';

interface EditFault {
  path: string;
  /** From 1. */
  line: number;
  isSyntax: boolean;
}

/**
 * The line to look at in an edit that failed. The one in the tests' output counts first: a compiler knows it better
 * than our parser, which also passes Python with wrong indentation.
 */
export async function findEditFault(failed: { edits: ChangeText[]; output?: string }): Promise<EditFault | undefined> {
  const { edits, output = '' } = failed;
  const paths = edits.map(({ path }) => path);
  const frames = framesIn(output, paths);
  for (const { path, before, after } of edits) {
    const [old, now] = [(await shapeOf(path, before)).errorRows, (await shapeOf(path, after)).errorRows];
    if (now.length <= old.length) continue;
    const row = frames.find((frame) => frame.path === path)?.row ?? now.find((each) => !old.includes(each)) ?? 0;
    return { path, line: row + 1, isSyntax: true };
  }
  return frames[0] && { path: frames[0].path, line: frames[0].row + 1, isSyntax: false };
}
