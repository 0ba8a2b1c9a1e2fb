import assert from 'node:assert/strict';
import { runDiagnose } from '../../src/fix/diagnose/run.js';
import { commit, hashTree, makeRepository, writeFiles } from '../support/repository.js';
import { block, feeProject, feeSource, feeTest, fix, nodeTests } from './fixture.js';

const green = feeSource.replace('n - 2', 'n + 2');
const noModel = { proposers: ['revert', 'rules'] };

/** A repository whose last commit is green, with `work` on top. */
function working(work: Record<string, string>, committed = {}) {
  const root = makeRepository({ ...feeProject, 'fee.js': green, ...committed });
  writeFiles(root, work);
  return root;
}

async function diagnose(root: string, report: (event) => unknown = () => {}) {
  const before = hashTree(root);
  const result = await runDiagnose({ folder: root }, { cancel: new AbortController().signal, report });
  assert.equal(hashTree(root), before, "the workspace or git's data changed");
  return result.diagnosis!;
}

describe('the diagnosis', () => {
  it('finds the one token among the work, which revert takes back, keeping the rest', async () => {
    const meant = green.replace("'fee'", "'Fee'").replace('n + 2', 'Math.round(n) + 2');
    const root = working({ 'fee.js': meant.replace('+ 2', '- 2'), 'NOTES.md': 'Fees are rounded.\n' });
    const { diagnosis, proposals, patched, events } = await fix({ root, request: noModel });
    assert.deepEqual(
      [diagnosis!.cause.kind, diagnosis!.cause.path, diagnosis!.cause.line],
      ['uncommitted', 'fee.js', 3],
    );
    assert.equal(diagnosis!.cause.change, '-  return Math.round(n) + 2;\n+  return Math.round(n) - 2;');
    assert.deepEqual([diagnosis!.error.path, diagnosis!.error.line], ['fee.test.js', 5]);
    assert.deepEqual([proposals[0].proposer, patched()], ['revert', { 'fee.js': meant }]);
    const kinds = events.map(({ kind }) => kind);
    assert.ok(kinds.lastIndexOf('diagnosis') < kinds.indexOf('attempt'));
  });

  it('points to where a forgotten import belongs, and offers no patch that drops its use', async () => {
    const source = `// Fees.\n\n${green.replace('n + 2', "n + path.basename('a/bc').length")}`;
    const dropping = block('function fee(n) {\n  return n + 2;\n}');
    const { diagnosis, results } = await fix({ root: working({ 'fee.js': source }), chat: dropping });
    assert.deepEqual([diagnosis!.error.line, diagnosis!.cause.line! < 4, results], [5, true, ['unproven']]);
    assert.match(diagnosis!.summary, /`path` is used but not imported/);
  });

  it('follows a call into the new function, and says where the tests leave a choice', async () => {
    const helper = (sign) => `function isLarge(n) {\n  return n ${sign} 100;\n}\n\n`;
    const calling = (test) => green.replace('  return n + 2', `  if (${test}) return n;\n  return n + 2`);
    const tests = nodeTests(feeTest, `test('large', () => assert.strictEqual(fee(500), 500));`);
    const root = working(
      { 'fee.js': helper('<') + calling('isLarge(n)') },
      { 'fee.js': calling('Math.trunc(n / 101)'), 'fee.test.js': tests },
    );
    const { diagnosis, patched, proposals } = await fix({ root, request: noModel });
    assert.equal(diagnosis!.cause.line, 2);
    assert.deepEqual(patched(), { 'fee.js': helper('>') + calling('isLarge(n)') });
    assert.deepEqual(
      proposals[0].notes.filter(({ kind }) => kind !== 'old-results').map(({ message }) => message),
      [
        'The targets also pass with "return n >= 100;". With that, `isLarge(100)` returns `true`, and with this patch it returns `false`. Check which you meant.',
      ],
    );
  });

  it('names the commit, in the lines of today, past later changes to its file', async () => {
    const root = working({ 'fee.js': feeSource });
    const hash = commit(root, 'Tidy the fee');
    for (const number of [1, 2, 3, 4]) {
      writeFiles(root, { 'fee.js': `${'// More.\n'.repeat(number)}${feeSource}` });
      commit(root);
    }
    const { cause, summary } = await diagnose(root);
    assert.deepEqual([cause.kind, cause.commit, cause.line], ['commit', hash, 7]);
    assert.match(summary, /Red since commit \w{7} "Tidy the fee"/);
  });

  it('does not look past a change of the dependencies', async () => {
    const root = working({ 'fee.js': feeSource });
    commit(root);
    writeFiles(root, { 'yarn.lock': '# Another version.\n' });
    commit(root);
    assert.equal((await diagnose(root)).cause.kind, 'unknown');
  });

  it('knows a test that was written first, and does not blame work that it never runs', async () => {
    const first = `test('fee is never negative', () => assert.ok(fee(-9) >= 0));`;
    const root = working(
      { 'fee.test.js': nodeTests(feeTest, first), 'fee.js': green.replace("'fee'", "'Fee'") },
      { 'z/far.test.js': "require('node:test')('far away', () => {});\n" },
    );
    const outputs: string[] = [];
    const { cause } = await diagnose(root, (event) => event.topic === 'tests' && outputs.push(event.text));
    assert.equal(
      outputs.filter((text) => text.includes('far away')).length,
      1,
      'only the baseline runs the whole suite',
    );
    assert.deepEqual([cause.kind, cause.path, cause.line], ['new-test', 'fee.test.js', 7]);
  });

  it('points into new code whose test came with it, and the rules stay there', async () => {
    const added = (sign) => green.replace('  return n + 2', `  if (n ${sign} 100) return n;\n  return n + 2`);
    const tests = nodeTests(feeTest, `test('large sums are free', () => assert.strictEqual(fee(100), 100));`);
    const root = working({ 'fee.js': added('>'), 'fee.test.js': tests });
    const { diagnosis, patched, proposals } = await fix({ root, request: noModel });
    assert.deepEqual([diagnosis!.cause.kind, diagnosis!.cause.line], ['uncommitted', 3]);
    assert.deepEqual(patched(), { 'fee.js': added('>=') });
    assert.ok(!proposals[0].isRisky);
  });

  it('leads the model to a template, shows it the old text, and ends at the mended typo', async () => {
    const source = green.replace("'fee'", "require('node:fs').readFileSync(`${__dirname}/label.html`, 'utf8')");
    const tests = nodeTests(`test('label', () => assert.match(label(), /Fee/));`);
    const root = working(
      { 'label.html': '<b>Fea</b>\n' },
      { 'fee.js': source, 'fee.test.js': tests, 'label.html': '<b>Fee</b>\n' },
    );
    const { suspects, prompts, patched } = await fix({ root, chat: [block('<b>Fee</b>', 'html'), 'No idea.'] });
    assert.equal(suspects[0].path, 'label.html');
    assert.equal(prompts.length, 1);
    assert.match(prompts[0], /-<b>Fee<\/b>\n\+<b>Fea<\/b>/);
    assert.deepEqual(patched(), { 'label.html': '<b>Fee</b>\n' });
  });

  it('offers no partial patch that only steers some tests round the cause', async () => {
    const slipped = green.replace('  return n + 2', '  if (n > 0) n = [n].at(0).at(0);\n  return n + 2');
    const tests = nodeTests(feeTest, `test('more', () => assert.strictEqual(fee(30), 32));`);
    const root = working({ 'fee.js': slipped }, { 'fee.test.js': tests });
    const dodge = block('function fee(n) {\n  if (n > 9) n = [n].at(0).at(0);\n  return n + 2;\n}');
    const { outcome, results, diagnosis } = await fix({ root, chat: dodge });
    assert.deepEqual([outcome, results], ['not-fixed', ['still-red']]);
    assert.match(diagnosis!.summary, /^fee\.js:3: TypeError: .* is not a function/);
  });
});
