import assert from 'node:assert/strict';
import { Identities } from '../../src/runners/execute/identities.js';
import type { RunOptions } from '../../src/sandbox/sandbox.js';
import { closeProjects, failed, openProject, packageJson, statuses } from '../runners/project.js';
import { makeVenv } from '../support/python.js';
import { installNodePackages } from '../support/toolchains.js';
import { feeReply, fix, nodeTests, rightReply } from './fixture.js';

/** In each, "adds" is red until `n - 2` is mended, and there is a "keeps" for each of `kinds`. */
const projects = {
  pytest: {
    source: 'fee.py',
    install: makeVenv,
    files: {
      'fee.py': 'kinds = ["cash", "card"]\ndef fee(n):\n    return n - 2\n',
      'test_fee.py': `import uuid, pytest
from fee import fee, kinds

@pytest.mark.parametrize("key", [str(uuid.uuid4())])
def test_adds(key):
    assert fee(3) == 5

@pytest.mark.parametrize("key", [kind + "-" + str(uuid.uuid4()) for kind in kinds])
def test_keeps(key):
    pass
`,
    },
  },
  // It gives no line for such a test.
  mocha: {
    source: 'fee.js',
    install: (root: string) => installNodePackages(root, 'mocha@11'),
    files: {
      'package.json': packageJson({ test: 'mocha' }),
      'fee.js': `exports.fee = (n) => n - 2;\nexports.kinds = ["cash", "card"];\n`,
      'test/fee.test.js': `const { fee, kinds } = require('../fee');
it('adds at ' + new Date().toISOString(), () => require('node:assert').equal(fee(3), 5));
for (const kind of kinds) it('keeps ' + kind + ' ' + Math.random().toString(36), () => {});
`,
    },
  },
  'go test': {
    source: 'fee.go',
    files: {
      'go.mod': 'module example.com/fee\n\ngo 1.20\n',
      'fee.go': 'package fee\n\nvar kinds = []string{"cash", "card"}\n\nfunc Fee(n int) int { return n - 2 }\n',
      'fee_test.go': `package fee

import ("fmt"; "testing"; "time")

func TestFee(t *testing.T) {
	t.Run(fmt.Sprint("adds ", time.Now().UnixNano()), func(t *testing.T) { if Fee(3) != 5 { t.Fail() } })
}

func TestKinds(t *testing.T) {
	for _, kind := range kinds { t.Run(fmt.Sprint("keeps ", kind, " ", time.Now().UnixNano()), func(*testing.T) {}) }
}
`,
    },
  },
};

describe('a test whose title changes from run to run', () => {
  after(closeProjects);

  for (const [runner, { files, install, source }] of Object.entries(projects)) {
    it(`keeps its first id under ${runner}, and is missed once a patch drops it`, async () => {
      const project = await openProject(files, { install });
      const identities = new Identities<Partial<RunOptions>>(project.run);
      const first = await identities.run({});
      const only = failed(first);
      const mended = await identities.run({ only, changes: project.edit(source, 'n - 2', 'n + 2') });
      assert.deepEqual(statuses(mended), Object.fromEntries(only.map(({ id }) => [id, 'passed'])));

      const swapped = statuses(await identities.run({ changes: project.edit(source, '"cash"', '"gift"') }));
      const lost = first.tests.filter(({ id }) => !(id in swapped));
      assert.match(lost.map(({ id }) => id).join('\n'), /^.*cash.*$/);
    });
  }

  it('can be a target, and still guards the patch', async () => {
    const tests = nodeTests(
      'test(`adds ${Math.random()}`, () => assert.strictEqual(fee(3), 5));',
      'if (fee(0) !== 8) test(`zero ${Math.random()}`, () => {});',
    );
    const result = await fix({ files: { 'fee.test.js': tests }, chat: [feeReply('return 8 - n;'), rightReply] });
    assert.deepEqual([result.outcome, result.results], ['fixed', ['broke-tests', 'passed']]);
    assert.equal(result.proposals[0].proof.green, true);
  });
});
