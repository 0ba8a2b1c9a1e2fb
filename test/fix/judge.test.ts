import assert from 'node:assert/strict';
import { Judge } from '../../src/fix/prove/judge.js';

/** The time allowed to the unpatched code and then to two small edits of the file, where an edit takes 3.5 s. */
async function allowances(path: string) {
  const tests = [{ id: 'sum', name: 'sum', status: 'failed' }];
  const red = { ending: 'exited', exitCode: 1, evidence: 'per-test', tests, loadErrors: [], durationMs: 100 };
  const timeouts = [];
  const test = async ({ changes, timeoutMs }) => {
    timeouts.push(timeoutMs);
    const durationMs = changes.length > 0 ? 3500 : 100;
    return durationMs > timeoutMs ? { ...red, ending: 'timed-out', durationMs: timeoutMs } : { ...red, durationMs };
  };
  const judge = new Judge({ test, front: {} }, { run: red, isWhole: true, targets: tests, unloaded: [] });
  for (const changes of [[], [{ path }], [{ path }]]) await judge.targets(changes, { patienceMs: 2000 });
  return timeouts;
}

describe("a candidate's time limit", () => {
  it('allows for compiling, which the unpatched run was spared', async () => {
    assert.deepEqual(await allowances('sum.go'), [2000, 12_000, 14_000]);
  });

  it('stays short where nothing is compiled', async () => {
    assert.deepEqual(await allowances('sum.py'), [2000, 2000, 2000]);
  });

  it('is not cut to what a few of the targets took', async () => {
    const tests = Array.from({ length: 100 }, (_, id) => ({ id, name: id, status: 'failed', rerun: {} }));
    const red = { ending: 'exited', exitCode: 1, evidence: 'per-test', tests, loadErrors: [], durationMs: 30_000 };
    const timeouts = [];
    const test = async ({ timeoutMs }) => (timeouts.push(timeoutMs), { ...red, durationMs: 500 });
    const judge = new Judge({ test }, { run: red, isWhole: true, targets: tests, unloaded: [] });
    await judge.sampling(tests).targets([]);
    await judge.targets([{ path: 'sum.py' }]);
    assert.equal(timeouts[1], 120_000);
  });
});
