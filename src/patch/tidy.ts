import { commentOf, indentOf, type CodeLine } from './code-lines.js';
import { languageOf } from './languages.js';
import { hasCode, readLineEdit } from './line-edit.js';

/**
 * Takes from `newText` only what changes the code. Lines that were merely respaced keep their old text, and comments
 * and docstrings that were left out come back.
 */
export async function tidy(path: string, oldText: string, newText: string): Promise<string> {
  const edit = await readLineEdit(path, oldText, newText);
  const rows = oldText.split('\n');
  const semicolons = languageOf(path)?.family === 'javascript';
  for (const hunk of edit.hunks.toReversed()) {
    const removed = edit.before.slice(hunk.start, hunk.end);
    const added = edit.after.slice(hunk.newStart, hunk.newEnd);
    rows.splice(edit.startRow + hunk.start, removed.length, ...tidyHunk(removed, added, semicolons));
  }
  return rows.join('\n');
}

function tidyHunk(removed: CodeLine[], added: CodeLine[], semicolons: boolean): string[] {
  const [oldCode, newCode] = [removed.filter(hasCode), added.filter(hasCode)];
  if (oldCode.length === 0 && newCode.length === 0) return removed.map((line) => line.text);
  if (oldCode.length === newCode.length) {
    const next = newCode.values();
    return removed.map((line) => (hasCode(line) ? restyle(line, next.next().value ?? line, semicolons) : line.text));
  }
  const first = removed.findIndex(hasCode);
  const lead = first < 0 ? removed : removed.slice(0, first);
  const later = removed.slice(lead.length).filter((line) => !hasCode(line));
  const kept = new Set([...lead, ...later].map(commentOf));
  // A new docstring or block comment would be cut in two by the lines that come back.
  const fresh = added.filter(
    (line) => hasCode(line) || (lead.length + later.length === 0 && !kept.has(commentOf(line))),
  );
  return [...lead, ...fresh, ...later].map((line) => line.text);
}

/** The new line, with the old one's indentation, trailing comment and spacing where they still fit. */
function restyle(old: CodeLine, line: CodeLine, semicolons: boolean): string {
  if (old.continues || line.continues) return line.text;
  const [oldEnd, newEnd] = [codeEnd(old), codeEnd(line)];
  const indent = indentOf(old.depth === line.depth ? old.text : line.text);
  let code = line.text.slice(0, newEnd).trimStart();
  const [oldLast, newLast] = [old.tokens.at(-1), line.tokens.at(-1)];
  const sameStart = old.tokens[0]?.text === line.tokens[0]?.text;
  if (semicolons && sameStart && oldLast?.text === ';' && (newLast?.kind !== 'sign' || /^[)\]]$/.test(newLast.text))) {
    code += ';';
  }
  if (old.tokens.length === line.tokens.length && old.tokens.every((token, i) => token.kind === line.tokens[i]?.kind)) {
    const spaced = old.tokens.map((token, i) => {
      const gap = old.text.slice(token.column + token.text.length, old.tokens[i + 1]?.column ?? oldEnd);
      return (line.tokens[i]?.text ?? '') + gap;
    });
    const changed = old.tokens.filter((token, i) => token.text !== line.tokens[i]?.text);
    if (changed.length === 1 && !/^[.,([]$/.test(changed[0]?.text ?? '')) code = spaced.join('');
  }
  return indent + code + old.text.slice(oldEnd);
}

function codeEnd(line: CodeLine): number {
  const last = line.tokens.at(-1);
  return last ? last.column + last.text.length : 0;
}
