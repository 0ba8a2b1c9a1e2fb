import { commentOf, indentOf, type CodeLine } from './code-lines.js';
import { languageOf } from './languages.js';
import { hasCode, readLineEdit } from './line-edit.js';

/**
 * Takes from `newText` only what changes the code. Lines that were merely respaced keep their old text, and comments
 * and docstrings that were left out come back.
 */
export async function tidy(path: string, oldText: string, newText: string): Promise<string> {
  const edit = await readLineEdit(path, oldText, newText);
  const [rows, newRows] = [oldText.split('\n'), newText.split('\n')];
  // A reply that is indented anew moves the lines within its strings too, so those count only where nothing else changed.
  if (
    edit.hunks.length === 0 &&
    edit.after.every((line, index) => line.text === edit.before[index]?.text || (line.continues && hasCode(line)))
  ) {
    return newText;
  }
  const isJavaScript = languageOf(path)?.family === 'javascript';
  const endsStatement = (line: CodeLine): boolean =>
    isJavaScript && !/^\s*([-+*.?:&|<>=,([`]|\/(?![/*]))/.test(newRows[line.row + 1] ?? '');
  for (const hunk of edit.hunks.toReversed()) {
    const removed = edit.before.slice(hunk.start, hunk.end);
    const added = edit.after.slice(hunk.newStart, hunk.newEnd);
    rows.splice(edit.startRow + hunk.start, removed.length, ...tidyHunk(removed, added, endsStatement));
    // The line above matched whatever its semicolon, but the new lines may continue its statement.
    const [oldAbove, above] = [edit.before[hunk.start - 1], edit.after[hunk.newStart - 1]];
    if (oldAbove && above && isJavaScript && !endsStatement(above)) rows[oldAbove.row] = above.text;
  }
  return rows.join('\n');
}

function tidyHunk(removed: CodeLine[], added: CodeLine[], endsStatement: (line: CodeLine) => boolean): string[] {
  const [oldCode, newCode] = [removed.filter(hasCode), added.filter(hasCode)];
  if (oldCode.length === 0 && newCode.length === 0) return removed.map((line) => line.text);
  if (oldCode.length === newCode.length) {
    const next = newCode.values();
    return removed.map((line) => (hasCode(line) ? restyle(line, next.next().value ?? line, endsStatement) : line.text));
  }
  const first = removed.findIndex(hasCode);
  const lead = first < 0 ? removed : removed.slice(0, first);
  const later = removed.slice(lead.length).filter((line) => !hasCode(line));
  const kept = new Set([...lead, ...later].map(commentOf));
  // A new docstring or block comment would be cut in two by the lines that come back.
  const fresh = added.filter(
    (line) => hasCode(line) || (lead.length + later.length === 0 && !kept.has(commentOf(line))),
  );
  return [...lead.map(textOf), ...withTrailingComments(oldCode, fresh), ...later.map(textOf)];
}

/** Each comment that ended an old line goes to the new line that starts alike, or else above them all. */
function withTrailingComments(oldCode: CodeLine[], added: CodeLine[]): string[] {
  const rows = added.map(textOf);
  const orphans: string[] = [];
  const free = new Set(added.filter((line) => hasCode(line) && line.commentColumn === undefined && !line.continues));
  for (const old of oldCode) {
    const comment = old.text.slice(codeEnd(old));
    if (!comment.trim() || rows.some((row) => row.includes(comment.trim()))) continue;
    const heir = [...free].findLast((line) => line.tokens[0]?.text === old.tokens[0]?.text);
    if (heir && free.delete(heir) && !added[added.indexOf(heir) + 1]?.continues) rows[added.indexOf(heir)] += comment;
    else orphans.push(indentOf(old.text) + comment.trim());
  }
  return [...orphans, ...rows];
}

/** The new line, with the old one's indentation, trailing comment, semicolon and spacing where they still fit. */
function restyle(old: CodeLine, line: CodeLine, endsStatement: (line: CodeLine) => boolean): string {
  if (old.continues || line.continues) return line.text;
  const [oldEnd, newEnd] = [codeEnd(old), codeEnd(line)];
  const [oldLast, newLast] = [old.tokens.at(-1), line.tokens.at(-1)];
  const endsExpression = newLast?.kind !== 'sign' || /^[)\]]$/.test(newLast.text);
  const lacksSemicolon =
    endsStatement(line) && oldLast?.text === ';' && endsExpression && old.tokens[0]?.text === line.tokens[0]?.text;
  const tokens = lacksSemicolon ? [...line.tokens, oldLast] : line.tokens;
  const indent = indentOf(old.depth === line.depth ? old.text : line.text);
  const [swapped, ...others] = old.tokens.filter((token, index) => token.text !== tokens[index]?.text);
  const swap = swapped && tokens[old.tokens.indexOf(swapped)];
  if (swap?.kind === swapped?.kind && swap && others.length === 0 && tokens.length === old.tokens.length) {
    return (
      indent +
      (old.text.slice(0, swapped.column) + swap.text + old.text.slice(swapped.column + swapped.text.length)).trimStart()
    );
  }
  return indent + line.text.slice(0, newEnd).trimStart() + (lacksSemicolon ? ';' : '') + old.text.slice(oldEnd);
}

function textOf(line: CodeLine): string {
  return line.text;
}

function codeEnd(line: CodeLine): number {
  const last = line.tokens.at(-1);
  return last ? last.column + last.text.length : 0;
}
