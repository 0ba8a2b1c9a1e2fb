import { isRed, type TestResult, type TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { addNote, type Repair } from '../repair.js';
import type { Baseline } from './baseline.js';
import { type Cleared, describeCover } from './cover.js';
import type { Regressions } from './regressions.js';
import type { Comparison, Suite } from './suite.js';
import { timedOut, verdictOf, type Verdict } from './verdict.js';

/** What a judge knows when a patch comes to the suites. */
export interface Standing {
  repair: Repair;
  baseline: Baseline;
  regressions: Regressions;
  selection?: TestResult[];
  proofMs: number;
  targetsMs?: number;
}

/** Holds a patch to all that guards it. `earlier` is reused as far as it ran that on these bytes. */
export async function runSuites(
  standing: Standing,
  changes: FileChange[],
  earlier: Verdict | undefined,
  isSpared: (suite: Suite) => boolean,
): Promise<Verdict> {
  const { repair, baseline, regressions, selection, proofMs, targetsMs } = standing;
  // To offer a patch as unproved is better than to lose it with a run that the time limit ends.
  const reservedMs = selection && proofMs;
  const { own, wider } = await regressions.prepare(reservedMs);
  const all = [own, ...wider];
  let unfinished = all.find(({ unpatched }) => unpatched.ending === 'timed-out');
  const isLate =
    reservedMs !== undefined &&
    (all.some(({ unpatched }) => unpatched.ending === 'cancelled') ||
      (!unfinished && own.unpatched.durationMs + reservedMs > repair.limit.leftMs));
  const canRun = (suite: Suite): boolean => suite !== unfinished && !isSpared(suite) && !isLate;
  for (const suite of all.filter((one) => regressions.isSlow(one))) {
    const again = await suite.breaksAgain(changes);
    if (again) return broke(again);
  }

  let first = canRun(own)
    ? own
    : await (isLate ? nearest(standing, own) : regressions.partOf(own, baseline.needsSuite));
  const cutOff = first === own && reservedMs !== undefined ? repair.limit.cutOff(reservedMs) : undefined;
  let run =
    first === own && earlier?.isWhole
      ? await own.withTypes(changes, earlier.run)
      : await first.guard(changes, targetsMs, cutOff);
  // A suite that did not load without the patch was quick only for that.
  const wasCutOff = run.ending === 'cancelled';
  const wasHeldUp = first === own && selection !== undefined && isHeldUp(run, own, baseline);
  if (wasHeldUp) unfinished = own;
  if (wasCutOff || wasHeldUp) {
    first = await nearest(standing, own, wasCutOff ? run : undefined);
    run = await first.guard(changes, targetsMs);
  }
  const ofTargets = verdictOf(run, baseline);
  if (ofTargets.result !== 'passed') return withNewTargets(ofTargets, baseline);
  const comparison = await first.compare(changes, run);
  noteOn(repair, first, comparison);
  if (isBroken(comparison)) return broke(comparison);
  const verdict = {
    ...verdictOf(comparison.run, await widened(standing, first, comparison)),
    isWhole: first === own && own.leftOutOf(comparison.run).length === 0,
    wroteNoSnapshot: earlier?.wroteNoSnapshot,
  };
  if (verdict.result !== 'passed') return withNewTargets(verdict, baseline);

  const cleared: [Cleared, ...Cleared[]] = [{ suite: first, comparison }];
  for (const suite of wasCutOff ? [] : wider.filter(canRun)) {
    const other = await suite.compare(changes, await suite.guard(changes, targetsMs));
    noteOn(repair, suite, other);
    if (isBroken(other)) return broke(other);
    const red = await suite.failsAmongOthers(changes, other.run, verdict.green);
    if (red.length > 0) {
      const detail = `Still red in the whole suite: ${listSome(red.map(({ name }) => name))}`;
      return { result: 'still-red', detail, run: other.run, green: [], red };
    }
    cleared.push({ suite, comparison: other });
  }
  return all.some(isSpared) ? verdict : { ...verdict, cover: describeCover(repair, cleared, unfinished) };
}

/** Whether a test that hangs with and without the patch, and is no target, has kept a target from running. */
function isHeldUp({ tests }: TestRun, { unpatched }: Suite, { targets }: Baseline): boolean {
  const isAmong = (others: readonly TestResult[], { id }: TestResult): boolean => others.some((test) => test.id === id);
  const old = unpatched.tests.filter((test) => test.isHung && !isAmong(targets, test));
  return tests.some((test) => test.isHung && isAmong(old, test)) && targets.some((test) => !isAmong(tests, test));
}

/** It holds the targets, and whatever else was seen to be red before a run was cut off. */
function nearest({ regressions, baseline, selection = [] }: Standing, own: Suite, patched?: TestRun): Promise<Suite> {
  const all = [...(baseline.isOpen ? own.unpatched.tests : []), ...(patched?.tests ?? [])];
  const seen = all.filter(({ isHung }) => !isHung);
  return regressions.nearestOf(own, [...selection, ...othersAmong(seen, baseline).filter(({ rerun }) => rerun)]);
}

/** The baseline, with the red tests that it would have had for targets if it had reached them. */
async function widened(
  { baseline, regressions }: Standing,
  { unpatched }: Suite,
  { run, reached }: Comparison,
): Promise<Baseline> {
  const { pick, targets, isOpen } = baseline;
  // A user who chose some of the red tests would not have chosen these.
  const wereChosen = pick(baseline.run.tests).filter(isRed).length > targets.length;
  if (!isOpen)
    return { ...baseline, targets: [...targets, ...(wereChosen ? [] : othersAmong(pick(reached), baseline))] };

  const others = othersAmong([...unpatched.tests, ...run.tests], baseline);
  const passed = new Set(run.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
  const wanted = await regressions.wantedAmong(others.filter(({ id }) => !passed.has(id)));
  const mended = others.filter(({ id }) => passed.has(id));
  return { ...baseline, run: unpatched, targets: [...targets, ...mended, ...wanted], unloaded: unpatched.loadErrors };
}

/** Red tests that are no targets, each once. */
function othersAmong(tests: readonly TestResult[], { targets }: Baseline): TestResult[] {
  const ids = new Set(targets.map(({ id }) => id));
  const others = tests.filter((test) => isRed(test) && (!test.isUnfinished || test.isHung) && !ids.has(test.id));
  return [...new Map(others.map((test) => [test.id, test])).values()];
}

function withNewTargets(verdict: Verdict, baseline: Baseline): Verdict {
  return { ...verdict, newTargets: othersAmong(verdict.red, baseline) };
}

function noteOn(repair: Repair, suite: Suite, { run }: Comparison): void {
  for (const { id } of suite.leftOutOf(run)) {
    const message = `${id} is slow, and red without the patch, so it was not run with it.`;
    addNote(repair, { kind: 'not-rerun', message });
  }
  for (const id of suite.flaky) {
    const message = `${id} is flaky: it fails at times without a patch. It had to pass once with the patch.`;
    addNote(repair, { kind: 'flaky-test', message });
  }
}

function isBroken({ run, broken, loadErrors }: Comparison): boolean {
  return run.ending !== 'exited' || broken.length > 0 || loadErrors.length > 0;
}

function broke({ run, broken, loadErrors }: Comparison): Verdict {
  if (run.ending !== 'exited') return timedOut(run);
  const names = [...broken.map((test) => test.id), ...loadErrors.map((error) => error.file ?? 'the test command')];
  const detail = `It breaks ${listSome(names)}`;
  return { result: 'broke-tests', detail, run: { ...run, loadErrors }, green: [], red: broken };
}
