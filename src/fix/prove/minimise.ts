import { mendImports } from '../../patch/imports.js';
import { applyHunks, hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import type { Codebase, Texts } from '../codebase.js';
import { breaksShape } from '../guard/shape.js';
import { similarity } from '../words.js';
import { definingRows, exportingRows, namesCreated } from './companions.js';
import { leavesLooseEnd } from './loose-ends.js';
import { dropStrays } from './strays.js';
import { areTwins, replacementOf } from './twins.js';

interface FileDiff {
  path: string;
  /** Absent for a file that is created or removed, which is one hunk, and stays or goes whole. */
  old?: string;
  text: string | null;
  /** Its hunks, each cut into lines. */
  hunks: Hunk[][];
}

/** Of hunks and lines. Each costs a run of the targets, and maybe of the suite. */
const mostTrials = 16;
/** Every line of a hunk's start is compared with every other, which grows fast. */
const mostPairedRows = 40;
/** Lines that share fewer of their words are not an old and a new version of each other. */
const leastAlike = 0.5;

/**
 * Drops what `passes` does not need: whole files first, so that each one left is shown to matter, then hunks, then lines.
 * A line stays for as long as a twin of it does, and so do the exports of new code, and the definitions of
 * the `wanted` symbols, which the tests were seen to miss.
 */
export async function minimise(
  codebase: Codebase,
  texts: Texts,
  passes: (texts: Texts) => Promise<boolean>,
  wanted: readonly string[] = [],
): Promise<Texts> {
  const diffs = await Promise.all([...texts].map(([path, text]) => diffOf(codebase, path, text)));
  const files = diffs.map((diff) => diff.hunks.flat());
  const hunks = diffs.flatMap((diff) => diff.hunks);
  const lines = hunks.filter((hunk) => hunk.length > 1).flatMap((hunk) => hunk.map((line) => [line]));
  const twins = twinsAmong(diffs);
  const needed = await neededAmong(diffs, await namesCreated(codebase, texts), wanted);

  let kept = hunks.flat();
  let best = texts;
  const tried = new Set<string>();
  for (const part of [...files, ...[...hunks.toReversed(), ...twins, ...lines].slice(0, mostTrials)]) {
    const held = twins.filter((group) => group.some((hunk) => kept.includes(hunk) && !part.includes(hunk))).flat();
    const rest = kept.filter((hunk) => !part.includes(hunk) || held.includes(hunk) || needed.includes(hunk));
    const smaller = rest.length < kept.length ? await build(diffs, rest) : undefined;
    if (!smaller?.size || [...best].every(([path, text]) => smaller.get(path) === text)) continue;
    const key = JSON.stringify([...smaller]);
    if (tried.has(key)) continue;
    tried.add(key);
    if (await passes(smaller)) [kept, best] = [rest, smaller];
  }
  // An import may have lost its last use.
  return best === texts ? best : dropStrays(codebase, best, passes);
}

/** With the empty file that makes a new folder a package. */
async function neededAmong(
  diffs: FileDiff[],
  created: ReadonlySet<string>,
  wanted: readonly string[],
): Promise<Hunk[]> {
  const found: Hunk[] = [];
  for (const { path, old, text, hunks } of diffs) {
    const defining = await definingRows(path, text ?? '', wanted);
    const rows = old === undefined ? [] : [...defining, ...(await exportingRows(path, text ?? '', created))];
    const isNeededWhole = old === undefined && (text === '' || defining.length > 0);
    found.push(
      ...hunks
        .flat()
        .filter(({ newStart, newEnd }) => isNeededWhole || rows.some((row) => newStart <= row && row < newEnd)),
    );
  }
  return found;
}

/** The groups of lines that make the same replacement. */
function twinsAmong(diffs: FileDiff[]): Hunk[][] {
  const edits = diffs.flatMap(({ old = '', text, hunks }) => {
    const [before, after] = [old.split('\n'), text?.split('\n') ?? []];
    return hunks.flat().map((hunk) => {
      const [gone, fresh] = [before.slice(hunk.start, hunk.end), after.slice(hunk.newStart, hunk.newEnd)];
      return { hunk, ...replacementOf(gone.join('\n'), fresh.join('\n')) };
    });
  });
  let groups: (typeof edits)[] = [];
  for (const edit of edits) {
    const own = groups.filter((group) => group.some((other) => areTwins(edit, other)));
    groups = [...groups.filter((group) => !own.includes(group)), [...own.flat(), edit]];
  }
  return groups.filter(({ length }) => length > 1).map((group) => group.map(({ hunk }) => hunk));
}

async function diffOf(codebase: Codebase, path: string, text: string | null): Promise<FileDiff> {
  const old = (await codebase.original(path))?.text;
  if (old === undefined || text === null) {
    return { path, text, hunks: [[{ start: 0, end: 0, newStart: 0, newEnd: 0 }]] };
  }
  const [before, after] = [old.split('\n'), text.split('\n')];
  return { path, old, text, hunks: hunksBetween(before, after).map((hunk) => splitByLine(hunk, before, after)) };
}

/** The patch with only these hunks. Nothing, where that leaves a file broken in a way that tests may not see. */
async function build(diffs: FileDiff[], kept: Hunk[]): Promise<Texts | undefined> {
  const built = new Map<string, string | null>();
  for (const { path, old, text: full, hunks } of diffs) {
    const own = hunks.flat().filter((hunk) => kept.includes(hunk));
    if (own.length === 0) continue;
    if (old === undefined || full === null) {
      built.set(path, full);
      continue;
    }
    const text = await mendImports(path, old, applyHunks(old.split('\n'), full.split('\n'), own).join('\n'));
    if (text === old) continue;
    if ((await breaksShape(path, old, text)) || (await leavesLooseEnd(path, old, full, text))) return undefined;
    built.set(path, text);
  }
  return built;
}

/** Cuts a hunk at the lines that are most alike, so that a fix comes apart from a deletion beside it. */
function splitByLine(hunk: Hunk, before: string[], after: string[]): Hunk[] {
  const { start, end, newStart, newEnd } = hunk;
  const olds = before.slice(start, end).slice(0, mostPairedRows);
  const news = after.slice(newStart, newEnd).slice(0, mostPairedRows);
  const pairs = olds.flatMap((old, i) =>
    news.map((line, j) => ({ row: start + i, newRow: newStart + j, alike: similarity(old, line) })),
  );
  const [best] = pairs.sort((a, b) => b.alike - a.alike);
  if (!best || best.alike < leastAlike) return start === end && newStart === newEnd ? [] : [hunk];
  const { row, newRow } = best;
  return [
    ...splitByLine({ ...hunk, end: row, newEnd: newRow }, before, after),
    { start: row, end: row + 1, newStart: newRow, newEnd: newRow + 1 },
    ...splitByLine({ ...hunk, start: row + 1, newStart: newRow + 1 }, before, after),
  ];
}
