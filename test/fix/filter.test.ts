import assert from 'node:assert/strict';
import { Filter } from '../../src/fix/filter.js';
import { Judge } from '../../src/fix/prove/judge.js';
import { Turns } from '../../src/fix/search/turns.js';
import { witnessesAmong } from '../../src/fix/witnesses.js';

const redTest = (id: string, failure: string, durationMs: number, file = 'a.py', line?: number) => {
  const rerun = { runner: 'pytest', unit: file, names: [id] };
  return { id, name: id, file, line, status: 'failed', failure, durationMs, rerun };
};
const idsOf = (tests) => tests.map(({ id }) => id);
const runOf = (tests) => ({
  ending: 'exited',
  exitCode: 1,
  evidence: 'per-test',
  tests,
  loadErrors: [],
  durationMs: 1,
});
const { signal } = new AbortController();

describe('the witnesses among red tests', () => {
  it('are the quickest of each kind of failure, and of each test function', () => {
    const red = [
      redTest('slow', 'E   NameError: x', 90),
      redTest('quick', 'E   NameError: x', 2),
      redTest('case 1', 'E   assert 1 == 0', 5, 'a.py', 7),
      redTest('case 2', 'E   assert 2 == 0', 6, 'a.py', 7),
    ];
    assert.deepEqual(idsOf(witnessesAmong(red)), ['quick', 'case 1']);
  });

  it('come from another file before a second comes from the same', () => {
    const red = [1, 2, 3].map((n) => redTest(`a${n}`, `E   assert ${n} == 0`, 30 + n));
    assert.deepEqual(idsOf(witnessesAmong([...red, redTest('b', 'E   OSError', 50, 'b.py')])), ['a1', 'b', 'a2']);
  });

  it('are joined by tests of their files that cost next to nothing', () => {
    const red = [1, 2, 90, 3].map((ms) => redTest(`a${ms}`, 'E   NameError: x', ms));
    assert.deepEqual(idsOf(witnessesAmong([...red, redTest('b', 'E   NameError: x', 4, 'b.py')])), ['a1', 'a2', 'a3']);
  });
});

describe('the filter, where there is no warm process', () => {
  const red = [redTest('quick', 'E   NameError: x', 2), redTest('other', 'E   NameError: x', 9, 'b.py')];
  const edit = (text: string) => [{ path: 'a.py', before: null, after: Buffer.from(text) }];

  /** What it says of four wrong edits and a right one, and which tests it runs. */
  async function filtered(failureAlone: string) {
    const asked = [];
    const test = async ({ changes, only }) => {
      asked.push(...idsOf(only));
      const status = String(changes[0]?.after) === 'right' ? 'passed' : 'failed';
      return runOf(only.map((one) => ({ ...one, status, failure: failureAlone })));
    };
    const sandbox = { runWarm: async () => ({ outcome: 'unavailable' }), readWritten: () => new Map() };
    const repair = { test, sandbox, front: { report() {} } };
    const judge = new Judge(repair, { run: runOf(red), targets: red, unloaded: [], isWhole: true }, {});
    const filter = new Filter(repair, judge, { changes: async () => [] });
    const results = [];
    for (const text of ['a', 'b', 'c', 'd', 'right']) {
      results.push((await filter.rejects(edit(text), red, { signal }))?.result);
    }
    return { results, asked };
  }

  it('lets the first edits through, and then runs the quick test alone', async () => {
    assert.deepEqual(await filtered('E   NameError: x'), {
      results: [undefined, undefined, 'still-red', 'still-red', undefined],
      asked: ['quick', 'quick', 'quick', 'quick'],
    });
  });

  it('rejects nothing if that test fails otherwise by itself', async () => {
    assert.deepEqual(await filtered('E   KeyError: y'), { results: Array(5).fill(undefined), asked: ['quick'] });
  });
});

describe("the filter's verdict", () => {
  it("names the witnesses in the runner's order, whichever was quicker", async () => {
    const red = [redTest('first', 'E   NameError: x', 9), redTest('second', 'E   KeyError: y', 2)];
    const repair = { sandbox: { runWarm: async () => ({ outcome: 'failed', run: runOf(red) }) } };
    const judge = new Judge(repair, { run: runOf(red), targets: red, unloaded: [], isWhole: true }, {});
    const filter = new Filter(repair, judge, { changes: async () => [] });
    const { detail } = await filter.rejects([], red, { signal, needsAll: true });
    assert.equal(detail, 'Still red: first, second');
  });
});

describe('a candidate that the filter put off', () => {
  it('comes once more after the last of the others, for an ordinary run', async () => {
    const left = ['slow', 'wrong'];
    const takeTurn = async function* () {
      for (const text of left.splice(0)) yield { texts: new Map([['a.py', text]]), isMinor: true };
    };
    const proposer = { name: 'rules', start: () => takeTurn };
    const turns = new Turns({ record: { model: { calls: 0 } }, phase() {} }, [proposer]);
    const turn = { proposer, ms: Infinity, calls: Infinity, patienceMs: 2000 };
    const context = { codebase: {}, suspects: [], budget: { stoppable: (work) => work() } };
    const [attempts, course] = [[], []];
    for (let round = 0; round < 2; round++) {
      for await (const { texts, isMinor } of turns.take(turn, context, attempts)) {
        const text = texts.get('a.py');
        course.push(`${text} ${isMinor ? 'filtered' : 'in full'}`);
        const targets = { result: text === 'slow' ? 'timed-out' : 'still-red', green: [] };
        attempts.push({ proposer: 'rules', base: context.codebase, texts, targets, patienceMs: isMinor ? 150 : 2000 });
      }
    }
    assert.deepEqual(course, ['slow filtered', 'wrong filtered', 'slow in full']);
  });
});
