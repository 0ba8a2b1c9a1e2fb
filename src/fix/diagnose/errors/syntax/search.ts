import { squeeze } from '../../../words.js';
import { editsAt, type Broken, type Edit } from './edits.js';
import { rowsToParse } from './excerpt.js';
import { Familiarity } from './familiarity.js';
import { isWellIndented, misfits, surplusOf } from './layout.js';
import { lostQuotes, tokensOf, type Family, type Token } from './tokens.js';

export interface Clues {
  /** What the compiler says, and the rows that it names. */
  message: string;
  named: readonly number[];
  /** The rows that the work wrote, and the lines that it replaced. */
  changed: ReadonlySet<number>;
  oldLines: readonly string[];
}

/** In the units of an edit's own cost. */
const weights = { laterRow: 0.1, unchangedRow: 1.5, misfit: 2, familiar: 2.5, oldLine: 2, asked: 0.7, oddString: 2 };
/** Each mend costs a test run, and each trial a parse. An edit this much dearer than the best is not the user's. */
const most = { mends: 6, trials: 400, parsedTokens: 200_000, rows: 14, dearer: 2, lineChars: 400 };
/** The rows on either side from which we learn how this file is written. */
const styleRows = 150;
const signNames: Record<string, string> = { ',': 'comma', ';': 'semicolon', ':': 'colon' };

/** The small edits after which the code parses, likeliest first. */
export async function findEdits(
  broken: Broken,
  clues: Clues,
  parses: (text: string) => Promise<boolean>,
): Promise<Edit[]> {
  const { lines, tokens, family } = broken;
  const pointed = [
    ...lostQuotes(tokens).map(({ row }) => row),
    ...clues.named.flatMap((row) => [row, codeRowAbove(tokens, row)]),
  ];
  const kept = new Set(rowsToParse(tokens, lines, pointed));
  const excerpt = lines.map((line, row) => (kept.has(row) ? line : ''));
  const keptTokens = tokens.filter(({ row }) => kept.has(row));
  const surplus = surplusOf(keptTokens.map(({ text }) => text));

  // An apostrophe in the text of JSX looks like a lost quote.
  const mayHoldMarkup = family === 'javascript' && excerpt.some((line) => /<\/|\/>/.test(line));

  /** Nothing where it does not parse. `meaning` is the same for edits that no test could tell apart. */
  const attempt = async (rows: Edit['rows']): Promise<{ misfits: number; meaning: string } | undefined> => {
    const after = [...kept].flatMap((row) => rows.get(row) ?? lines[row] ?? '');
    const text = after.join('\n');
    const own = tokensOf(text, family);
    // A parse that fails is slow, and these checks are not.
    if (!mayHoldMarkup && own.some(({ kind }) => kind === 'quote')) return undefined;
    const isSound = (family !== 'python' || isWellIndented(own, after)) && (await parses(`${text}\n`));
    if (!isSound) return undefined;
    const meaning = family === 'python' ? text : own.map((token) => token.text).join(' ');
    return { misfits: misfits(own, after).length, meaning: family === 'rust' ? meaning : meaning.replaceAll(' ;', '') };
  };
  // The grammar lets some slips pass, and then nearly any edit too. So only the slips that it is known to miss are tried.
  const isBlind = (await attempt(new Map())) !== undefined;
  const byLayout = misfits(keptTokens, excerpt);
  // A parser gives up far below a lost bracket, but the layout goes wrong at once.
  const suspects = [...(surplus.some(Boolean) ? (byLayout[0] ?? []) : []), ...pointed, ...byLayout.flat()];
  const edits = rankedEdits(broken, clues, isBlind ? clues.named : withChanged(suspects, clues, kept), surplus).filter(
    (edit) =>
      !isBlind || isLostComma(edit, clues.message) || (edit.old.length > 2 && broken.keywords.includes(edit.text)),
  );

  const found = new Map<string, Edit>();
  let [leastCost, leastMisfits] = [Infinity, Infinity];
  for (const edit of edits.slice(0, Math.min(most.trials, most.parsedTokens / keptTokens.length))) {
    // Sound code has misfits too, and no edit mends those.
    if (found.size > 0 && edit.cost + Math.max(0, leastMisfits - 1) * weights.misfit > leastCost + most.dearer) break;
    const outcome = await attempt(edit.rows);
    if (!outcome) continue;
    const cost = edit.cost + outcome.misfits * weights.misfit;
    if (cost < (found.get(outcome.meaning)?.cost ?? Infinity)) found.set(outcome.meaning, { ...edit, cost });
    [leastCost, leastMisfits] = [Math.min(leastCost, cost), Math.min(leastMisfits, outcome.misfits)];
  }
  const likely = [...found.values()].filter(({ cost }) => cost <= leastCost + most.dearer);
  return likely.sort((a, b) => a.cost - b.cost).slice(0, most.mends);
}

/** The rows to edit: the suspects, those that the work wrote first, and then its other rows, the nearest first. */
function withChanged(suspects: readonly number[], { changed }: Clues, kept: ReadonlySet<number>): number[] {
  const distance = (row: number): number => Math.min(...suspects.slice(0, most.rows).map((it) => Math.abs(it - row)));
  const near = [...changed].filter((row) => kept.has(row)).sort((a, b) => distance(a) - distance(b));
  const rows = new Set([...suspects.filter((row) => changed.has(row)), ...suspects, ...near]);
  return [...rows].slice(0, most.rows);
}

function rankedEdits(broken: Broken, clues: Clues, rows: readonly number[], surplus: readonly number[]): Edit[] {
  const { lines, keywords, family } = broken;
  const { changed, oldLines, message } = clues;
  const isModel = (_: string, row: number): boolean =>
    Math.abs(row - (rows[0] ?? 0)) < styleRows && !rows.includes(row);
  const isShort = (line = ''): boolean => line.length <= most.lineChars;
  const models = [...lines.filter(isModel), ...oldLines.slice(0, styleRows)].filter(isShort);
  const familiarity = new Familiarity(models, keywords);
  const olds = new Set(oldLines);
  const edits = rows.flatMap((row, rank) => {
    const line = lines[row] ?? '';
    const ofRow = rank * weights.laterRow + (changed.size === 0 || changed.has(row) ? 0 : weights.unchangedRow);
    return (isShort(line) ? editsAt(broken, row, surplus) : []).map((edit) => {
      const edited = edit.rows.get(row) ?? [];
      const written = edited.filter((one) => one !== line);
      const isReworded = edited.length > 0 && squeeze(edited.join('')) !== squeeze(line);
      const cost =
        edit.cost +
        ofRow +
        weights.oddString * Number(written.some((one) => hasOddString(one, family))) -
        weights.familiar * (isReworded ? familiarity.gain([line], edited) : 0) -
        weights.oldLine * Number(written.some((one) => olds.has(one))) -
        weights.asked * Number(isAskedFor(edit, message));
      return { ...edit, cost };
    });
  });
  return edits.sort((a, b) => a.cost - b.cost);
}

/** A quote that is put back in the wrong place leaves half a pair within its string, or code stuck to its end. */
function hasOddString(line: string, family: Family): boolean {
  return tokensOf(line, family).some(({ kind, text, endColumn }) => {
    const hasHalfPair = surplusOf([...text]).some(Boolean) || text.split('"').length % 2 === 0;
    return kind === 'string' && (hasHalfPair || /[\w({]/.test(line[endColumn] ?? ''));
  });
}

/** Go wants one at the end of each line of a list. */
function isLostComma({ old, text }: Edit, message: string): boolean {
  return !old && text === ',' && /missing (comma|',')/.test(message);
}

function isAskedFor({ old, text }: Edit, message: string): boolean {
  const sign = text.trim();
  if (!sign) return !old.trim() && /indent/i.test(message);
  const spellings = [`'${sign}'`, `"${sign}"`, `\`${sign}\``, ` ${signNames[sign] ?? `${sign} `}`];
  return spellings.some((spelling) => message.includes(spelling));
}

function codeRowAbove(tokens: readonly Token[], row: number): number {
  return tokens.findLast(({ endRow }) => endRow < row)?.endRow ?? row;
}
