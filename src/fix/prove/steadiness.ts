import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../wording.js';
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
  const last = await judge.targets(changes, { coverage: true });
  return last.result === 'passed' ? { kind: 'steady', last } : blame(judge);
}

/** For a patch that gave two verdicts on the same bytes. */
export async function blame(judge: Judge): Promise<Exclude<Steadiness, { kind: 'steady' }>> {
  for (let probe = 0; probe < unpatchedProbes; probe++) {
    const flaky = flakyTestIn(await judge.targets([]));
    if (flaky) return flaky;
  }
  return { kind: 'flaky-patch', message: 'The tests passed with it, then failed on the same code' };
}

export function flakyTestIn(
  unpatched: Pick<Verdict, 'result' | 'green'>,
): { kind: 'flaky-test'; message: string } | undefined {
  if (unpatched.result !== 'passed' && unpatched.green.length === 0) return undefined;
  const tests = listSome(unpatched.green.map((test) => test.id)) || 'The test command';
  const message = `${tests} is flaky: it failed, then passed with no change to the code, so no patch can be proved. Look for its dependence on time, chance or other tests, or name only the steady tests.`;
  return { kind: 'flaky-test', message };
}
