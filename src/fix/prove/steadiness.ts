import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import type { Judge, Verdict } from './judge.js';

/** `flaky-test` blames the tests, which passed with no patch. `flaky-patch` may be the patch's own doing. */
export type Steadiness = { kind: 'steady'; last: Verdict } | { kind: 'flaky-test' | 'flaky-patch'; message: string };

/** Quick tests are repeated more, as each round halves the odds of a coin toss getting through twice over. */
const extraRoundsMs = 1_500;
const mostRounds = 4;
const unpatchedProbes = 4;

/** Among hundreds of candidates one passes by luck, so the targets must be red again unpatched, and green twice more patched. */
export async function checkSteadiness(judge: Judge, changes: FileChange[]): Promise<Steadiness> {
  const deadline = Date.now() + extraRoundsMs;
  for (let round = 0; round === 0 || (round < mostRounds && Date.now() < deadline); round++) {
    const flaky = flakyTestIn(await judge.targets([]));
    if (flaky) return flaky;
    if ((await judge.targets(changes)).result !== 'passed') return blame(judge);
  }
  // Tracing slows a test down, and one that watches the clock may fail for that alone.
  const traced = await judge.targets(changes, { coverage: true });
  const last = traced.result === 'passed' ? traced : await judge.targets(changes);
  return last.result === 'passed' ? { kind: 'steady', last } : blame(judge);
}

/**
 * Runs the targets once more before any search. One that passes alone and fails again among the others is not flaky:
 * the fault is in state that the tests share, and the judge has to run them all.
 */
export async function checkBaseline(judge: Judge): Promise<string | undefined> {
  if (judge.baseline.unloaded.length > 0 || (!judge.selection && judge.baseline.run.durationMs > extraRoundsMs))
    return undefined;
  const flaky = flakyTestIn(await judge.targets([]));
  if (!flaky || !judge.selection) return flaky?.message;
  judge.baseline.needsSuite = true;
  for (let probe = 0; probe < unpatchedProbes; probe++) if (flakyTestIn(await judge.targets([]))) return flaky.message;
  return undefined;
}

/** For a patch that gave two verdicts on the same bytes. */
export async function blame(judge: Judge): Promise<Exclude<Steadiness, { kind: 'steady' }>> {
  for (let probe = 0; probe < unpatchedProbes; probe++) {
    const flaky = flakyTestIn(await judge.targets([]));
    if (flaky) return flaky;
  }
  return { kind: 'flaky-patch', message: 'The tests passed with it, then failed on the same code' };
}

function flakyTestIn(unpatched: Verdict): { kind: 'flaky-test'; message: string } | undefined {
  if (unpatched.result !== 'passed' && unpatched.green.length === 0) return undefined;
  const tests = listSome(unpatched.green.map((test) => test.id)) || 'The test command';
  const message = `${tests} is flaky: it failed, then passed with no change to the code, so no patch can be proved. Look for its dependence on time, chance or other tests, or name only the steady tests.`;
  return { kind: 'flaky-test', message };
}
