import { codeLines, indentOf } from '../../patch/code-lines.js';
import { indentUnit, reindent } from '../../patch/indentation.js';
import type { Definition } from '../../patch/outline.js';
import type { SourceFile } from '../codebase.js';
import type { Piece } from './code-blocks.js';

/** The piece from its `start` to its `end`, indented as the file is. */
export async function moved(file: SourceFile, { whole, start, end }: Piece, indent: string): Promise<string> {
  const text = whole.slice(start, end);
  const firstRow = whole.slice(0, start).split('\n').length - 1;
  const lines = await codeLines(file.path, whole, firstRow, firstRow + text.split('\n').length - 1);
  const inStrings = lines.flatMap((line, index) => (line.continues && line.commentColumn === undefined ? index : []));
  return reindent(text, indentAt(whole, start), indent, indentUnit(file.lines), new Set(inStrings));
}

export function headOf(text: string, { coreStart, bodyStart }: Definition): string {
  return text.slice(coreStart, bodyStart);
}

export function lineEndAfter({ text }: SourceFile, { end }: Definition): number {
  return `${text}\n`.indexOf('\n', end);
}

export function indentAt(text: string, offset: number): string {
  return indentOf(text.slice(offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1));
}

export function formOf(head: string): 'declaration' | 'assignment' | 'property' | 'method' {
  if (/^(async )?function\b|^(const|let|var)\b/.test(head)) return 'declaration';
  if (/^[^(=]*=/.test(head)) return 'assignment';
  return /^[^(=]*:/.test(head) ? 'property' : 'method';
}
