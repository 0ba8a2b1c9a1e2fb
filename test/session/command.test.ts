import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { composeEntry, findUnfinishedEntry } from '../../src/session/new-entry.js';
import { openProject } from '../../src/session/project.js';
import { scanContent } from '../../src/workspace/fingerprint.js';
import { recordReceipt } from '../../src/workspace/receipts.js';
import { runCli } from '../support/cli.js';
import { commit, git, hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { assertCheck, check, checkWith, entry, entryPath, makeProject, recordRun, statuses } from './fixture.js';

const run = (cwd: string, ...args: string[]) => runCli(['check', ...args], { cwd });

describe('closed-loop check', () => {
  it('reports from a subfolder, as text and JSON, with the exit code of its verdict', async () => {
    const root = makeProject();
    writeFiles(root, { [entryPath]: entry({ verification: 'Tests pass.', goal: 'Red \x1b[31m text' }) });
    const before = hashTree(root);
    const text = await run(path.join(root, 'src'));
    assert.equal(text.exitCode, 0);
    assert.match(
      text.stdout,
      /^=== Closed-Loop Verification ===\nHeld against git.*\n {2}✅ \[PASS\] git_clean: [^]*entry alone:\n.*goal: /,
    );
    assert.ok(!text.stdout.includes('\x1b'));
    const strict = await run(root, '--strict', '--json');
    const { version, closed, checks } = JSON.parse(strict.stdout);
    assert.deepEqual([strict.exitCode, version, closed, checks.length], [1, 1, false, 13]);
    const minimal = JSON.parse((await run(root, '--minimal', '--json')).stdout);
    assert.deepEqual(statuses(minimal), { git_clean: 'pass', task_state: 'pass' });
    assert.equal(hashTree(root), before);
  });

  it('lists the candidates for an unknown or ambiguous id', async () => {
    const root = makeRepository({ [entryPath]: entry(), 'journal/2026-01-01/session-7c1e.md': entry() });
    for (const id of ['7c1e', 'nope']) {
      const { exitCode, stderr } = await run(root, '--session-id', id);
      assert.equal(exitCode, 2);
      assert.match(stderr, /2026-03-02\/session-7c1e.md\n.*2026-01-01\/session-7c1e.md/);
    }
    assert.equal((await check(root, { sessionId: '2026-01-01/session-7c1e' })).entry?.newest, false);
  });

  it('replaces its own block in the handoff note, and no other byte', async () => {
    const root = makeProject();
    const note = path.join(root, 'HANDOFF.md');
    const [above, below] = ['\ufeffMy notes é\r\n', 'More notes'];
    fs.writeFileSync(note, above, 'utf16le');
    await run(root, '--handoff');
    fs.appendFileSync(note, below, 'utf16le');
    writeFiles(root, { [entryPath]: entry({ next: '' }) });
    await run(root, '--handoff');
    const [start, block, end, ...more] = fs.readFileSync(note, 'utf16le').split(/\r\n<!-- closed-loop:\w+ -->\r\n/);
    assert.deepEqual([start, end, more], [above, below, []]);
    assert.match(block, /Open.*\[FAIL\] next_action/s);

    fs.writeFileSync(note, 'a\n<!-- closed-loop:begin -->\nmine');
    assert.match((await run(root, '--handoff')).stderr, /HANDOFF.md:2: /);
    assert.match(fs.readFileSync(note, 'utf8'), /mine$/);
  });
});

describe('the session check', () => {
  const work = '- Updated `src/postage.py`\n- Created `src/label.py`';

  it('orders the entries of a day by commit, whatever their ids and file times', async () => {
    const root = makeProject();
    for (const id of ['ffff', '0001', '8888']) {
      writeFiles(root, { [`journal/2026-03-02/session-${id}.md`]: entry({ goal: id }) });
      commit(root);
    }
    fs.appendFileSync(path.join(root, 'journal/2026-03-02/session-ffff.md'), '- A late note\n');
    commit(root);
    assert.equal((await check(root)).entry?.id, '8888');
  });

  it('gives a repository without a journal its last receipt', async () => {
    const root = makeRepository({ 'journal/model.py': '1', 'journal/design.md': '# Tables' });
    assert.deepEqual(statuses(await check(root)), { git_clean: 'pass', task_state: 'skip', tests: 'skip' });
    await recordRun(root, 'red');
    const { closed, receipt, mode } = await check(root);
    assert.deepEqual([closed, receipt, mode], [true, 'red', 'no-journal']);
  });

  it('works before the first commit', async () => {
    const root = makeFolder();
    git(root, 'init', '-q');
    writeFiles(root, { 'src/postage.py': '1' });
    const report = await checkWith(root, { work: `${work}\n- Commit: 9be41c7`, verification: 'Tests pass' });
    assertCheck(report, 'files', 'fail', /^\S+ says it created src\/label.py[^:]*$/);
    assertCheck(report, 'commits', 'fail');
  });

  it('works in a linked worktree', async () => {
    const root = makeFolder();
    git(makeProject(), 'worktree', 'add', '-q', '--detach', root);
    await recordRun(root, 'green');
    const report = await checkWith(root, { work: '- Updated `src/postage.py`', verification: 'Tests pass' });
    for (const name of ['git_clean', 'files', 'tests']) assertCheck(report, name, 'pass');
  });

  it('accuses nobody of what a shallow or partial clone lacks, and fetches nothing', async () => {
    const origin = makeProject();
    git(origin, 'config', 'uploadpack.allowFilter', 'true');
    await checkWith(origin, {
      work: `${work}\n- Commit: ${git(origin, 'rev-parse', 'HEAD').trim()}`,
      verification: 'Tests pass',
    });
    commit(origin);
    for (const option of ['--depth=1', '--filter=tree:0']) {
      const root = makeFolder();
      git(root, 'clone', '-q', option, `file://${origin}`, '.');
      const before = hashTree(root);
      const report = await check(root);
      assert.deepEqual([report.closed, report.checks.some((each) => each.status === 'warn')], [true, true]);
      assert.equal(hashTree(root), before);
    }
  });

  it('runs none of the programs that a repository configures', async () => {
    const root = makeProject();
    writeFiles(root, { '.gitattributes': '*.py filter=mark diff=mark\n' });
    commit(root);
    const program = 'touch .git/ran; cat';
    for (const key of ['core.fsmonitor', 'filter.mark.clean', 'diff.mark.textconv', 'diff.external', 'core.pager'])
      git(root, 'config', key, program);
    writeFiles(root, { 'src/label.py': 'SIZE = 2\n', 'tests/test_postage.py': '' });
    await recordRun(root, 'green');
    assertCheck(await checkWith(root, { work, verification: 'Tests pass' }), 'test_integrity', 'fail');
    assert.ok(!fs.existsSync(path.join(root, '.git/ran')));
    git(root, 'status');
    assert.ok(fs.existsSync(path.join(root, '.git/ran')));
  });
});

describe('a new entry', () => {
  it('has the facts, and fails only for what the author must write', async () => {
    const root = makeProject();
    git(root, 'config', 'user.email', 'test@example.com');
    writeFiles(root, { 'src/scale.py': '1' });
    const hash = commit(root, 'Created src/ghost.py, tests pass');
    const fingerprint = await (await scanContent(root, {})).fingerprint();
    await recordReceipt(root, {
      source: 'apply',
      command: 'npm test',
      outcome: 'green',
      tests: { passed: 2, failed: 0, skipped: 0 },
      fingerprint,
      patchedFiles: ['src/postage.py'],
    });
    const fresh = await composeEntry(await openProject(root), new Date(2026, 2, 2));
    assert.match(fresh.path, /^journal\/2026-03-02\/session-[\da-f]{4}\.md$/);
    assert.match(
      fresh.text,
      new RegExp(`Changed \`src/postage.py\`\n- Added \`src/scale.py\`\n- Applied .*postage[^]*${hash.slice(0, 7)}`),
    );
    writeFiles(root, { [fresh.path]: fresh.text });
    const report = await check(root);
    assert.deepEqual(
      report.checks.filter((each) => each.status === 'fail').map((each) => each.name),
      ['goal', 'outcome', 'category', 'persisted_learning', 'next_action'],
    );
    for (const name of ['commits', 'files', 'tests']) assertCheck(report, name, 'pass');
  });

  it('is found again while it has a placeholder and is not committed', async () => {
    const root = makeRepository({ 'JOURNAL.md': '# Log\n## 2026-01-01\nOne.\n## 2026-01-02\nTwo.\n' });
    const unfinished = async () => findUnfinishedEntry(await openProject(root));
    assert.equal(await unfinished(), undefined);
    fs.appendFileSync(path.join(root, 'JOURNAL.md'), (await composeEntry(await openProject(root), new Date())).text);
    assert.deepEqual(await unfinished(), { path: 'JOURNAL.md', line: 6 });
    commit(root);
    assert.equal(await unfinished(), undefined);
  });

  it('goes to the newest end of a file of many entries', async () => {
    const [older, newer] = ['## 2026-01-01\nOne.\n', '## 2026-01-02\nTwo.\n'];
    for (const [text, before] of [
      [`# Log\n${newer}${older}`, 2],
      [`# Log\n${older}${newer}`, 'end'],
    ] as const) {
      const fresh = await composeEntry(await openProject(makeRepository({ 'JOURNAL.md': text })), new Date());
      assert.deepEqual([fresh.path, fresh.before, fresh.text.slice(0, 11)], ['JOURNAL.md', before, '## Session ']);
    }
  });
});
