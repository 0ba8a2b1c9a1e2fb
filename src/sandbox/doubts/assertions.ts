import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { outline } from '../../patch/outline.js';
import { withTree } from '../../patch/syntax.js';
import { isGreen, isRed, type TestResult } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { statOf } from '../../workspace/files.js';
import { escapeRegExp } from '../../workspace/text.js';
import { count } from '../../workspace/wording.js';
import { mostTicks, withProbes } from './probes.js';
import { findSites, type Site, type TestRow } from './sites.js';
import { findStruckEntry } from './tables.js';
import { changeTo, type Doubt, notPassed, runTests, scriptsOf, sourceChanges, textOf, type Trial } from './trial.js';

type Tally = Site & { file: string; place: string; count: number };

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
  const after = await tally(trial, true);
  // A probe that does not build, cannot write or disturbs its test shows nothing.
  if (!after?.isUsual) return [];
  const matesOf = (one: Tally): Tally[] =>
    after.tallies.filter(({ file, scope }) => file === one.file && scope === one.scope);
  const now = after.tallies.filter((one) => matesOf(one).some(({ kind, count }) => kind === 'start' && count > 0));
  const needsBefore = now.some((one) => one.kind === 'loop' || (one.kind === 'operand' && one.count > 0));
  const before = needsBefore ? await tally(trial, false) : undefined;
  const facts = {
    patchedNames: await namesDefinedBy(sourceChanges(trial)),
    struck: await findStruckEntry(sourceChanges(trial)),
    failsWithoutLoops: before?.isUsual === true && before.tallies.some(({ count }) => count > 0),
  };

  const doubts = now.flatMap((one) => {
    const earlier = before?.tallies.find(({ file, key }) => file === one.file && key === one.key)?.count ?? 0;
    const mates = matesOf(one);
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
    const message = `With the patch, the assertion at ${now.place} compares a value that equals anything.`;
    return { kind: 'equals-anything', message, isDecisive: true };
  }
  if (!now.hasFailed || now.count > 0) return undefined;
  const message = `With the patch, the test passes without getting through ${now.place}, where it failed.`;
  return { kind: 'skips-assertion', message, isDecisive: true };
}

/** `checks` are those of the loop's test. */
function judgeLoop(now: Tally, earlier: number, checks: Tally[], facts: Facts): Doubt | undefined {
  const opening = `With the patch, the loop at ${now.place} runs over`;
  const patchedIn = (text = ''): string[] =>
    text.match(/[\w$]+/g)?.filter((word) => facts.patchedNames.has(word)) ?? [];
  const [inHeader, inBody] = [patchedIn(now.texts?.header), patchedIn(now.texts?.body)];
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
  const exercises = now.asserts === true || inBody.some((name) => !inHeader.includes(name));
  if (now.count === 0 && (earlier > 0 || (now.hasFailed && exercises))) return emptied(exercises);
  if (now.count === 0) {
    // The unpatched test never came this far, so the loop may always have been empty.
    const mayBeOurs = inHeader.length > 0 || checks.some(({ hasFailed }) => hasFailed);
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

/** It `isUsual` if the targets all still pass with the patch, or all still fail without it. */
async function tally(trial: Trial, isPatched: boolean): Promise<{ tallies: Tally[]; isUsual: boolean } | undefined> {
  const changes = isPatched ? trial.changes : [];
  const probed: FileChange[] = [];
  const counters = new Map<string, Omit<Tally, 'count'>>();
  for (const [file, rows] of rowsOf(trial, isPatched)) {
    const [language, before] = [languageOf(file), (await trial.sandbox.read(file)) ?? null];
    const text = (changeTo(changes, file) ?? { after: before }).after?.toString();
    if (!language || text === undefined || rows.length === 0) continue;
    const prefix = path.join(trial.sandbox.marks, `probe-${randomUUID()}-`);
    await withTree(language, text, (root) => {
      const isWanted = ({ kind }: Site): boolean => kind !== 'operand' || !ownWildcard.test(textOf(before));
      const sites = findSites(root, rows, language.family).filter(isWanted);
      for (const [id, site] of sites.entries())
        counters.set(prefix + id, { ...site, file, place: `${file}:${site.row + 1}` });
      // Only the unpatched run leaves out the bodies of failing loops.
      const spots = sites.map((site) => ({ ...site, canSkip: site.canSkip && !isPatched }));
      const after = withProbes(text, root, language.family, spots, prefix);
      if (after !== text) probed.push({ path: file, before, after: Buffer.from(after) });
    });
  }
  if (probed.length === 0) return undefined;
  const run = await runTests(trial, [...changes, ...probed]);
  if (run.ending !== 'exited') return undefined;
  const tallies = [...counters].map(([counter, site]) => ({ ...site, count: statOf(counter)?.size ?? 0 }));
  if (run.evidence === 'exit-code') return { tallies, isUsual: isGreen(run) === isPatched };
  return { tallies, isUsual: notPassed(trial.targets, run).length === (isPatched ? 0 : trial.targets.length) };
}

/** By file: the start of each target, and the rows of test files that the unpatched failures name. */
function rowsOf({ before, targets, changes, sandbox, plan, isTest }: Trial, isPatched: boolean): [string, TestRow[]][] {
  const ids = new Set(targets.map(({ id }) => id));
  const failures: Partial<TestResult>[] =
    before.evidence === 'exit-code' && !isGreen(before)
      ? [{ failure: before.output }]
      : before.tests.filter((test) => isRed(test) && ids.has(test.id));
  const scripts = scriptsOf(plan);
  const isNamed = (file: string): boolean => failures.some(({ failure }) => failure?.includes(file));
  const testFiles = sandbox.files.filter((file) => (isTest(file) || scripts.includes(file)) && isNamed(file));
  const files = new Set([...[...targets, ...failures].flatMap(({ file }) => file ?? []), ...testFiles]);
  return [...files].map((file) => {
    const starts = (isPatched ? targets : failures).filter((test) => test.file === file).map(({ line }) => line);
    const frame = new RegExp(`(?<![\\w./-])(?:file://)?/?${escapeRegExp(file)}(?::|", line )(\\d+)`, 'g');
    const frames = failures
      .filter((test) => test.file === file || testFiles.includes(file))
      .flatMap(({ failure = '' }) => [...failure.matchAll(frame)].map(([, line]) => Number(line)));
    const failed = movedBy(isPatched ? changeTo(changes, file) : undefined, rowsAt(frames, true));
    return [file, [...rowsAt(starts, false), ...failed]];
  });
}

function rowsAt(lines: (number | undefined)[], hasFailed: boolean): TestRow[] {
  return [...new Set(lines)].flatMap((line) => (line ? { row: line - 1, hasFailed } : [])).slice(0, mostRows);
}

/** A row that the change rewrites is no longer the one that failed. */
function movedBy(change: FileChange | undefined, rows: TestRow[]): TestRow[] {
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const hunks = hunksBetween(linesOf(textOf(change?.before)), linesOf(textOf(change?.after)));
  return rows.flatMap(({ row, hasFailed }) => {
    const { end = 0, newEnd = 0 } = hunks.findLast(({ start }) => start <= row) ?? {};
    return end <= row ? { row: row + newEnd - end, hasFailed } : [];
  });
}

async function namesDefinedBy(changes: readonly FileChange[]): Promise<Set<string>> {
  const sources = changes.filter(({ path }) => languageOf(path));
  const outlines = await Promise.all(sources.map(({ path, after }) => outline(path, textOf(after))));
  return new Set(outlines.flat().map(({ name }) => name));
}
