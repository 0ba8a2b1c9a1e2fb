import { hasHung, type ExecutedLines } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import type { Judge } from './judge.js';

/** `flaky-test` blames the tests, which passed with no patch. `flaky-patch` may be the patch's own doing. */
export type Flakiness = { kind: 'flaky-test'; message: string } | { kind: 'flaky-patch'; message: string };

export type Steadiness = { kind: 'steady'; executed?: ExecutedLines } | Flakiness;

export const unsteadyMessage =
  'The tests are flaky: they passed with a patch, then failed on the same code, so no patch can be proved. Look for their dependence on time, chance or other tests.';

/** Each round lets a quarter as many coin tosses through, so tests that fit more rounds into this time get them. */
const extraRoundsMs = 1_500;
const mostRounds = 4;
/** A test that passes half of the time stays red through so many unpatched runs once in 16 times. */
const unpatchedProbes = 4;

/**
 * Among hundreds of candidates one passes by luck, so after the suite the targets must be red again unpatched, and then
 * green again patched. With `isTraced`, that run also tells the lines that they execute.
 */
export async function checkSteadiness(judge: Judge, changes: FileChange[], isTraced: boolean): Promise<Steadiness> {
  const deadline = Date.now() + extraRoundsMs;
  let executed: ExecutedLines | undefined;
  for (let round = 0; round === 0 || (round < mostRounds && Date.now() < deadline); round++) {
    const flakiness = await passesUnpatched(judge, 1);
    if (flakiness) return flakiness;
    const traced = isTraced && round === 0 ? await judge.targets(changes, { coverage: true }) : undefined;
    // Tracing slows a test down, and one that watches the clock may fail for that alone.
    if (traced?.result === 'passed') executed = traced.run.executed?.all;
    else if ((await judge.targets(changes)).result !== 'passed') return blame(judge);
  }
  return { kind: 'steady', executed };
}

/**
 * Runs the targets once more before any search, and gives the judge to go on with. A target that passes alone and fails
 * again among the others is not flaky: the fault is in state that the tests share, so that judge runs them all.
 */
export async function checkBaseline(judge: Judge): Promise<Judge | Flakiness> {
  const { unloaded, targets, run, scope } = judge.baseline;
  const asked = judge.selection ? judge : judge.sampling(targets);
  // A hang has been seen twice already.
  if (hasHung(run)) return judge;
  const isSlowSuite = !asked.selection && run.durationMs > extraRoundsMs;
  if (unloaded.length > 0 || isSlowSuite || (scope && run.wasRepeated)) return judge;
  const flakiness = await passesUnpatched(asked, 1);
  if (!flakiness) return judge;
  if (!asked.selection) return flakiness;
  const amongOthers = judge.with({ needsSuite: true });
  return (await passesUnpatched(amongOthers, unpatchedProbes)) ? flakiness : amongOthers;
}

/** For a patch that gave two verdicts on the same bytes. */
export async function blame(judge: Judge): Promise<Flakiness> {
  const message = 'The tests passed with it, then failed on the same code';
  return (await passesUnpatched(judge, unpatchedProbes)) ?? { kind: 'flaky-patch', message };
}

async function passesUnpatched(judge: Judge, runs: number): Promise<Flakiness | undefined> {
  for (let run = 0; run < runs; run++) {
    const { result, green } = await judge.targets([]);
    if (result !== 'passed' && green.length === 0) continue;
    const tests = listSome(green.map((test) => test.id)) || 'The test command';
    const message = `${tests} is flaky: it failed, then passed with no change to the code, so no patch can be proved. Look for its dependence on time, chance or other tests, or name only the steady tests.`;
    return { kind: 'flaky-test', message };
  }
  return undefined;
}
