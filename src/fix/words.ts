import { lineCommentOf } from '../patch/languages.js';
import { hunksBetween } from '../patch/line-hunks.js';

const stringOrHashComment = /^\s*r?"""[^]*?"""|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/gm;
const stringOrSlashComment = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)|\/\*[^]*?\*\/|(?<!\\)\/\/.*/g;
const plainWords = (text: string): string[] => text.match(/\w+/g) ?? [];

/** The identifiers of a text, each once. */
export function identifiersOf(text: string): Set<string> {
  return new Set(text.match(/[\p{L}_$][\p{L}\d_$]*/gu) ?? []);
}

/** Without its comments and docstrings, which name things that the code does not use. */
export function codeOf(source: string, path: string): string {
  const pattern = lineCommentOf(path) === '#' ? stringOrHashComment : stringOrSlashComment;
  return source.replace(pattern, (_all, string: string | undefined) => string ?? '');
}

/** Words, operators and brackets, in any language and without a parse. */
export function tokensOf(text: string): string[] {
  return text.match(/[\p{L}\d_$]+|[-+*/%<>=!&|^?]+|\S/gu) ?? [];
}

/** What turns one text into the other. */
export function differingTokens(one: string, other: string): Record<'removed' | 'added', string[]> {
  const [ones, others] = [one.split('\n'), other.split('\n')];
  const lineHunks = hunksBetween(ones, others);
  const before = tokensOf(lineHunks.flatMap(({ start, end }) => ones.slice(start, end)).join('\n'));
  const after = tokensOf(lineHunks.flatMap(({ newStart, newEnd }) => others.slice(newStart, newEnd)).join('\n'));
  const hunks = hunksBetween(before, after);
  return {
    removed: hunks.flatMap(({ start, end }) => before.slice(start, end)),
    added: hunks.flatMap(({ newStart, newEnd }) => after.slice(newStart, newEnd)),
  };
}

/** Whether `text` holds every identifier of `other`. */
export function hasNamesOf(text: string, other: string): boolean {
  const names = identifiersOf(text);
  return [...identifiersOf(other)].every((name) => names.has(name));
}

/** The lower-case parts of a text's identifiers, with common endings cut, so that `parseDates` meets `test_date_parsing`. */
export function stemsOf(text: string): Set<string> {
  const parts = text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? [];
  return new Set(
    parts.filter((part) => part.length > 1).map((part) => part.toLowerCase().replace(/(?<=...)(ing|ed|es|e|s)$/, '')),
  );
}

/** From 0, for texts that share no word, to 1. `wordsOf` says what counts as a word. */
export function similarity(one: string, other: string, wordsOf = plainWords): number {
  const [ones, others] = [new Set(wordsOf(one)), new Set(wordsOf(other))];
  return (2 * [...ones].filter((word) => others.has(word)).length) / (ones.size + others.size || 1);
}

/** For comparing code whatever its spacing. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, '');
}
