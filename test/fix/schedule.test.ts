import assert from 'node:assert/strict';
import { chooseProposers } from '../../src/fix/propose/proposers.js';
import { nextTurn } from '../../src/fix/search/schedule.js';

const codebase = {};

function contextOf(names: string[], { maxCalls = 200, timeLimitMs = 300_000, cause = {} } = {}) {
  return { codebase, cause, proposers: chooseProposers(names), exhausted: [], budget: { maxCalls, timeLimitMs } };
}

/** The order of the turns, where each takes the given seconds, and all its calls or else one. */
function turns(seconds: Record<string, number>, { result = 'still-red', maxCalls = 200, count = 9, cause = {} } = {}) {
  const context = Object.freeze(contextOf(Object.keys(seconds), { maxCalls, cause }));
  const attempts = [];
  let callsUsed = 0;
  return Array.from({ length: count }, () => {
    const turn = nextTurn(context, Object.freeze([...attempts]));
    const { name } = turn.proposer;
    const calls = { rules: 0, rewrite: 1, retype: turn.calls }[name];
    callsUsed += calls;
    const timing = { proposeMs: seconds[name] * 1000, evaluateMs: 0 };
    attempts.push(Object.freeze({ proposer: name, turn: turn.number, base: codebase, result, callsUsed, ...timing }));
    return maxCalls < 200 ? `${name}:${calls}` : name;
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

  it('leaves a feature that the tests ask for to rewrite at first', () => {
    const cause = { missing: [{ isSure: true }] };
    const order = turns({ rules: 10, rewrite: 7, retype: 2 }, { cause, count: 11 });
    assert.equal(order, `${'rewrite '.repeat(9)}retype rules`);
  });

  it('ends a turn at a quarter of a short time limit', () => {
    assert.equal(nextTurn(contextOf(['rules'], { timeLimitMs: 8000 }), []).ms, 2000);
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

  it('lends reserved calls once for each time that a slow model has copied the bug', () => {
    const order = turns({ rewrite: 20, retype: 20 }, { result: 'unchanged', maxCalls: 12, count: 6 });
    assert.equal(order, 'rewrite:1 retype:2 rewrite:1 retype:2 rewrite:1 retype:1');
  });

  it('ends the look for a better patch after 45 s', () => {
    const context = contextOf(['rules', 'rewrite']);
    const attempt = { base: codebase, proposeMs: 0, evaluateMs: 0, callsUsed: 0 };
    const pass = { ...attempt, proposer: 'rules', turn: 1, endedAt: 0, proposals: [{}] };
    const later = (proposer, turn, seconds) => ({ ...attempt, proposer, turn, endedAt: seconds * 1000 });
    assert.equal(nextTurn(context, [pass, later('rewrite', 2, 40)]).ms, 5000);
    assert.equal(nextTurn(context, [pass, later('rewrite', 2, 50)]), undefined);
  });

  it('names the proposers that there are when given one that is not', () => {
    assert.throws(() => chooseProposers(['rules', 'guess']), /"guess" is no proposer.*retype/);
  });
});
