import type { Range } from '../../patch/bindings.js';
import { holds } from '../diagnose/errors/names/tree.js';

/** New text, or a stretch of the old. A stretch takes along the edits within it, as one call may be another's argument. */
export type Piece = string | Range;

export interface Edit extends Range {
  pieces: Piece[];
}

export function edited(text: string, edits: readonly Edit[], range: Range = { start: 0, end: text.length }): string {
  const inside = edits.filter((edit) => holds(range, edit)).sort((a, b) => a.start - b.start || b.end - a.end);
  let [result, at] = ['', range.start];
  for (const edit of inside) {
    if (edit.start < at) continue;
    const others = inside.filter((other) => other !== edit);
    const pieces = edit.pieces.map((piece) => (typeof piece === 'string' ? piece : edited(text, others, piece)));
    result += text.slice(at, edit.start) + pieces.join('');
    at = edit.end;
  }
  return result + text.slice(at, range.end);
}

export function joined(items: readonly Piece[][], separator: string): Piece[] {
  return items.flatMap((item, index) => (index > 0 ? [separator, ...item] : item));
}
