import { indentOf } from '../../patch/code-lines.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import { offsetOfRow, spliced, type Splice } from '../../patch/splices.js';
import type { SourceFile } from '../codebase.js';
import type { Rows } from '../failure.js';
import type { Place } from '../locate/suspect.js';
import { similarity } from '../words.js';

/** A block must share half its words with what it replaces. One line has few words, so it must share more. */
const leastAlike = { block: 0.5, firstLine: 0.7 };

/** The text of a file that has no grammar, with a reply's blocks in it. Of two for one place, the last that changes it wins. */
export function replaceWindows(file: SourceFile, blocks: string[], shown: readonly Place[]): string | undefined {
  const all = blocks.flatMap((block) => spliceOf(file, block, shown) ?? []);
  const changing = all.filter(({ start, end, text }) => text !== file.text.slice(start, end));
  const last = changing.filter(
    (one, index) => !changing.slice(index + 1).some(({ start, end }) => start < one.end && one.start < end),
  );
  return all.length > 0 ? spliced(file.text, last) : undefined;
}

/** A block stands for what it is most like: some lines of a shown window, a window, or the whole file. */
function spliceOf(file: SourceFile, block: string, shown: readonly Place[]): Splice | undefined {
  const code = block.replace(/^\s*\n/, '').trimEnd();
  const windows = shown.filter((place) => place.file === file).map((place) => place.definition);
  const whole = { startRow: 0, endRow: file.lines.length - 1 };
  const spans = [...windows.flatMap((window) => lookalikes(file, window, code)), ...windows, whole].map((rows) => {
    const start = offsetOfRow(file.lines, rows.startRow);
    const old = file.lines.slice(rows.startRow, rows.endRow + 1).join('\n');
    return { from: start + old.search(/\S|$/), to: start + old.trimEnd().length, alike: similarity(old, code) };
  });
  const best = spans.sort((a, b) => b.alike - a.alike)[0];
  if (!best || best.alike < leastAlike.block) return undefined;
  const indent = file.text.slice(file.text.lastIndexOf('\n', best.from) + 1, best.from);
  const fits = indentOf(code) === indent && indentUnit(code.split('\n')) === indentUnit(file.lines);
  const text = fits ? code.trimStart() : reindent(code, indentOf(code), indent, indentUnit(file.lines), new Set());
  return { start: best.from, end: best.to, text };
}

/** The runs of lines that start in the window much as the code does, and end as it does at the same depth. */
function lookalikes({ lines }: SourceFile, window: Rows, code: string): Rows[] {
  const [first = '', last = ''] = [0, -1].map((index) => code.split('\n').at(index));
  const found: Rows[] = [];
  for (let startRow = window.startRow; startRow <= window.endRow; startRow++) {
    const opening = lines[startRow] ?? '';
    if (similarity(opening, first) < leastAlike.firstLine) continue;
    for (let endRow = startRow + 1; endRow <= window.endRow; endRow++) {
      if (lines[endRow]?.trimEnd() === indentOf(opening) + last.trim()) found.push({ startRow, endRow });
    }
  }
  return found;
}
