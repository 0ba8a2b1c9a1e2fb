import assert from 'node:assert/strict';
import { findOnPath } from '../../src/runners/folder.js';
import { planTests } from '../../src/runners/plan/plan.js';
import { nextest } from '../../src/runners/rust/nextest.js';
import { isGreen } from '../../src/runners/test-run.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { fixtures } from './fixtures.js';
import { closeProjects, failed, openProject, statuses, watchFor } from './project.js';

const { files, source, target, spins, exits } = fixtures.find(({ runner }) => runner === 'cargo test')!;

/** As cargo-nextest 0.9.132 prints it. The red test prints a line that looks like a verdict. */
const printed = `    Starting 4 tests across 2 binaries (1 test skipped)
        SKIP [         ] (───) shop fee::tests::waits
        FAIL [   0.140s] (1/4) shop fee::tests::adds
  stdout ───

    running 1 test
            PASS [   0.004s] (1/4) shop fee::tests::adds
    test fee::tests::adds ... FAILED

    failures:

    failures:
        fee::tests::adds

    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.12s

  stderr ───

    thread 'fee::tests::adds' (31122) panicked at src/fee.rs:9:9:
    assertion \`left == right\` failed
    stack backtrace:
       0: __rustc::rust_begin_unwind
       4: shop::fee::tests::adds
                 at ./src/fee.rs:9:9

     SIGABRT [   0.010s] (2/4) shop::other aborts
        PASS [   0.008s] (3/4) shop::other apart
  stdout ───

    running 1 test

        SLOW [>  0.500s] (───) shop fee::tests::passes
        PASS [   0.717s] (4/4) shop fee::tests::passes
  stdout ───

    running 1 test
    test fee::tests::passes ... ok

    test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out; finished in 0.70s

────────────
     Summary [   0.818s] 4 tests run: 2 passed (1 slow), 2 failed, 1 skipped`.split('\n');

describe('the runner cargo nextest', () => {
  after(closeProjects);

  async function prepared(command: string, only?) {
    const root = makeRepository(files);
    const plan = await planTests({ root, folder: root, config: {}, command });
    assert.equal(plan.runner, 'cargo nextest');
    const [step] = plan.steps;
    return nextest.prepare({ plan, step, words: step.words, env: {}, root, cwd: root, scratch: makeFolder(), only });
  }

  it('reads each result, and takes no exit from the middle of a test for a pass', async () => {
    const { listener } = await prepared('cargo nextest run');
    printed.forEach(listener.onLine);
    const { tests, complete, output } = listener.finish();
    assert.deepEqual(statuses({ tests }), {
      [target.id]: 'failed',
      'src/lib.rs::fee::tests::passes': 'passed',
      'src/lib.rs::fee::tests::waits': 'skipped',
      'tests/other.rs::aborts': 'failed',
      'tests/other.rs::apart': 'failed',
    });
    const [{ id, file, line, failure }] = tests;
    assert.deepEqual([{ id, file, line }, complete], [target, true]);
    assert.match(failure, /^assertion .* failed\n +at shop::fee::tests::adds \(.*src.fee\.rs:9\)$/m);
    assert.doesNotMatch(failure, /failures:|rust_begin|0\.12s|31122/);
    assert.doesNotMatch(output, /\.\.\. ok/);
  });

  it('names a test that is slow until it ends', async () => {
    const { listener } = await prepared('cargo nextest run');
    const seen = printed.flatMap((line) => (listener.onLine(line), listener.activities().map(({ test }) => test.name)));
    assert.deepEqual(seen, ['passes']);
  });

  it("builds and runs only the chosen tests, whatever the command's own flags hide", async () => {
    const only = [{ runner: 'cargo nextest', unit: 'src/lib.rs', names: ['fee::tests::adds'] }];
    const { words } = await prepared('cargo +stable nextest r -P ci --max-fail 1 --no-capture --retries=3', only);
    assert.match(words.join(' '), /^cargo \+stable nextest r -P ci --no-fail-fast --retries=0 /);
    assert.deepEqual(words.slice(-3), ['--lib', '-E', 'test(=fee::tests::adds)']);
  });

  it('does all that with the real one, where it is installed', async function () {
    if (!findOnPath('cargo-nextest', process.env.PATH)) this.skip();
    const project = await openProject(files, { command: 'cargo nextest run' });
    const baseline = await project.run();
    assert.deepEqual(Object.values(statuses(baseline)), ['failed', 'passed', 'skipped', 'passed'], baseline.output);
    const having = (statement, watch?) =>
      project.run({ only: failed(baseline), changes: project.edit(source, 'return n - 2', statement), watch });

    const fixed = await having('return n + 2');
    assert.deepEqual([statuses(fixed), isGreen(fixed)], [{ [target.id]: 'passed' }, true], fixed.output);
    assert.equal(isGreen(await having(exits)), false);
    assert.match((await having('return n - ) 2')).loadErrors[0].message, /closing delimiter[^]*src.fee\.rs/);
    assert.ok((await having(spins, watchFor(target.id).watch)).tests[0].isHung);
  });
});
