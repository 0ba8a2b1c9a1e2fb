import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Schedule } from '../../src/fix/search/schedule.js';

/** The order of the turns, where each takes the given seconds and a model's turn the given calls. */
function turns(seconds: Record<string, number>, { result = 'still-red', maxCalls = 200, count = 9 } = {}) {
  let callsLeft = maxCalls;
  const schedule = new Schedule(() => callsLeft);
  schedule.open(Object.keys(seconds));
  return Array.from({ length: count }, () => {
    const { name, turn } = schedule.take();
    const before = callsLeft;
    if (name === 'rewrite') callsLeft--;
    if (name === 'retype') while ((callsLeft--, !turn.isOver()));
    schedule.charge(name, { draftMs: seconds[name] * 1000, testMs: 0 }, { result });
    schedule.requeue(name);
    return maxCalls < 200 ? `${name}:${before - callsLeft}` : name;
  }).join(' ');
}

describe('the schedule', () => {
  it('lets a quick model go on while rules waits', () => {
    assert.equal(
      turns({ rules: 10, rewrite: 1, retype: 2 }, { count: 6 }),
      'rules rewrite retype rewrite retype rewrite',
    );
  });

  it('gives a slow model that copies the bug one rewrite, and the time to the others', () => {
    const order = turns({ rules: 10, rewrite: 20, retype: 20 }, { result: 'unchanged' });
    assert.equal(order, 'rules rewrite retype rules retype rules retype rules retype');
  });

  it('comes back sooner to a slow model that changes the code', () => {
    assert.match(turns({ rules: 10, rewrite: 20, retype: 20 }), /^rules rewrite retype rules retype rules rewrite/);
  });

  it('ends a turn at a quarter of a short time limit', async () => {
    const schedule = new Schedule(() => 200, 4);
    schedule.open(['rules', 'rewrite']);
    const { turn } = schedule.take();
    await setTimeout(5);
    assert.ok(turn.isOver());
  });

  it('keeps few calls for rewrite, unless it is left out', () => {
    const options = { maxCalls: 12, count: 4 };
    assert.equal(turns({ rewrite: 1, retype: 1 }, options), 'rewrite:1 retype:2 rewrite:1 rewrite:1');
    assert.equal(turns({ rewrite: 1, retype: 1 }, { maxCalls: 3, count: 3 }), 'rewrite:1 retype:1 rewrite:1');
    assert.equal(
      turns({ rewrite: 1, retype: 1 }, { ...options, result: 'unchanged' }),
      'rewrite:1 retype:2 rewrite:1 retype:2',
    );
    assert.equal(turns({ retype: 1 }, { ...options, count: 1 }), 'retype:12');
  });
});
