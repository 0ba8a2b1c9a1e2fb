import assert from 'node:assert/strict';
import { whatMightHelp } from '../../src/fix/advice.js';
import { Codebase } from '../../src/fix/codebase.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { offer } from '../../src/fix/ending.js';
import { admit } from '../../src/fix/guard/guard.js';
import { Judge } from '../../src/fix/prove/judge.js';
import { prove } from '../../src/fix/prove/prove.js';
import { Regressions } from '../../src/fix/prove/regressions.js';
import { pastTheFirstFew } from '../../src/fix/prove/sample.js';
import { Budget } from '../../src/fix/search/budget.js';
import { TimeLimit } from '../../src/fix/time-limit.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { unlocatedContext } from './context.js';
import { fix, nodeTests, rightReply } from './fixture.js';

const source = 'def fee(n):\n    return n - 2\n\n\ndef label():\n    return "fee"\n';
const fixed = source.replace('-', '+');
const padded = fixed.replace('"fee"', '"charge"');
const isFixed = (text: string) => text.includes('n + 2');
const many = (count: number, passes) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`t${n}`, passes]));

let clock = 0;
const realNow = Date.now;

/**
 * Proves `text` for a project that is only in memory, where each test is a function of the source and a run takes 2 s.
 * `runs` has an entry for each run from the first trial on: "+" with a patch or "-" without, and the tests that ran.
 */
async function simulate(
  tests,
  text,
  { why, loads = () => true, slow = '', endsAt = '', lateAt = '', checks = [] } = {},
) {
  const runs: string[] = [];
  const limit = new TimeLimit();
  const runOn = (code: string, only?) => {
    const all = Object.keys(tests).map((id) => ({
      id,
      name: id,
      status: tests[id](code) ? 'passed' : 'failed',
      durationMs: id === slow ? 15_000 : 1,
      rerun: { runner: 'pytest', unit: 'test_fee.py', names: [id] },
    }));
    const ran = loads(code) ? all.filter(({ id }) => !only || only.some((test) => test.id === id)) : [];
    const exitCode = loads(code) && ran.every(({ status }) => status === 'passed') ? 0 : 1;
    const loadErrors = loads(code) ? [] : [{ file: 'fee.py', message: 'SyntaxError' }];
    return { ending: 'exited', exitCode, evidence: 'per-test', tests: ran, loadErrors, output: '', durationMs: 2000 };
  };
  const read = async () => Buffer.from(source);
  const repair = {
    limit,
    signal: limit.signal,
    plan: { command: 'pytest', steps: [{ role: 'test', runner: 'pytest' }], checks, typeSteps: [] },
    sandbox: { files: ['fee.py'], read, readWritten: () => new Map(), fingerprint: async () => '' },
    record: { notes: [] },
    phase(phase) {
      if (phase === endsAt) limit.ending.abort();
      if (phase === lateAt) limit.deadline = clock + 1;
    },
    async test({ changes = [], only, coverage }) {
      limit.signal.throwIfAborted();
      clock += 2000;
      runs.push(`${changes.length > 0 ? '+' : '-'}${only?.length ?? 'all'}${coverage ? ' traced' : ''}`);
      return runOn(changes[0]?.after.toString() ?? source, only);
    },
  };
  const run = runOn(source);
  const targets = run.tests.filter(({ id, status }) => status === 'failed' && id !== slow);
  const pick = (some) => some.filter(({ id }) => id !== slow);
  const baseline = { run, isWhole: true, targets, unloaded: run.loadErrors, pick };
  const regressions = new Regressions(repair, baseline);
  regressions.plans = async () => [{ plan: repair.plan, extent: { whole: true } }];
  const judge = new Judge(repair, baseline, regressions);
  const codebase = new Codebase(repair.sandbox, new AbortController().signal);
  const problem = { repair, judge, codebase, protection: { isTest: () => false }, failures: [], cause: unknownCause };

  const texts = new Map([['fee.py', text]]);
  const changes = await codebase.changes(texts);
  const proving = await prove(
    problem,
    { texts, changes, origin: { attempt: 1, why } },
    await judge.firstTrial(changes),
  );
  const offered = proving.proposals?.map(({ changes }) => changes[0].after.toString());
  return { ...proving, offered, runs, repair };
}

describe('the proof of a patch', () => {
  beforeEach(() => (Date.now = () => clock));
  afterEach(() => (Date.now = realNow));
  const tests = { fee: isFixed, label: () => true };

  it('costs a one-line fix the suite, and its target without the patch and with it', async () => {
    assert.deepEqual((await simulate(tests, fixed)).runs, ['+1', '+all', '-1', '+1 traced']);
    assert.deepEqual((await simulate(tests, fixed, { why: 'a slip' })).runs, ['+1', '+all', '-1', '+1']);
  });

  it('repeats only a few of hundreds of targets', async () => {
    const { runs, proposals } = await simulate({ ...many(300, isFixed), label: () => true }, fixed);
    assert.deepEqual([runs, proposals[0].proof.fixed.length], [['+all', '-5', '+5 traced'], 300]);
  });

  it('repeats a few tests that did not load, and none where the error gave the slip away', async () => {
    const loaded = many(300, () => true);
    assert.deepEqual((await simulate(loaded, fixed, { loads: isFixed })).runs, ['+all', '-5', '+5 traced']);
    assert.deepEqual((await simulate(loaded, fixed, { loads: isFixed, why: 'a bracket' })).runs, ['+all']);
  });

  it('still sees luck', async () => {
    let calls = 0;
    const passesTwice = (text) => isFixed(text) && calls++ < 2;
    assert.equal((await simulate({ ...tests, fee: passesTwice }, fixed)).kind, 'flaky-patch');
    let hasPassed = false;
    const staysGreen = (text) => (hasPassed ||= isFixed(text));
    assert.equal((await simulate(many(300, staysGreen), fixed)).kind, 'flaky-test');
  });

  it('leaves out a slow red test that is no target, and says so', async () => {
    const { runs, proposals, repair } = await simulate({ ...tests, other: () => false }, fixed, { slow: 'other' });
    const { stillRed, green, tests: counts } = proposals[0].proof;
    assert.deepEqual(runs, ['+1', '+2', '-1', '+1 traced']);
    assert.deepEqual([stillRed, green, counts.passed], [['other (not run again)'], false, 2]);
    assert.deepEqual([repair.record.notes[0].kind, proposals[0].proof.runs[0].extent.whole], ['not-rerun', false]);
  });

  it('holds a broken test against a patch, beside a slow one that is left out', async () => {
    const three = { fee: isFixed, label: (text) => !isFixed(text), other: () => false };
    const { verdict, runs } = await simulate(three, fixed, { slow: 'other' });
    assert.deepEqual([verdict.detail, runs.filter((run) => run.includes('all'))], ['It breaks label', []]);
  });

  it('offers the least patch before the whole, but never cuts one that was read off the error', async () => {
    assert.deepEqual((await simulate(tests, padded)).offered, [fixed, padded]);
    assert.deepEqual((await simulate(tests, padded, { why: 'a rename' })).offered, [padded]);
  });

  it('keeps what only another test needs, and drops the rest', async () => {
    const label = (text) => isFixed(text) === text.includes('charge');
    assert.equal((await simulate({ ...tests, label }, `A = 1\n\n\n${padded}`)).offered[0], padded);
  });

  it('runs the suite once for a reply that only has strays', async () => {
    const { offered, runs } = await simulate(tests, `import os\n${fixed.replace('n + 2', '(n + 2)')}`);
    assert.deepEqual([offered, runs.filter((run) => run === '+all').length], [[fixed], 1]);
  });

  it('offers nothing where the time limit ends its suite', async () => {
    const { kind, message, offered } = await simulate(tests, fixed, { endsAt: 'verify' });
    assert.deepEqual([kind, offered], ['unproven', undefined]);
    assert.match(message, /ran out during the proof of attempt 1/);
  });

  it('offers it as unproved where the time limit ends its repeats', async () => {
    const { proposals, offered, repair } = await simulate(tests, fixed, { endsAt: 'confirm' });
    const { outcome, message } = await offer(repair, proposals, true);
    assert.deepEqual([outcome, offered], ['partial', [fixed]]);
    assert.match(message, /^Not proved to be a fix.*neither by luck nor by a trick/);
  });

  it('gives up minimising and lint to the time limit, and not the patch', async () => {
    const { proposals, offered, repair } = await simulate(tests, padded, {
      endsAt: 'minimise',
      checks: [{ command: 'lint' }],
    });
    const ending = await offer(repair, proposals, true);
    const kinds = ending.proposals[0].notes.map(({ kind }) => kind);
    assert.deepEqual([ending.outcome, offered, kinds], ['fixed', [padded], ['not-minimised', 'not-checked']]);
  });

  it('keeps a proved patch with a warning, where no time is left to prove a smaller one', async () => {
    const risky = padded.replace('return n + 2', 'try:\n        return n + 2\n    except Exception:\n        pass');
    const { proposals, offered, repair } = await simulate(tests, risky, { lateAt: 'minimise' });
    const { outcome } = await offer(repair, proposals, true);
    assert.deepEqual([outcome, offered, proposals[0].isRisky], ['fixed', [risky], true]);
  });
});

describe('the red tests that are examined for what the sandbox lacks', () => {
  it('are a few of those that crash alike, and all that fail an assertion', () => {
    const failing = (failure: string) => Array.from({ length: 50 }, (_, n) => ({ id: failure + n, failure }));
    const errors = [
      "NameError: name 'math' is not defined",
      'OSError: no data.csv',
      'AssertionError: False is not true',
    ];
    const isTakenAsRed = pastTheFirstFew();
    const examined = () => errors.map((error) => failing(error).filter((test) => !isTakenAsRed(test)).length);
    assert.deepEqual(examined(), [5, 5, 50]);
    assert.deepEqual(examined(), [5, 5, 50], 'a second run has the same ones examined');
  });
});

describe('a time limit that the user gives', () => {
  describe('on a clock that stands still', () => {
    beforeEach(() => (Date.now = () => clock));
    afterEach(() => (Date.now = realNow));

    it('leaves the search what the first runs and a proof do not need, and never adds to it', async () => {
      const limit = new TimeLimit(60_500);
      clock += 20_000;
      limit.reserveForProof(10_000);
      const budget = new Budget({ request: {}, limit, signal: limit.signal, front: {} });
      assert.equal(budget.leftMs, 30_000);
      await budget.charging(1 / 2, async () => (clock += 25_000));
      assert.equal(budget.leftMs, 5_000);
      budget.end();
      limit.dispose();
    });

    it('does not count the time that a person takes to answer', async () => {
      const limit = new TimeLimit(60_500);
      await limit.waitingFor(Promise.resolve().then(() => (clock += 600_000)));
      assert.equal(limit.leftMs, 60_000);
      limit.dispose();
    });
  });

  it('offers a patch as unproved where no time is left for the suite', async () => {
    const files = { 'other.test.js': nodeTests(`test('label', () => assert.ok(label()));`) };
    const leftMs = Object.getOwnPropertyDescriptor(TimeLimit.prototype, 'leftMs')!;
    const runOut = (event) =>
      event.message?.endsWith('running the whole suite') &&
      Object.defineProperty(TimeLimit.prototype, 'leftMs', { get: () => 1 });
    try {
      const result = await fix({
        files,
        chat: rightReply,
        request: { timeLimitMs: 100_000 },
        front: { report: runOut },
      });
      const { scope, gap, tests } = result.proposals[0].proof;
      assert.deepEqual([result.outcome, scope, gap?.kind, tests.passed], ['partial', 'nearest', 'timed-out', 1]);
      assert.match(withFlags(result), /^Not proved to be a fix.*left no time to run the whole suite.*--time-limit/);
    } finally {
      Object.defineProperty(TimeLimit.prototype, 'leftMs', leftMs);
    }
  });

  it('ends a suite that is longer, and says so', async () => {
    const files = { 'fee.test.js': nodeTests(`test('waits', () => new Promise(() => setInterval(Date, 99)));`) };
    const result = await fix({ files, chat: rightReply, request: { timeLimitMs: 4000 } });
    assert.equal(result.outcome, 'not-fixed');
    assert.match(withFlags(result), /limit of 4 s ran out while "npm test" was still running.*pass --time-limit/);
  });
});

describe('the advice when no fix is found', () => {
  async function advice({
    calls = 0,
    error = 'AssertionError',
    cause = {},
    unloaded = [],
    leftMs = 1,
    hasModel = calls > 0,
  }) {
    const record = { model: { calls }, diagnosis: { error: { text: error }, cause: { kind: 'unknown', ...cause } } };
    const repair = { record, request: {}, front: {}, limit: new TimeLimit() };
    const judge = { baseline: { targets: unloaded.length > 0 ? [] : [{}], unloaded, run: { tests: [] } } };
    const context = { suspects: [{}], proposers: [{ calls: hasModel }], budget: { leftMs }, cause: unknownCause };
    return withFlags(
      await whatMightHelp({ repair, judge, codebase: { unreadable: new Map() } }, { attempts: [], context }),
    );
  }
  const byHand = 'The code does not load, so mend that error by hand first.';
  const unloaded = [{ file: 'test_fee.py' }];
  const cases = {
    'a syntax error': [{ calls: 9, error: "SyntaxError: '(' was never closed" }, byHand],
    'code that does not compile': [{ calls: 9, unloaded }, byHand],
    'a test whose code is not written yet': [
      { calls: 9, unloaded, cause: { kind: 'new-test' } },
      /give a hint, or to use a larger model/,
    ],
    'a search with no model': [{}, 'It may help to point at the faulty code, or to let a model propose.'],
    'a model that never got a turn': [
      { hasModel: true, leftMs: 0 },
      /^The search used up its 300 s\. It may help to point at the faulty code\. .*--time-limit\.$/,
    ],
    'a known cause': [
      { calls: 200, cause: { kind: 'uncommitted', path: 'fee.py' } },
      /^Look at that change first.*help to give a hint, to allow more model calls, or to use a larger model\.$/,
    ],
  };
  for (const [name, [given, expected]] of Object.entries(cases)) {
    it(`fits ${name}`, async () =>
      (typeof expected === 'string' ? assert.equal : assert.match)(await advice(given), expected));
  }
});

describe('a mend that an error gave away', () => {
  it('passes the guard as it is, and is told from another that differs only in spacing', async () => {
    const indented = (spaces: number) => `def fee(n):\n    n += 2\n${' '.repeat(spaces)}return n\n`;
    const rules = { ...(await unlocatedContext({ 'fee.py': indented(6) })), mask: (text) => text };
    const mend = (spaces: number) =>
      admit({ texts: new Map([['fee.py', indented(spaces)]]), why: 'indentation' }, rules);
    const [one, other] = [await mend(4), await mend(8)];
    assert.equal(one.texts.get('fee.py'), indented(4));
    assert.notEqual(one.key, other.key);
  });

  it('may respell a definition, which a guess may not', async () => {
    const rules = { ...(await unlocatedContext({ 'fee.py': source.replace('label', 'lable') })), mask: (text) => text };
    const texts = new Map([['fee.py', source]]);
    assert.deepEqual((await admit({ texts, why: 'a misspelt name' }, rules)).texts, texts);
    assert.equal((await admit({ texts }, rules)).detail, 'It drops lable');
  });
});
