import { codeKey, codeLines, commentOf, type CodeLine } from './code-lines.js';
import { languageOf } from './languages.js';
import { hunksBetween, spanningHunk, type Hunk } from './line-hunks.js';

/** What an edit does to a file's lines, blind to respacing. Hunks index into `before` and `after`. */
export interface LineEdit {
  /** The rows from the first that differs to the last. */
  before: CodeLine[];
  after: CodeLine[];
  /** The row of the first line of both. */
  startRow: number;
  hunks: Hunk[];
  removed: CodeLine[];
  added: CodeLine[];
}

/** Each step of the guard reads the same edit, and none changes what it is given. */
let last: { path: string; oldText: string; newText: string; edit: LineEdit } | undefined;

export async function readLineEdit(path: string, oldText: string, newText: string): Promise<LineEdit> {
  if (last?.path === path && last.oldText === oldText && last.newText === newText) return last.edit;
  const edit = await lineEditOf(path, oldText, newText);
  last = { path, oldText, newText, edit };
  return edit;
}

async function lineEditOf(path: string, oldText: string, newText: string): Promise<LineEdit> {
  const { start, end, newEnd } = spanningHunk(oldText.split('\n'), newText.split('\n'));
  const before = await codeLines(path, oldText, start, end - 1);
  const after = await codeLines(path, newText, start, newEnd - 1);
  const language = languageOf(path);
  const key = (line: CodeLine): string => codeKey(line, language) || commentOf(line);
  const hunks = hunksBetween(before.map(key), after.map(key));
  return {
    before,
    after,
    startRow: start,
    hunks,
    removed: hunks.flatMap((hunk) => before.slice(hunk.start, hunk.end)),
    added: hunks.flatMap((hunk) => after.slice(hunk.newStart, hunk.newEnd)),
  };
}

export function hasCode(line: CodeLine): boolean {
  return line.tokens.length > 0;
}

/** The tokens of the lines, with single spaces between them and none around a dot or before a bracket. */
export function plainCode(lines: readonly CodeLine[], { strings = true } = {}): string {
  const words = lines
    .flatMap((line) => line.tokens)
    .map((token) => (!strings && token.kind === 'string' ? '""' : token.text.trim()));
  return words.reduce((code, word, index) => {
    const tight = index === 0 || /^(\.|::|\(|\[)$/.test(word) || /^(\.|::|\(|\[)$/.test(words[index - 1] ?? '');
    return code + (tight ? '' : ' ') + word;
  }, '');
}

/** In tokens. */
export function sizeOf(lines: readonly CodeLine[]): number {
  return lines.reduce((sum, line) => sum + line.tokens.length, 0);
}
