import { definitionAt, type Definition } from '../../patch/outline.js';
import type { Splice } from '../../patch/splices.js';
import { pause } from '../../workspace/pause.js';
import type { Codebase, SourceFile } from '../codebase.js';
import { editsIn, inOrder, textsOf, type Edit } from '../edits/edits.js';
import { repeatsOf } from '../edits/repeats.js';
import type { Failure } from '../failure.js';
import type { Spectrum } from '../locate/spectrum.js';
import { differingTokens, identifiersOf, tokensOf } from '../words.js';
import type { Guess } from './cause.js';
import type { Mend } from './errors/mend.js';
import { restoresSecret, smallPiecesOf, takenBack } from './parts.js';
import type { SuspectRow } from './suspicion.js';
import type { Work } from './work.js';

export interface Leads {
  work: Work;
  /** The most suspect first. */
  rows: readonly SuspectRow[];
  /** Those that were too unsure to be tried at once. */
  mends: readonly Mend[];
  spectrum: Spectrum;
  failures: readonly Failure[];
  codebase: Codebase;
  isTest(path: string): boolean;
}

/** On the scale of a template's cost. */
const costs = {
  /** For a row that has no score at all, against the best one. */
  behind: 3,
  /**
   * To take a piece back. It was more likely meant for each of its tokens, where its line has other changes too, and
   * where the old text names something that the file no longer has.
   */
  piece: { first: 0.2, token: 0.3, rewritten: 0.4, gone: 1, most: 3.5 },
  repeat: 1.5,
  /** A slip is seldom copied before the tests first run. */
  everyCopy: 2,
};
/** Tests seldom pin a condition down, so these edits pass far more often than they are right. */
const luck = { doesLess: 1.2, joinsOtherwise: 0.8, negates: 0.6 };
/** What a line that went missing counts as, however long it is. */
const tokensOfLine = 4;
/** More than any time limit lets be tried. */
const mostGuesses = 1_500;
const mostRows = 120;
const mostRepeatedFiles = 30;

/** Every small edit that may be the slip's mend, the likeliest first. None has been tried. */
export async function guessesFor(leads: Leads): Promise<Guess[]> {
  const best = leads.rows[0]?.score || 1;
  const rows = leads.rows.filter(({ score }) => score > 0).slice(0, mostRows);
  const behind = (path: string, near: readonly number[]): number => {
    const score = rows.find((one) => one.path === path && near.includes(one.row))?.score;
    return score === undefined ? Infinity : costs.behind * (1 - score / best);
  };
  const edits = (await editsOf(rows, leads)).map((edit) => {
    // A line that is missing lies between two.
    const near = edit.splices.some(({ start, end }) => start === end) ? [edit.row, edit.row + 1] : [edit.row];
    return { ...edit, cost: edit.cost + behind(edit.file.path, near) };
  });
  const guesses: Guess[] = [
    ...leads.mends.map(({ texts, at, cost, why }) => ({ texts: () => texts, at, cost, luck: 0, why })),
    ...(await piecesOf(leads.work, behind)),
    ...(await repeatsIn(leads)),
    ...inOrder(edits, costs.everyCopy).map(guessOf),
  ];
  return guesses
    .filter(({ cost }) => cost < Infinity)
    .sort((a, b) => a.cost - b.cost)
    .slice(0, mostGuesses);
}

async function editsOf(rows: readonly SuspectRow[], { work, failures }: Leads): Promise<Edit[]> {
  const edits: Edit[][] = [];
  for (const { file, old = '' } of work) {
    const sites = new Map<Definition, number[]>();
    for (const { row } of rows.filter(({ path }) => path === file?.path)) {
      const definition = definitionAt(file?.definitions ?? [], row);
      if (definition && !definition.isTest && definition.kind !== 'import')
        sites.set(definition, [...(sites.get(definition) ?? []), row]);
    }
    const listed = [...sites].map(([definition, own]) => ({ definition, rows: own }));
    if (file && listed.length > 0) edits.push(await editsIn(file, listed, failures, old));
  }
  return edits.flat();
}

async function piecesOf(work: Work, behind: (path: string, rows: readonly number[]) => number): Promise<Guess[]> {
  const guesses: Guess[] = [];
  for (const changed of work) {
    await pause();
    const { path, file } = changed;
    const pieces = smallPiecesOf(changed).filter((one) => !restoresSecret([one]));
    const names = identifiersOf(file?.text ?? '');
    for (const piece of pieces) {
      const { splice, rows } = piece;
      const { removed, added } = differingTokens(file?.text.slice(splice.start, splice.end) ?? '', splice.text);
      const size = splice.text.endsWith('\n') ? tokensOfLine : Math.max(removed.length, added.length);
      const isRewritten = pieces.some((other) => other !== piece && other.rows.join() === rows.join());
      const namesWhatIsGone = [...identifiersOf(splice.text)].some((name) => !names.has(name));
      const { first, token, rewritten, gone, most } = costs.piece;
      const own = first + token * size + rewritten * Number(isRewritten) + gone * Number(namesWhatIsGone);
      const [at, cost] = [{ path, row: rows.at(-1) ?? 0 }, Math.min(most, own) + behind(path, rows)];
      guesses.push({ texts: () => takenBack([piece]), at, cost, luck: luckOf(file, splice), piece });
    }
  }
  return guesses;
}

/** A site that the work forgot is one that the failing tests run. With no coverage, any of a changed file may be. */
async function repeatsIn({ work, spectrum: { failing }, codebase, isTest }: Leads): Promise<Guess[]> {
  const paths = new Set([...work.map(({ path }) => path), ...failing.flatMap((lines) => [...lines.keys()])]);
  const repeats = repeatsOf(work);
  const guesses: Guess[] = [];
  for (const path of [...paths].filter((one) => !isTest(one)).slice(0, mostRepeatedFiles)) {
    const file = await codebase.file(path);
    for (const { row, splice, from, to } of file ? repeats(file) : []) {
      const holder = file && definitionAt(file.definitions, row);
      const isInHolder = (line: number): boolean => !!holder && holder.startRow < line - 1 && line - 1 <= holder.endRow;
      const isRun = failing.length === 0 || failing.some((lines) => [...(lines.get(path) ?? [])].some(isInHolder));
      if (!file || !isRun || holder?.isTest) continue;
      const why = `\`${from}\` gave way to \`${to}\` in other places, but not here`;
      guesses.push({
        texts: () => textsOf({ file, splices: [splice] }),
        at: { path, row },
        cost: costs.repeat,
        luck: 0,
        why,
      });
    }
  }
  return guesses;
}

export function guessOf(edit: Edit): Guess {
  const { file, row, splices, cost } = edit;
  const luck = Math.max(...splices.map((splice) => luckOf(file, splice)));
  return { texts: () => textsOf(edit), at: { path: file.path, row }, cost, luck };
}

function luckOf(file: SourceFile | undefined, { start, end, text }: Splice): number {
  const [before, after] = [tokensOf(file?.text.slice(start, end) ?? ''), tokensOf(text)];
  const growth = (kind: RegExp): number =>
    after.filter((one) => kind.test(one)).length - before.filter((one) => kind.test(one)).length;
  if (growth(/^(?!not$)[\p{L}_$]/u) < 0) return luck.doesLess;
  if (growth(/^(and|&&)$/) !== 0) return luck.joinsOtherwise;
  return growth(/^(not|!)$/) > 0 ? luck.negates : 0;
}
