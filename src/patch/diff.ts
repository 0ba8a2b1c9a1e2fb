import { isUtf8 } from 'node:buffer';
import { structuredPatch } from 'diff';
import type { FileChange } from '../workspace/file-change.js';

export interface PatchText {
  text: string;
  /** `Buffer.from(text, encoding)` gives the bytes that `git apply` takes. */
  encoding: 'utf8' | 'latin1';
}

export function formatPatch(changes: readonly FileChange[]): PatchText {
  const bytes = Buffer.from(changes.map(formatChange).join(''), 'latin1');
  const allUtf8 = changes.every(({ before, after }) => [before, after].every((side) => !side || isUtf8(side)));
  const encoding = allUtf8 ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encoding };
}

/** One Latin-1 character a byte. */
function formatChange({ path, before, after }: FileChange): string {
  const [oldText, newText] = [before?.toString('latin1'), after?.toString('latin1')];
  if (oldText === newText) return '';
  const [oldName, newName] = [quote(`a/${path}`), quote(`b/${path}`)];
  const lines = [`diff --git ${oldName} ${newName}`];
  if (!before) lines.push('new file mode 100644');
  if (!after) lines.push('deleted file mode 100644');
  const { hunks } = structuredPatch('', '', oldText ?? '', newText ?? '', undefined, undefined, { context: 3 });
  const tab = path.includes(' ') ? '\t' : '';
  if (hunks.length > 0) {
    lines.push(`--- ${before ? oldName + tab : '/dev/null'}`, `+++ ${after ? newName + tab : '/dev/null'}`);
  }
  const body = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  return [...lines, ...body, ''].join('\n');
}

function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

/** Quotes as git does with `core.quotePath` off. */
function quote(name: string): string {
  const bytes = Buffer.from(name).toString('latin1');
  const escaped = bytes.replace(/[^ -~\x80-\xff]|["\\]/g, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === bytes ? bytes : `"${escaped}"`;
}
