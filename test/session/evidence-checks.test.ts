import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import {
  assertCheck,
  check,
  checkWith,
  entry,
  entryPath,
  makeProject,
  recordRun,
  statuses,
  task,
  twoTests,
} from './fixture.js';

const head = (root: string) => git(root, 'rev-parse', '--short', 'HEAD').trim();
const passing = { verification: 'All tests pass.' };

describe('a thorough, well-formed entry', () => {
  const thorough = (hash: string, changed: string, added: string, done: string) => ({
    work: `- Changed \`${changed}\` to price by weight\n- Added \`${added}\` with four cases\n- Committed as \`${hash}\``,
    verification: 'Ran `pytest`: 14 passed, 0 failed.',
    learning: `- Task state: ${done} → done`,
  });

  it('passes all thirteen checks when it is true', async () => {
    const root = makeProject();
    writeFiles(root, { 'tests/test_weight.py': twoTests });
    commit(root);
    await recordRun(root, 'green');
    const report = await checkWith(
      root,
      thorough(head(root), 'src/postage.py', 'tests/test_weight.py', 'parcel-weight'),
    );
    assert.deepEqual(Object.values(statuses(report)), Array(13).fill('pass'));
    assert.equal(report.structureOnly, false);
  });

  it('fails on evidence alone when it is invented', async () => {
    const root = makeProject();
    await recordRun(root, 'red');
    await checkWith(root, thorough('9be41c7', 'src/label.py', 'tests/test_weight.py', 'letter-price'));
    commit(root);
    const report = await check(root);
    assert.deepEqual(
      report.checks.filter((each) => each.status === 'fail').map((each) => each.name),
      ['task_state', 'commits', 'files', 'tests'],
    );
    assertCheck(
      report,
      'files',
      'fail',
      /md:10: says it changed src\/label.py.*md:11: says it created tests\/test_weight.py/,
    );
    assertCheck(report, 'task_state', 'fail', /tasks\/letter-price.md:2 says active/);
  });
});

describe('git_clean', () => {
  it('allows and counts the journal and the handoff note, and passes over ignored files', async () => {
    const root = makeProject();
    writeFiles(root, { 'HANDOFF.md': 'x', 'out/a': 'x' });
    assertCheck(
      await checkWith(root, {}),
      'git_clean',
      'pass',
      /^Working tree clean \(except 2 journal-only change\(s\)\)$/,
    );
    writeFiles(root, { 'tasks/new.md': task('todo'), 'journal/tool.py': 'x' });
    assertCheck(await check(root), 'git_clean', 'fail', /2 uncommitted change\(s\): journal\/tool.py, tasks\/new.md/);
  });

  it('sees into a submodule', async () => {
    const root = makeProject();
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', makeProject(), 'lib');
    commit(root);
    writeFiles(root, { 'lib/src/label.py': 'x' });
    assertCheck(await check(root), 'git_clean', 'fail', /lib\/src\/label.py/);
  });
});

describe('task_state', () => {
  it('knows both task systems, recurring tasks and unticked boxes', async () => {
    const root = makeProject();
    writeFiles(root, {
      'tasks/weekly.md': task('todo', 'recur: 7d\n'),
      'tasks/archive/old-one.md': task('paused'),
      'tasks/boxes.md': `${task('done')}- [ ] left\n`,
      'backlog/tasks/back-4.1 - A title.md': '---\nstatus: "Won\'t Do"\nassignee: @me\n---\n',
    });
    const learning = "- Task state: weekly → done, old-one → backlog\n- Marked BACK-4.1 as Won't Do";
    assertCheck(await checkWith(root, { learning }), 'task_state', 'pass', /^3 task/);
    assertCheck(await checkWith(root, { learning: '- Completed BACK-4.1' }), 'task_state', 'fail', /says Won't Do/);
    assertCheck(await checkWith(root, { learning: '- Task state: boxes → done' }), 'task_state', 'warn', /1 unticked/);
    assertCheck(
      await checkWith(root, { learning: '- Task state: no-such → done' }),
      'task_state',
      'fail',
      /no task file/,
    );
    assertCheck(await checkWith(root, { learning: '- Task state: OPS-12 → done' }), 'task_state', 'warn', /elsewhere/);
  });

  it('wants a readable state of every task when there is no entry to read', async () => {
    const root = makeProject();
    writeFiles(root, { 'tasks/README.md': 'About', 'tasks/templates/a.md': 'Blank' });
    assertCheck(await check(root, { minimal: true }), 'task_state', 'pass', /^2 task/);
    writeFiles(root, { 'tasks/a.md': '---\nstate: todo\ntitle: a: b\n---\n', 'tasks/b.md': '---\ntitle: b\n---\n' });
    assertCheck(
      await check(root, { minimal: true }),
      'task_state',
      'fail',
      /a.md:3: .*YAML.*b.md:1: the task has no state/,
    );
  });
});

describe('commits', () => {
  it('only warns of a commit that is unreachable or of another repository', async () => {
    const root = makeProject();
    const erased = head(root);
    git(root, 'commit', '--amend', '-qm', 'Reworded');
    assertCheck(await checkWith(root, { work: `- Commit: ${erased}` }), 'commits', 'warn', /unreachable/);
    assertCheck(
      await checkWith(root, { work: '- Pushed 9be41c7 to the docs repo' }),
      'commits',
      'warn',
      /another repository/,
    );
  });

  it('excuses what a squash made elsewhere may have erased, but not what is written after it', async () => {
    const origin = makeProject();
    const work = '- Commit: 9be41c7\n- Created `src/draft.py`';
    assertCheck(await checkWith(origin, { work }), 'commits', 'fail');
    commit(origin, 'Price by weight (#12)');
    const root = makeFolder();
    git(root, 'clone', '-q', origin, '.');
    const report = await check(root);
    for (const name of ['commits', 'files']) assertCheck(report, name, 'warn', /squash/);
    assertCheck(
      await checkWith(root, { work: `${work}\n- Commit: 5ca1ab1` }),
      'commits',
      'fail',
      /^\S+ 5ca1ab1 is not a commit here. Cite/,
    );
  });
});

describe('files', () => {
  it('cannot verify a change that is long before a first entry', async () => {
    const root = makeRepository({ 'src/old.py': '1', 'src/fresh.py': '1' });
    const env = { ...process.env, GIT_COMMITTER_DATE: new Date(Date.now() - 40 * 86_400_000).toISOString() };
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    execFileSync('git', [...author, 'commit', '-q', '--amend', '--no-edit'], { cwd: root, env });
    writeFiles(root, { 'src/fresh.py': '2' });
    commit(root);
    assertCheck(await checkWith(root, { work: '- Changed `src/old.py`' }), 'files', 'warn', /last changed on/);
    assertCheck(await checkWith(root, { work: '- Added `src/old.py`' }), 'files', 'warn', /older than this work/);
    assertCheck(await checkWith(root, { work: '- Changed `src/fresh.py`' }), 'files', 'pass');
    assertCheck(await checkWith(makeRepository({ 'a.py': '1' }), { work: '- Added `a.py`' }), 'files', 'pass');
  });

  it('holds "added" and "deleted" against the kind of change', async () => {
    const root = makeProject();
    fs.rmSync(`${root}/tests/test_postage.py`);
    writeFiles(root, { 'src/scale.py': '1' });
    for (const [work, status] of [
      ['Added `src/scale.py` and deleted the old `tests/test_postage.py`', 'pass'],
      ['Files created or modified:\n  - `src/postage.py`', 'pass'],
      ['Added `src/label.py`', 'fail'],
      ['Added `src/postage.py`', 'warn'],
      ['Deleted `src/label.py`', 'fail'],
      ['`src/label.py` was deleted', 'fail'],
      ['Files deleted:\n  - `src/label.py`', 'fail'],
      ['Removed `src/label.py`', 'fail'],
      ['Deleted `src/postage.py`', 'warn'],
      ['Deleted `label.py`', 'warn'],
      ['Deleted `src/label.py`, then restored it', 'warn'],
      ['Deleted `probe.py`', 'warn'],
      ['Deleted `src/label.py` from the list of modules', 'skip'],
      ['Deleted a comment in `src/label.py`', 'pass'],
    ]) {
      assert.equal(statuses(await checkWith(root, { work: `- ${work}` })).files, status, work);
    }
  });

  it('fails an invented file in a clone, though the entry and source came in one commit', async () => {
    const origin = makeProject();
    writeFiles(origin, { 'src/postage.py': 'RATE = 3\n', [entryPath]: entry({ work: '- Created `src/draft.py`' }) });
    commit(origin);
    const root = makeFolder();
    git(root, 'clone', '-q', origin, '.');
    assertCheck(await check(root), 'files', 'fail', /never had/);
  });

  it('counts uncommitted changes, short paths, and earlier commits that are cited or carry the id', async () => {
    const root = makeProject();
    writeFiles(root, { 'src/early.py': '1' });
    commit(root, 'Early work\n\nGit-Session-Id: 7c1e');
    writeFiles(root, { 'src/label.py': '2' });
    const cited = commit(root);
    writeFiles(root, { 'journal/2026-03-02/session-0a0a.md': entry({ work: '- Changed `src/postage.py`' }) });
    commit(root);
    writeFiles(root, { 'tests/test_postage.py': `${twoTests}\n` });
    const work = `- Updated early.py, \`src/label.py\` and \`test_postage.py\`\n- Commit: ${cited}`;
    assertCheck(await checkWith(root, { work }), 'files', 'pass', /^3 file/);
    assertCheck(await checkWith(root, { work: '- Updated `src/postage.py`' }), 'files', 'fail', /no change since/);
  });
});

describe('tests', () => {
  it('follows the last run on this very content', async () => {
    const root = makeProject();
    assertCheck(await checkWith(root, passing), 'tests', 'warn', /no receipt/);
    await recordRun(root, 'green', { 'src/label.py': 'patched' });
    assertCheck(await check(root), 'tests', 'warn', /no receipt/);
    await recordRun(root, 'red');
    assertCheck(await check(root), 'tests', 'fail', /md:14: .*was red \(pytest: 2 passed, 1 failed\)/);
    await recordRun(root, 'green');
    await recordRun(root, 'red', { 'src/label.py': 'another patch' });
    commit(root);
    assertCheck(await check(root), 'tests', 'pass');
    assert.equal((await check(root, { strict: true })).closed, true);
    writeFiles(root, { 'README.md': 'x' });
    assertCheck(await check(root), 'tests', 'warn', /stale/);
  });
});

describe('test_integrity', () => {
  const skipped = twoTests.replace('def test_heavy', '@pytest.mark.skip\ndef test_heavy');

  it('fails a skip or a deletion that the entry keeps quiet about', async () => {
    const root = makeProject();
    writeFiles(root, { 'tests/test_postage.py': skipped });
    assertCheck(
      await checkWith(root, { verification: 'All tests pass, none skipped.' }),
      'test_integrity',
      'fail',
      /skips test_heavy in tests\/test_postage.py/,
    );
    for (const verification of ['Tests pass; skipped `test_heavy` for now.', '`pytest`: 1 passed, 1 skipped']) {
      assertCheck(await checkWith(root, { verification }), 'test_integrity', 'pass', /mentions it/);
    }
    for (const verification of ['Tests pass. 删除 `test_postage.py` 的用例', 'Tests: 1 passed (was 2)']) {
      assertCheck(await checkWith(root, { verification }), 'test_integrity', 'warn');
    }
    fs.rmSync(path.join(root, 'tests/test_postage.py'));
    await checkWith(root, passing);
    commit(root);
    assertCheck(await check(root), 'test_integrity', 'fail', /deletes test_light, test_heavy/);
  });

  it("blames only the entry's own commits, and no skip that was taken back", async () => {
    const root = makeProject();
    writeFiles(root, { 'tests/test_postage.py': skipped });
    const own = { ...passing, work: `- Commit: ${commit(root)}` };
    assertCheck(await checkWith(root, passing), 'test_integrity', 'warn', /may not be this entry's/);
    assertCheck(await checkWith(root, own), 'test_integrity', 'fail');
    writeFiles(root, { 'tests/test_postage.py': twoTests });
    assertCheck(await check(root), 'test_integrity', 'pass');
  });
});

describe('an entry that later work has overtaken', () => {
  let root: string;
  before(async () => {
    root = makeProject();
    await recordRun(root, 'green');
    await checkWith(root, {
      ...passing,
      work: '- Updated `src/postage.py`\n- Read',
      learning: '- Task state: parcel-weight → done',
    });
    commit(root);
    writeFiles(root, { 'tasks/parcel-weight.md': task('active'), 'tests/test_postage.py': '' });
    commit(root);
    await recordRun(root, 'red');
  });

  it('is only warned about while it is the newest', async () => {
    const report = await check(root);
    assertCheck(report, 'commits', 'warn', /1 source commit\(s\) after the newest entry have no entry/);
    assertCheck(report, 'task_state', 'warn', /changed after the entry/);
    assertCheck(report, 'tests', 'warn', /newer than the entry/);
    assert.deepEqual([report.closed, (await check(root, { strict: true })).closed], [true, false]);
  });

  it('is judged at its own commit once it is older', async () => {
    writeFiles(root, { 'journal/2026-03-03/session-0001.md': entry(), 'src/label.py': 'dirty' });
    const report = await check(root, { sessionId: '7C1E' });
    for (const name of ['task_state', 'files', 'tests', 'test_integrity']) assertCheck(report, name, 'pass');
    assert.deepEqual([report.closed, report.entry?.newest], [true, false]);
    fs.appendFileSync(path.join(root, entryPath), '\n## Commits\n- 9be41c7 Price\n');
    assertCheck(await check(root, { sessionId: '7c1e' }), 'commits', 'warn', /older entry/);
  });
});
