import { languageOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { outline } from '../../patch/outline.js';
import { withTree } from '../../patch/syntax.js';
import { isGreen, isRed, type TestResult } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { escapeRegExp } from '../../workspace/text.js';
import { count } from '../../workspace/wording.js';
import { mostTicks, Probes } from './probes.js';
import { findSites, type Site, type TestRow } from './sites.js';
import { findStruckEntry } from './tables.js';
import {
  changeTo,
  type Doubt,
  notPassed,
  overriding,
  readPatched,
  runTargets,
  scriptsOf,
  sourceChanges,
  textOf,
  type Trial,
} from './trial.js';

type FileRow = TestRow & { file: string };
type Tally = Site & { file: string; count: number };

interface Facts {
  /** What the patched source defines. */
  patchedNames: ReadonlySet<string>;
  /** An entry that the patch takes out of a table. */
  struck: string | undefined;
  /** Without the patch, the targets fail even where the bodies of their failing loops are left out. */
  failsWithoutLoops: boolean;
}

/** In a file. Each costs a walk of its tree, and a file that did not load makes targets of hundreds of tests. */
const mostRows = 40;

/** A test file that speaks of wildcards may compare with one of its own. */
const ownWildcard = /\bANY\b|\bAny\w*\(|anything|wildcard|dirty.equals|__eq__|asymmetricMatch/i;

/** Runs the targets with counters in their code, to see that they pass by checking what they checked before. */
export async function checkAssertions(trial: Trial): Promise<Doubt[]> {
  const failedAt = failingRows(trial);
  const after = await tally(trial, patchedRows(trial, failedAt), true);
  // A probe that does not build, cannot write or disturbs its test shows nothing.
  if (!after?.isPassed) return [];
  const started = after.tallies.filter(({ kind, count }) => kind === 'start' && count > 0);
  const now = after.tallies.filter((one) =>
    started.some(({ file, scope }) => file === one.file && scope === one.scope),
  );
  const needsBefore = now.some((one) => one.kind === 'loop' || (one.kind === 'operand' && one.count > 0));
  const before = needsBefore ? await tally(trial, failedAt, false) : undefined;
  const facts = {
    patchedNames: await namesDefinedBy(sourceChanges(trial)),
    struck: await findStruckEntry(sourceChanges(trial)),
    failsWithoutLoops: before?.isAllRed === true && before.tallies.some(({ count }) => count > 0),
  };

  const doubts = now.flatMap((one) => {
    const earlier = before?.tallies.find(({ file, key }) => file === one.file && key === one.key)?.count ?? 0;
    const mates = now.filter(({ file, scope }) => file === one.file && scope === one.scope);
    const own = mates.filter(({ kind }) => kind === 'check');
    if (one.kind === 'loop') return judgeLoop(one, earlier, own, facts) ?? [];
    // An emptied loop speaks for the assertion in it.
    const isEmptied = (loop: Tally): boolean => loop.kind === 'loop' && loop.hasFailed && loop.count === 0;
    const isSpokenFor = one.kind === 'check' && mates.some((loop) => isEmptied(loop) && loop.asserts);
    return isSpokenFor ? [] : (judgeCheck(one, earlier) ?? []);
  });
  const decisive = doubts.find(({ isDecisive }) => isDecisive);
  return decisive ? [decisive] : doubts.slice(0, 1);
}

function judgeCheck(now: Tally, earlier: number): Doubt | undefined {
  if (now.kind === 'operand' && now.count > 0 && earlier === 0) {
    const message = `With the patch, the assertion at ${placeOf(now)} compares a value that equals anything.`;
    return { kind: 'equals-anything', message, isDecisive: true };
  }
  if (!now.hasFailed || now.count > 0) return undefined;
  const message = `With the patch, the test passes without getting through ${placeOf(now)}, where it failed.`;
  return { kind: 'skips-assertion', message, isDecisive: true };
}

/** `checks` are those of the loop's test. */
function judgeLoop(now: Tally, earlier: number, checks: Tally[], facts: Facts): Doubt | undefined {
  const opening = `With the patch, the loop at ${placeOf(now)} runs over`;
  const isPatched = (names: string[] = []): boolean => names.some((name) => facts.patchedNames.has(name));
  const held = checks.filter(({ asserts, count }) => asserts && count > 0);
  // The test asks for the new items in another assertion too, as in one that a search finds nothing.
  const failedElsewhere = now.hasFailed
    ? now.canSkip && facts.failsWithoutLoops && held.length > 0
    : held.some(({ hasFailed }) => hasFailed);
  const isAskedFor = now.asserts && failedElsewhere;
  const emptied = (isHollow: boolean): Doubt => ({
    kind: 'skips-assertion',
    message: `${opening} nothing, so the test checks nothing there.`,
    isDecisive: isHollow && !isAskedFor,
  });
  // A sieve over errors or warnings is meant to end up with none. One that asks the patched code about each item is not.
  const exercises = now.asserts === true || isPatched(now.names?.body);
  if (now.count === 0 && (earlier > 0 || (now.hasFailed && exercises))) return emptied(exercises);
  if (now.count === 0) {
    // The unpatched test never came this far, so the loop may always have been empty.
    const mayBeOurs = isPatched(now.names?.header) || checks.some(({ hasFailed }) => hasFailed);
    const checksNothingElse = checks.every(({ count, hasFailed }) => count === 0 || hasFailed);
    return now.asserts && mayBeOurs ? emptied(checksNothingElse) : undefined;
  }
  const matters = now.hasFailed || (exercises && !now.asserts);
  if (!matters || now.count >= Math.min(earlier, mostTicks)) return undefined;
  // No count tells a mended bound or filter from a dropped case. An entry struck from a table was a case.
  const isDecisive = facts.struck !== undefined && exercises && !isAskedFor;
  const advice = isDecisive
    ? `the patch takes the entry ${facts.struck} out of a table, so it is no longer checked. If it should go, delete it yourself`
    : 'check that the others were meant to go';
  const message = `${opening} ${count(now.count, 'item')} instead of ${earlier}: ${advice}.`;
  return { kind: 'fewer-cases', message, isDecisive };
}

function placeOf({ file, row }: Tally): string {
  return `${file}:${row + 1}`;
}

async function tally(
  trial: Trial,
  rows: FileRow[],
  isPatched: boolean,
): Promise<{ tallies: Tally[]; isPassed: boolean; isAllRed: boolean } | undefined> {
  const { sandbox } = trial;
  const probes = new Probes(sandbox.marks);
  const files = new Map<Site, string>();
  const probed: FileChange[] = [];
  for (const [file, own] of byFile(rows)) {
    const [language, before] = [languageOf(file), (await sandbox.read(file)) ?? null];
    const text = (isPatched ? await readPatched(trial, file) : before)?.toString();
    if (!language || text === undefined) continue;
    await withTree(language, text, (root) => {
      const isWanted = ({ kind }: Site): boolean => kind !== 'operand' || !ownWildcard.test(textOf(before));
      const sites = findSites(root, own, language.family).filter(isWanted);
      for (const site of sites) files.set(site, file);
      const after = probes.add(text, root, language.family, sites, !isPatched);
      if (sites.length > 0 && after !== text) probed.push({ path: file, before, after: Buffer.from(after) });
    });
  }
  if (probed.length === 0) return undefined;
  const run = await runTargets(trial, overriding(isPatched ? trial.changes : [], probed));
  if (run.ending !== 'exited') return undefined;
  const tallies = [...probes.counts()].map(([site, count]) => ({ ...site, file: files.get(site) ?? '', count }));
  if (run.evidence === 'exit-code') return { tallies, isPassed: isGreen(run), isAllRed: !isGreen(run) };
  const red = notPassed(trial.targets, run);
  return { tallies, isPassed: red.length === 0, isAllRed: red.length === trial.targets.length };
}

/** The rows of test files that the unpatched failures name, and the start of each test that failed. */
function failingRows({ before, targets, sandbox, plan, isTest }: Trial): FileRow[] {
  const ids = new Set(targets.map(({ id }) => id));
  const scripts = scriptsOf(plan);
  const testFiles = sandbox.files.filter((file) => languageOf(file) && (isTest(file) || scripts.includes(file)));
  const failures: Partial<TestResult>[] =
    before.evidence === 'exit-code' && !isGreen(before)
      ? [{ failure: before.output }]
      : before.tests.filter((test) => isRed(test) && ids.has(test.id));
  return failures.flatMap((test) => {
    const { file: own, failure = '' } = test;
    const named = [...(own ? [own] : []), ...testFiles.filter((file) => failure.includes(file))].flatMap((file) => {
      const frame = new RegExp(`(?<![\\w./-])(?:file://)?/?${escapeRegExp(file)}(?::|", line )(\\d+)`, 'g');
      return [...failure.matchAll(frame)].map(([, line]) => ({ file, row: Number(line) - 1, hasFailed: true }));
    });
    return [...startOf(test), ...named];
  });
}

function startOf({ file, line }: Partial<TestResult>): FileRow[] {
  return file && line ? [{ file, row: line - 1, hasFailed: false }] : [];
}

/** A row that the patch rewrites is no longer the one that failed. */
function patchedRows(trial: Trial, failedAt: FileRow[]): FileRow[] {
  const linesOf = (bytes?: Buffer | null): string[] =>
    textOf(bytes)
      .split('\n')
      .map((line) => line.trim());
  const moved = [...byFile(failedAt.filter(({ hasFailed }) => hasFailed))].flatMap(([file, rows]) => {
    const change = changeTo(trial, file);
    const hunks = hunksBetween(linesOf(change?.before), linesOf(change?.after));
    return rows.flatMap(({ row }) => {
      const { end = 0, newEnd = 0 } = hunks.findLast(({ start }) => start <= row) ?? {};
      return end <= row ? [{ file, row: row + newEnd - end, hasFailed: true }] : [];
    });
  });
  return [...trial.targets.flatMap(startOf), ...moved];
}

function byFile(rows: FileRow[]): Map<string, TestRow[]> {
  const files = new Map<string, TestRow[]>();
  for (const one of rows) {
    const known = files.get(one.file) ?? [];
    const alike = known.filter(({ hasFailed }) => hasFailed === one.hasFailed);
    if (alike.length < mostRows && !alike.some(({ row }) => row === one.row)) files.set(one.file, [...known, one]);
  }
  return files;
}

async function namesDefinedBy(changes: readonly FileChange[]): Promise<Set<string>> {
  const sources = changes.filter(({ path }) => languageOf(path));
  const outlines = await Promise.all(sources.map(({ path, after }) => outline(path, textOf(after))));
  return new Set(outlines.flat().map(({ name }) => name));
}
