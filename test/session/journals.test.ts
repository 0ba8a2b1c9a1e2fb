import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readBlocks } from '../../src/session/journal/blocks.js';
import { fieldFinder } from '../../src/session/journal/fields.js';
import { splitLog } from '../../src/session/journal/log-file.js';
import { gatherEvidence } from '../../src/session/evidence.js';
import { readLog } from '../../src/session/history.js';
import { openProject } from '../../src/session/project.js';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { assertCheck, check, recordRun } from './fixture.js';

const story = (name: string, file = `${name}.js`, date = '2026-03-05') =>
  `## ${date} - story ${name}\n- Changed \`${file}\`\n- Read the spec of ${name}\n\n`;
const sources = { 'a.js': '0', 'b.js': '0', 'c.js': '0' };

function save(root: string, files: Record<string, string>) {
  writeFiles(root, files);
  return commit(root).trim();
}

const evidenceOf = async (root: string, id?: string) => (await gatherEvidence(await openProject(root), id))!;

describe('finding a journal', () => {
  it('needs no configuration for the common ones, whose edits leave a receipt fresh', async () => {
    const root = makeRepository(sources);
    await recordRun(root, 'green');
    for (const path of [
      'claude-progress.txt',
      'progress.txt',
      'scripts/ralph/progress.txt',
      'docs/DevLog.md',
      'memory-bank/progress.md',
      '.trellis/workspace/ann/journal-1.md',
      'journal/2026-03-05-story.txt',
    ]) {
      writeFiles(root, { [path]: `${story('ghost')}All tests pass.\n` });
      const report = await check(root);
      assert.equal(report.entry?.path, path);
      assertCheck(report, 'files', 'fail');
      for (const name of ['git_clean', 'tests']) assertCheck(report, name, 'pass');
      fs.rmSync(`${root}/${path}`);
    }
  });

  it('takes no data, roadmap or bare header for one', async () => {
    const root = makeRepository({
      'progress.txt': '4711\n',
      'PROGRESS.md': '# Roadmap\n- Search\n',
      'docs/progress.md': story('bar'),
      'ralph/progress.txt': '# Ralph Progress Log\nStarted: Fri Mar 27 07:42:26 2026\n---\n',
    });
    assert.equal((await check(root)).mode, 'no-journal');
  });

  it('names a configured path that does not exist', async () => {
    const root = makeRepository({ 'notes/2026-03-05.md': story('a'), '.closed-loop.json': '{"journal": "NOTES"}' });
    await assert.rejects(check(root), { code: 'bad-config', message: /"NOTES", which does not exist. Write "notes"/ });
    writeFiles(root, { '.closed-loop.json': '{"journal": "notes", "tasks": "todo"}' });
    assertCheck(await check(root), 'task_state', 'warn', /"todo", which does not exist/);
  });
});

describe('the entries of a log', () => {
  for (const [form, text, lines] of [
    ['brackets', '---\n[Session 1 - A]\nNEXT:\n  Session 2: B\n---\n[API Session 2 - B]\nDone.\n', [2, 6]],
    ['banners', '=== Log ===\n=== Session: 2026-02-01 (Session 9) ===\nA\n\n=== Session 10 ===\nB\n', [2, 5]],
    ['boxes', '====\nSession: Walls\nDate: 2026-02-27\n====\nA\n\n====\nSession: Doors\n====\nB\n', [2, 8]],
    ['bare lines', 'Session 1 - A\nDid it.\nSession 2 will do B.\n\nSession 2 - B\nDid it.\n', [1, 5]],
    ['one line each', '2026-03-01: Did A\n[2026-03-02 10:00] Did B\n', [1, 2]],
    ['tickets', '## Patterns\n- Be brief\n## US-001 - A\nA\n## US-002 - B\nB\n', [3, 5]],
    ['titles above dates', '## Search\n\n**Date:** 2026-01-16\nA\n## Filter\nDate: 2026-01-16\nB\n', [1, 5]],
    ['a dated file', '# Log, 2026-01-01\n\n## March 2, 2026\nA\n## 3 March 2026\nB\n', [3, 5]],
    ['days of sessions', '## 2026-03-01\n### Session 1\nA\n### Session 2\nB\n## 2026-03-02\nC\n', [2, 4, 6]],
    ['styles that change', '## Session 1\nA\n\n=== Session 2 ===\nB\n\n## Session 3\nC\n', [1, 4, 7]],
    ['sections that name sessions', '## Session 1\nA\n### Session 2 plan\nB\n```\n## Session 9\n```\n', [1]],
  ] as const) {
    it(`start at ${form}`, () => {
      const starts = splitLog('log.txt', text, fieldFinder({})).map((entry) => entry.line);
      assert.deepEqual(starts, lines);
    });
  }

  it('have sections in plain text', () => {
    const text = 'DONE:\n  - a\nVERIFIED:\n  - b\n\nNEXT STEPS\n    - c\n\n=== Notes ===\nd\ne\n---\n';
    const leaves = readBlocks(text, 'log.txt', 1).filter((block) => /^[a-d]/.test(block.text));
    const above = leaves.map((block) => block.parents.at(-1)?.text);
    assert.deepEqual(above, ['DONE:', 'VERIFIED:', 'NEXT STEPS', 'Notes']);
  });
});

describe('the newest entry', () => {
  it('is not blamed for its hash in a clone where the entries before have lost theirs', async () => {
    const cites = (name: string, hash: string) => `${story(name)}Commit: ${hash}\n\n`;
    for (const [first, status] of [
      [story('a'), 'fail'],
      [cites('a', '1a2b3c4'), 'warn'],
    ]) {
      const origin = makeRepository({ ...sources, 'JOURNAL.md': first });
      save(origin, { 'JOURNAL.md': first + cites('b', '9be41c7') });
      const root = makeFolder();
      git(root, 'clone', '-q', origin, '.');
      assertCheck(await check(root), 'commits', status);
    }
  });

  it('is the one that git saw last, wherever it stands and whatever its date', async () => {
    const root = makeRepository({ ...sources, 'JOURNAL.md': story('a') });
    const first = save(root, { 'b.js': '1', 'JOURNAL.md': story('b') + story('a') });
    const log = story('b') + story('c', 'c.js', '2025-03-05') + story('a');
    const second = save(root, { 'c.js': '1', 'JOURNAL.md': log });
    save(root, { 'JOURNAL.md': log.replace('story a', 'Retitled').replace('spec of b', 'plan') });
    const { entry, added, lastChanged, base, mayRestate } = await evidenceOf(root);
    assert.deepEqual([entry.line, added?.hash, lastChanged?.hash, base?.hash], [5, second, second, first]);
    assert.ok(mayRestate);
    assert.equal((await evidenceOf(root, 'story b')).added?.hash, first);
  });

  it('is found among files too, and keeps its place when they move', async () => {
    const root = makeRepository({ ...sources, 'journal/2026-03-09-a.md': story('a') });
    const added = save(root, { 'b.js': '1', 'journal/2026-03-05-b.md': story('b') });
    fs.mkdirSync(`${root}/journal/old`);
    git(root, 'mv', 'journal/2026-03-09-a.md', 'journal/2026-03-05-b.md', 'journal/old');
    for (const step of [() => {}, () => commit(root)]) {
      step();
      const evidence = await evidenceOf(root);
      assert.deepEqual([evidence.entry.path, evidence.added?.hash], ['journal/old/2026-03-05-b.md', added]);
    }
  });

  it('is held against the entry before, in a log that was started anew or a volume before', async () => {
    for (const [before, after] of [
      ['claude-progress.txt', 'claude-progress.txt'],
      ['.trellis/workspace/ann/journal-1.md', '.trellis/workspace/ann/journal-2.md'],
    ]) {
      const root = makeRepository({ ...sources, [before]: story('a') });
      save(root, { 'c.js': '1', [after]: story('b') });
      assertCheck(await check(root), 'files', 'fail', /says it changed b.js/);
    }
  });

  it("reaches past a teammate's entry, and past the other journal", async () => {
    const root = makeRepository({ ...sources, 'JOURNAL.md': story('a') });
    save(root, { 'b.js': '1', 'DEVLOG.md': story('b') });
    writeFiles(root, { 'JOURNAL.md': story('a') + story('c') });
    git(root, 'commit', '-qam', 'Log', '--author', 'Sam <sam@example.com>');
    save(root, { 'JOURNAL.md': story('a') + story('c') + story('b') });
    assertCheck(await check(root), 'files', 'pass');
  });

  it('may own work that the entry before came with, unless that entry tells of it', async () => {
    const root = makeRepository({ ...sources, 'JOURNAL.md': story('c') });
    const hash = save(root, { 'a.js': '1', 'b.js': '1', 'JOURNAL.md': story('c') + story('a') });
    save(root, { 'JOURNAL.md': story('c') + story('a') + story('b') });
    const { project, mayOwn } = await evidenceOf(root);
    const ownsChangeOf = async (file: string) => mayOwn((await readLog(project.repository, [hash], [file]))[0]);
    assert.deepEqual([await ownsChangeOf('a.js'), await ownsChangeOf('b.js')], [false, true]);
  });

  it('is what was appended to a log without dates, and not the lines like it above', async () => {
    const section = (name: string) => `## Task ${name}\n\nFiles changed:\n- ${name}.js\n\n---\n`;
    const root = makeRepository({ ...sources, 'progress.txt': section('a') });
    save(root, { 'c.js': '1', 'progress.txt': section('a') + section('b') });
    const report = await check(root);
    assert.equal(report.entry?.line, 7);
    assertCheck(report, 'files', 'fail', /says it changed b.js[^:]*$/);
  });

  it('keeps its own commits through a merge', async () => {
    const root = makeRepository({ ...sources, 'JOURNAL.md': story('c') });
    git(root, 'checkout', '-qb', 'side');
    const side = save(root, { 'a.js': '1', 'JOURNAL.md': story('a') + story('c') });
    git(root, 'checkout', '-q', '-');
    const main = save(root, { 'b.js': '1', 'JOURNAL.md': story('b') + story('c') });
    git(root, 'merge', '-q', '--no-commit', '-X', 'ours', 'side');
    save(root, { 'JOURNAL.md': story('a') + story('b') + story('c') });
    for (const [id, own, other] of [
      ['story a', side, main],
      ['story b', main, side],
    ]) {
      const evidence = await evidenceOf(root, id);
      assert.equal(evidence.added?.hash, own);
      assert.equal((await evidence.ofOtherEntries()).has(other), evidence.isNewest);
      assertCheck(await check(root, { sessionId: id }), 'files', 'pass');
    }
  });

  it("is the last session of a day's file", async () => {
    const session = (number: number, file: string) => `## Session ${number}\n- Changed \`${file}\`\n`;
    const root = makeRepository({ ...sources, 'journal/2026-03-05.md': session(1, 'a.js') });
    save(root, { 'c.js': '1', 'journal/2026-03-05.md': session(1, 'a.js') + session(2, 'b.js') });
    assertCheck(await check(root), 'files', 'fail', /^\S+:4: says it changed b.js[^:]*$/);
  });

  it('may be in a journal that git ignores', async () => {
    const root = makeRepository({ '.gitignore': 'claude-progress.txt\n', 'DEVLOG.md': story('a') });
    writeFiles(root, { 'claude-progress.txt': story('a') + story('b') });
    const { entry } = await check(root);
    assert.deepEqual([entry?.path, entry?.line], ['claude-progress.txt', 5]);
  });

  it('does not answer for a standing section below it', async () => {
    const standing = '## Milestones\n- Changed `c.js`\n';
    const root = makeRepository({ ...sources, 'DEVLOG.md': story('a') + standing });
    save(root, { 'b.js': '1', 'DEVLOG.md': story('a') + story('b') + standing });
    assertCheck(await check(root), 'files', 'pass', /^1 /);
  });

  it('is what last changed in a document that is kept up to date', async () => {
    const bank = (done: string, left: string) =>
      `# Progress\n\n## Recent Changes\n- Created \`gone.js\`\n${done}\n## Next Steps\n- Search\n${left}`;
    const root = makeRepository({ ...sources, 'memory-bank/progress.md': bank('', '') });
    save(root, { 'memory-bank/progress.md': bank('- Created `ghost.js`\n', '- Added `later.js`\n') });
    const report = await check(root);
    assert.equal(report.entry?.line, 5);
    assertCheck(report, 'files', 'fail', /^\S+:5: says it created ghost.js[^:]*$/);
    assert.ok((await evidenceOf(root)).mayRestate);
  });
});
