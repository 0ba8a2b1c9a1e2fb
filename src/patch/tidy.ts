import { commentOf, indentOf, type CodeLine, type Token } from './code-lines.js';
import { languageOf } from './languages.js';
import { hasCode, readLineEdit } from './line-edit.js';
import { applyHunks, hunksBetween, type Hunk } from './line-hunks.js';

/**
 * Takes from `newText` only what changes the code. Lines that were merely respaced keep their old text, and comments
 * and docstrings that were left out come back.
 */
export async function tidy(path: string, oldText: string, newText: string): Promise<string> {
  const edit = await readLineEdit(path, oldText, newText);
  const newRows = newText.split('\n');
  let rows = oldText.split('\n');
  // A reply that is indented anew moves the lines within its strings too, so those count only where nothing else changed.
  const isKeptOrInString = (line: CodeLine, index: number): boolean =>
    line.text === edit.before[index]?.text || (line.continues && hasCode(line));
  if (edit.hunks.length === 0 && edit.after.every(isKeptOrInString)) return newText;
  const isJavaScript = languageOf(path)?.family === 'javascript';
  const endsStatement = (line: CodeLine): boolean =>
    isJavaScript && !/^\s*([-+*.?:&|<>=,([`]|\/(?![/*]))/.test(newRows[line.row + 1] ?? '');
  for (const hunk of edit.hunks.toReversed()) {
    const removed = edit.before.slice(hunk.start, hunk.end);
    const added = edit.after.slice(hunk.newStart, hunk.newEnd);
    const start = edit.startRow + hunk.start;
    rows = [...rows.slice(0, start), ...tidyHunk(removed, added, endsStatement), ...rows.slice(start + removed.length)];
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
  const rows = added.map(withTidyGaps);
  const orphans: string[] = [];
  const free = new Set(added.filter((line) => hasCode(line) && line.commentColumn === undefined && !line.continues));
  for (const old of oldCode) {
    const comment = old.text.slice(codeEnd(old));
    if (!comment.trim() || rows.some((row) => row.includes(comment.trim()))) continue;
    const heir = [...free].findLast((line) => line.tokens[0]?.text === old.tokens[0]?.text);
    if (heir) free.delete(heir);
    if (heir && !added[added.indexOf(heir) + 1]?.continues) rows[added.indexOf(heir)] += comment;
    else orphans.push(indentOf(old.text) + comment.trim());
  }
  return [...orphans, ...rows];
}

/** The new line, with the old one's indentation, trailing comment, semicolon and spacing where they still fit. */
function restyle(old: CodeLine, line: CodeLine, endsStatement: (line: CodeLine) => boolean): string {
  if (old.continues || line.continues) return line.text;
  const [oldLast, newLast] = [old.tokens.at(-1), line.tokens.at(-1)];
  const endsExpression = newLast?.kind !== 'sign' || /^[)\]]$/.test(newLast.text);
  const lacksSemicolon =
    endsStatement(line) && oldLast?.text === ';' && endsExpression && old.tokens[0]?.text === line.tokens[0]?.text;
  const indent = indentOf(old.depth === line.depth ? old.text : line.text);
  const leadingComment = old.text.slice(indentOf(old.text).length, old.tokens[0]?.column);
  return indent + leadingComment + spacedLike(old, line) + (lacksSemicolon ? ';' : '') + old.text.slice(codeEnd(old));
}

/** Tokens that were neighbours, or take the place of one of their kind, keep the old spacing. */
function spacedLike(old: CodeLine, line: CodeLine): string {
  const [before = [], after = []] = [old, line].map(({ tokens }) => tokens.map(({ text }) => text));
  const hunks = hunksBetween(before, after);
  const isSwap = ({ start, end, newStart, newEnd }: Hunk): boolean =>
    end - start === 1 && newEnd - newStart === 1 && sortOf(old.tokens[start]) === sortOf(line.tokens[newStart]);
  const swaps = after.map((_, index) => hunks.find((hunk) => hunk.newStart === index && isSwap(hunk))?.start);
  const twins = applyHunks([...before.keys()], swaps, hunks);
  return after
    .map((text, index) => {
      const twin = twins[index];
      const wereNeighbours = twin !== undefined && twins[index - 1] === twin - 1;
      const own = tidyGapBefore(line, index);
      const wouldMerge = /^([-+*/<>&|=])\1$|^<-$/.test(`${after[index - 1]?.at(-1)}${text[0]}`) && own !== '';
      if (!wereNeighbours) return own + text;
      return (gapBefore(old, twin) || (wouldMerge ? own : '')) + text;
    })
    .join('');
}

/** Operators are one sort, and each mark of punctuation is its own. */
function sortOf(token: Token | undefined): string | undefined {
  return /^[.,:;()[\]{}]$/.test(token?.text ?? '') ? token?.text : token?.kind;
}

function gapBefore({ text, tokens }: CodeLine, index: number): string {
  const previous = tokens[index - 1];
  return previous ? text.slice(previous.column + previous.text.length, tokens[index]?.column) : '';
}

/** Small models double spaces at random, and put one before a comma. A gap may also hold a comment. */
function tidyGapBefore(line: CodeLine, index: number): string {
  const gap = gapBefore(line, index);
  if (line.tokens[index]?.text === ',' && line.tokens[index - 1]?.text !== ',' && !gap.trim()) return '';
  return gap === '  ' ? ' ' : gap;
}

function withTidyGaps(line: CodeLine): string {
  const [first] = line.tokens;
  if (!first) return line.text;
  const code = line.tokens.map(({ text }, index) => tidyGapBefore(line, index) + text).join('');
  return line.text.slice(0, first.column) + code + line.text.slice(codeEnd(line));
}

function textOf(line: CodeLine): string {
  return line.text;
}

function codeEnd(line: CodeLine): number {
  const last = line.tokens.at(-1);
  return last ? last.column + last.text.length : 0;
}
