import { indentOf, type CodeLine } from '../../../patch/code-lines.js';
import { applyHunks, hunksBetween } from '../../../patch/line-hunks.js';
import type { Candidate } from '../../candidate.js';
import { sourceOf } from '../../codebase.js';
import { identifiersOf, squeeze } from '../../words.js';
import { replaceRows } from '../suspect-lines.js';
import { hiddenLines, type Blank } from './blank.js';
import type { Typing } from './typing.js';

/** A longer statement has a body, which the model was not asked to type. */
const mostJoinedRows = 5;
/** A line that differs in more places is another line, and its parts do not mix with the old one. */
const mostBlendedHunks = 4;

/** What was typed, in place of the hidden code and before it. Where the model skips the line, it is deleted. */
export function* candidatesFor(blank: Blank, { lines: typed, isEmpty }: Typing): Generator<Candidate> {
  const { suspect, line, hides, lead } = blank;
  const { file } = suspect;
  const following = file.lines.slice(line.row + 1).find((text) => text.trim()) ?? '';
  const skipsLine = isEmpty || (typed[0] !== undefined && squeeze(typed[0]) === squeeze(following));
  if (skipsLine) yield { texts: replaceRows(file, line.row, 1, []), isMinor: true };
  if (typed[0] === undefined) {
    yield { result: 'no-code', detail: `The model typed no whole line for ${file.path}:${line.row + 1}` };
    return;
  }
  const first = withOldNames(blank, typed[0]) + (typed.length === 1 && typed[0].endsWith(':') ? inlineBody(line) : '');
  // The model may write in one line a call that takes several.
  const endsStatement = hides === 'line' && /[([,]$|=> ?\{$|function.*\{$/.test(line.text) && /[)\];]$/.test(first);
  const statement = endsStatement ? hiddenLines({ ...blank, hides: 'block' }) : [];
  const hidden = statement.length > 0 && statement.length <= mostJoinedRows ? statement : hiddenLines(blank);
  yield { texts: replaceRows(file, line.row, hidden.length, typed.length > 1 ? typed : [first]) };
  if (hides === 'rest' || squeeze(first) === squeeze(line.text)) return;
  // A line that starts as the old one does is a rival to it, and no use beside it.
  if (hides !== 'line' || !lead) yield { texts: replaceRows(file, line.row, 0, typed), isMinor: true };
  if (typed.length > 1) yield { texts: replaceRows(file, line.row, 1, [first]), isMinor: true };
  for (const blend of blends(line.text, first)) yield { texts: replaceRows(file, line.row, 1, [blend]), isMinor: true };
}

/** What follows the colon in Python's `if x: return`. */
function inlineBody({ tokens, text }: CodeLine): string {
  let depth = 0;
  for (const token of /^\s*(if|elif|while|for)\b/.test(text) ? tokens : []) {
    depth += Number(/^[([{]$/.test(token.text)) - Number(/^[)\]}]$/.test(token.text));
    if (depth === 0 && token.text === ':') return token === tokens.at(-1) ? '' : text.slice(token.column + 1);
  }
  return '';
}

/** The model names a loop's or a lambda's variable its own way, which changes nothing and hides what does. */
function withOldNames({ suspect, line }: Blank, typed: string): string {
  const known = identifiersOf(sourceOf(suspect.file, suspect.definition));
  const [olds, news] = [boundNames(line.text), boundNames(typed)];
  if (olds.length !== news.length) return typed;
  return typed.replace(/"[^"]*"|'[^']*'|\.?[\w$]+/g, (word) => {
    const old = olds[news.indexOf(word)];
    return old && (!known.has(word) || word.length === 1) && !identifiersOf(typed).has(old) ? old : word;
  });
}

function boundNames(code: string): string[] {
  const binding = /\bfor \(?([\w, ]+)\)? in\b|\blambda ([\w, ]+):|(?:\(([\w, ]+)\)|(\w+)) ?=>|\|([\w, &]+)\|/g;
  return [...code.matchAll(binding)].flatMap((match) => match.slice(1).join('').match(/\w+/g) ?? []);
}

/** The model often has the one right word in a line that is otherwise its own, so each difference is tried alone. */
function blends(old: string, typed: string): string[] {
  const [before = [], after = []] = [old, typed].map(
    (text) => text.match(/\s*(?:\w+|"[^"]*"|'[^']*'|[<>=!&|*/]+|\S)/g) ?? [],
  );
  const hunks = hunksBetween(before.map(squeeze), after.map(squeeze));
  if (hunks.length < 2 || hunks.length > mostBlendedHunks) return [];
  const choices = [...hunks.map((hunk) => [hunk]), hunks.slice(0, -1), hunks.slice(1)];
  return choices.map((chosen) => indentOf(old) + applyHunks(before, after, chosen).join('').trimStart());
}
