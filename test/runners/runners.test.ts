import assert from 'node:assert/strict';
import { countTests, isGreen, type TestRun } from '../../src/runners/test-run.js';
import { fixtures } from './fixtures.js';
import { closeProjects, failed, openProject, type Project, statuses, watchFor } from './project.js';

for (const { runner, files, install, source, target, unusedLine, raises, exits, spins } of fixtures) {
  describe(`the runner ${runner}`, () => {
    let project: Project;
    let baseline: TestRun;
    const instead = (statement: string) => project.edit(source, 'return n - 2', statement);

    before(async () => {
      project = await openProject(files, { install });
      baseline = await project.run({ coverage: true });
    });
    after(closeProjects);

    it('is detected, and reports each test', () => {
      assert.equal(project.plan.runner, runner);
      assert.deepEqual(baseline.loadErrors, []);
      assert.deepEqual(countTests(baseline.tests), { passed: 2, failed: 1, skipped: 1 }, baseline.output);
      assert.deepEqual([baseline.evidence, baseline.problem], ['per-test', undefined]);
    });

    it('gives the place and the values of a failure, and no frame from outside the project', () => {
      const [{ id, file, line, failure = '' }] = failed(baseline);
      assert.deepEqual({ id, file, line }, target);
      assert.match(failure, /\b1\b[^]*\b5\b|\b5\b[^]*\b1\b/);
      assert.ok(failure.includes(target.file), failure);
      assert.doesNotMatch(failure, /node_modules|node:internal|site-packages|\/rustc\/|\/tmp\/|\d ?ms\b|\d\.\d+s\b/);
    });

    if (unusedLine) {
      it('gives the lines that ran', () => {
        const lines = baseline.executed?.all.get(source);
        assert.deepEqual([lines?.has(2), lines?.has(unusedLine)], [true, false]);
      });
    }

    it('runs a named test alone, and sees it pass with the fix', async () => {
      const run = await project.run({ only: failed(baseline), changes: instead('return n + 2') });
      assert.deepEqual(statuses(run), { [target.id]: 'passed' }, run.output);
      assert.ok(isGreen(run));
      assert.doesNotMatch(run.output, /apart|other/i);
    });

    it('runs all tests of a file, and names the source line that raises', async () => {
      const only = [{ id: '', name: '', file: target.file, status: 'failed' as const }];
      const run = await project.run({ only, changes: instead(raises) });
      const [{ id, failure = '' }] = failed(run);
      assert.equal(id, target.id);
      assert.match(failure, /boom/);
      assert.match(failure, new RegExp(`(^|[\\s("])${source}(:|", line )2\\b`));
    });

    it('reports source that does not parse as a load error', async () => {
      const run = await project.run({ only: failed(baseline), changes: instead('return n - ) 2') });
      assert.deepEqual([run.tests, run.problem], [[], undefined]);
      assert.match(run.loadErrors.map((error) => error.message).join(), /fee\.|shop\.py|syntax/i);
    });

    it('names the test that spins, and the line where it has a stack', async () => {
      const { watch, stopped } = watchFor(target.id, /cargo|go/.test(runner) ? undefined : source);
      const run = await project.run({ only: failed(baseline), changes: instead(spins), watch });
      assert.deepEqual([statuses(run), run.tests[0].isHung, run.loadErrors], [{ [target.id]: 'failed' }, true, []]);
      const [{ file, line } = {}] = stopped.frames;
      assert.deepEqual([file, line], runner === 'cargo test' ? [undefined, undefined] : [source, 2]);
    });

    it('passes no test when the code ends the process with 0', async () => {
      const run = await project.run({ only: failed(baseline), changes: instead(exits) });
      assert.equal(countTests(run.tests).passed, 0);
      assert.equal(isGreen(run), false);
      assert.equal(run.problem, undefined);
    });
  });
}
