import { insertion, offsetOfRow, type Splice } from '../../patch/splices.js';
import type { Codebase } from '../codebase.js';
import type { Symptom, Update } from './update.js';

/** Where a Go function now gives one more result, or a pointer for a value, the compiler says just what a test lacks. */
export async function resultUpdates({ text, frames: [frame] }: Symptom, codebase: Codebase): Promise<Update[]> {
  const file = frame && (await codebase.file(frame.path));
  if (!frame || file?.language?.family !== 'go') return [];
  const line = file.lines[frame.row] ?? '';
  const at = offsetOfRow(file.lines, frame.row);
  const splice = moreResults(text, line) ?? otherPointer(text, line);
  return splice
    ? [{ kind: 'call', edits: new Map([[file.path, [{ ...splice, start: at + splice.start, end: at + splice.end }]]]) }]
    : [];
}

function moreResults(error: string, line: string): Splice | undefined {
  const [, taken, given] = /assignment mismatch: (\d+) variables? but .* returns (\d+) values/.exec(error) ?? [];
  const sign = line.search(/ :?= /);
  return Number(given) > Number(taken) && sign > 0
    ? insertion(sign, ', _'.repeat(Number(given) - Number(taken)))
    : undefined;
}

function otherPointer(error: string, line: string): Splice | undefined {
  const [, column, code = '', has, wants] =
    /:(\d+): cannot use (.+) \(\w+ of .*type (\S+)\) as (\S+) value/.exec(error) ?? [];
  const start = Number(column) - 1;
  if (!code || !line.startsWith(code, start)) return undefined;
  const sign = wants === `*${has}` ? '&' : has === `*${wants}` ? '*' : undefined;
  if (!sign) return undefined;
  return /^[&*]/.test(code) ? { start, end: start + 1, text: '' } : insertion(start, sign);
}
