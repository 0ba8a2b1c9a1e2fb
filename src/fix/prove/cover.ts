import { whyCutShort } from '../../runners/execute/cut-short.js';
import { countTests, isGreen, type TestResult } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import type { Cover, Gap, ProofRun } from '../result.js';
import type { Repair } from '../repair.js';
import { raiseTimeLimit } from '../time-limit.js';
import type { Comparison, Suite } from './suite.js';

/** A suite in which the patch broke nothing. */
export interface Cleared {
  suite: Suite;
  comparison: Comparison;
}

/** Says what ran on a patch, and what did not. `unfinished` is a suite that times out even without a patch. */
export function describeCover(repair: Repair, [own, ...wider]: [Cleared, ...Cleared[]], unfinished?: Suite): Cover {
  const ran = wider.filter(({ comparison }) => isGreen(comparison.run) || comparison.run.tests.some(isPassed));
  const all = [own, ...ran];
  const notRun = [
    unfinished && timedOut(repair, unfinished),
    own.suite.part?.scope === 'nearest' ? outOfTime(repair) : undefined,
    ...all.map(refused),
    ...all.map(unchecked),
    ...(ran.length > 0 ? ran : [own]).map((one) => cutShort(repair, one)),
    ...wider.filter((one) => !ran.includes(one)).map(cannotRun),
  ].find(Boolean);
  const runs = all.map(proofRunOf);
  const widest = ran[0] ?? own;
  const { command, tests } = proofRunOf(widest);
  const passed = new Set(own.comparison.run.tests.filter(isPassed).map(({ id }) => id));
  return {
    command,
    tests,
    stillRed: [...new Set(all.flatMap((one) => redIn(one, passed)))],
    green: runs.every(({ green }) => green),
    scope: own.suite.part?.scope ?? (widest.suite.measured.extent.whole && !notRun ? 'suite' : 'command'),
    gap: all.map(unknownBefore).find(Boolean) ?? notRun,
    runs,
  };
}

function proofRunOf({ suite, comparison: { run } }: Cleared): ProofRun {
  const { plan, extent } = suite.measured;
  const isComplete = suite.leftOutOf(run).length === 0;
  return {
    command: plan.command,
    extent: suite.part || !isComplete ? { ...extent, whole: false } : extent,
    evidence: run.evidence,
    tests: countTests(run.tests),
    green: isComplete && isGreen(run),
  };
}

/** `passed` holds the tests that pass under the run's own command. */
function redIn({ suite, comparison: { run } }: Cleared, passed: ReadonlySet<string>): string[] {
  const under = (id: string): string => (passed.has(id) ? `${id} (under "${suite.measured.plan.command}")` : id);
  return [
    ...run.tests.filter(({ status }) => status === 'failed').map(({ id }) => under(id)),
    ...suite.leftOutOf(run).map(({ id }) => `${id} (not run again)`),
    ...(run.types?.errors ?? []).map(({ id }) => id),
    ...run.loadErrors.map(({ file }) => `${file ?? 'The command'} (does not load)`),
  ];
}

function timedOut({ testTimeoutMs }: Repair, { measured, unpatched }: Suite): Gap {
  const hung = unpatched.tests.find(({ isHung }) => isHung);
  if (hung)
    return { kind: 'cut-short', message: `The whole suite has not run: ${hung.id} does not end. Mend that too.` };
  return {
    kind: 'timed-out',
    message: `The whole suite has not run: "${measured.plan.command}" takes over ${testTimeoutMs / 1000} s even without the patch. If it never ends, set "testCommand" in .closed-loop.json.`,
    remedies: [{ goal: 'If it is only slow', control: 'test-timeout' }],
  };
}

function outOfTime({ limit }: Repair): Gap {
  const message = `The ${limit.name} left no time to run the whole suite with it.`;
  return { kind: 'timed-out', message, remedies: [raiseTimeLimit] };
}

function cutShort({ sandbox }: Repair, { suite, comparison }: Cleared): Gap | undefined {
  const why = whyCutShort(comparison.run, suite.unpatched, suite.measured.plan, sandbox.files);
  if (!why) return undefined;
  return { kind: 'cut-short', message: `The whole suite may not have run: ${why}. Mend what is still red too.` };
}

function unknownBefore({ comparison: { unknown } }: Cleared): Gap | undefined {
  if (unknown.length === 0) return undefined;
  return {
    kind: 'unknown-before',
    message: `The patch may break ${listSome(unknown.map(({ id }) => id))}, which did not run without it.`,
  };
}

/** Tests that are red only in the sandbox may pass in the workspace, where the patch could break them unseen. */
function refused({ suite, comparison }: Cleared): Gap | undefined {
  const { problem } = suite.unpatched;
  const isOurs = problem?.kind === 'needs-permission' || problem?.kind === 'workspace-only-path';
  if (!isOurs || isGreen(comparison.run)) return undefined;
  return {
    kind: 'refused',
    message: `Some tests of "${suite.measured.plan.command}" cannot run. ${problem.message}`,
    remedies: problem.remedies,
  };
}

function unchecked({ comparison: { run } }: Cleared): Gap | undefined {
  const fault = run.types?.fault;
  return (
    fault && {
      kind: 'unchecked',
      message: `The patch may add a type error. ${fault.message}`,
      remedies: fault.remedies,
    }
  );
}

function cannotRun({ suite, comparison }: Cleared): Gap {
  const problem = suite.unpatched.problem ?? comparison.run.problem;
  const cause = problem?.message ?? 'It fails with and without the patch, and reports no test as passed.';
  return {
    kind: 'cannot-run',
    message: `The project's suite, "${suite.measured.plan.command}", could not run. ${cause}`,
    remedies: problem?.remedies,
  };
}

function isPassed({ status }: TestResult): boolean {
  return status === 'passed';
}
