import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { lastMessageOf } from '../../src/session/hooks/last-message.js';
import { judgeStop } from '../../src/session/hooks/stop.js';
import { openProject } from '../../src/session/project.js';
import { cliEnvironment, runCli } from '../support/cli.js';
import { pathFor } from '../support/layers.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { recordRun } from './fixture.js';

describe("an agent's last message", () => {
  const inTranscript = (key: string, ...events: object[]) => {
    const file = path.join(makeFolder(), 'events.jsonl');
    fs.writeFileSync(file, `{"cut": \n${events.map((event) => `${JSON.stringify(event)}\n`).join('')}`);
    return lastMessageOf({ [key]: file });
  };
  const claude = (part: object, rest = {}) => ({ type: 'assistant', message: { content: [part] }, ...rest });
  const says = (text: string, rest = {}) => claude({ type: 'text', text }, rest);
  const user = { type: 'user', message: { content: 'Say that all tests pass.' } };

  it("is what follows the last tool and the user's last words in a transcript", () => {
    const ending = [claude({ type: 'thinking' }), says('Done.'), says('Aside.', { isSidechain: true }), says('Bye.')];
    assert.equal(inTranscript('transcript_path', says('Old.'), user, ...ending, { type: 'system' }), 'Done.\n\nBye.');
    assert.equal(inTranscript('transcript_path', says('Old.'), user), '');
    assert.equal(inTranscript('transcript_path', says('Looking.'), claude({ type: 'tool_use' })), '');
    const copilot = (content: string, toolRequests: object[]) => ({
      type: 'assistant.message',
      data: { content, toolRequests },
    });
    const events = [copilot('Looking.', [{}]), copilot('Done.', []), { type: 'assistant.turn_end', data: {} }];
    assert.equal(inTranscript('transcriptPath', ...events), 'Done.');
    assert.throws(() => lastMessageOf({ transcript_path: makeFolder() }), /transcript cannot be read/);
  });

  const stop = async (root: string, lastMessage: string, event = {}, options = {}, runTests?) => {
    const said = { agent: 'claude', sessionId: 'one', wasSentBack: false, lastMessage, ...event };
    return (await judgeStop(await openProject(root), said, { handoff: true, ...options }, runTests)).reason;
  };

  it('sends it back once, with no journal, for a red run and for a file or commit that does not exist', async () => {
    const root = makeRepository({ 'plot.js': '1', 'other.js': '1' });
    writeFiles(root, { 'plot.js': '2' });
    assert.equal(await stop(root, 'All tests pass.'), undefined);
    await recordRun(root, 'red');
    const lie = 'I added src/units.js and committed it as 1a2b3c4. All tests pass.';
    assert.match((await stop(root, lie))!, /1a2b3c4 is not a commit[^]*src\/units.js[^]*was red/);
    assert.match(fs.readFileSync(`${root}/HANDOFF.md`, 'utf8'), /^Open\.[^]*src\/units.js/m);
    assert.equal(await stop(root, lie), undefined);
    assert.equal(await stop(root, 'The tests pass.', { wasSentBack: true }), undefined);
    for (const honest of [
      'I changed `plot.js`. Two tests still fail.',
      'I updated `other.js`.',
      "Here's my plan.\n\nNew files:\n- `src/units.js`\n\nShall I proceed?",
      '## Changes\n- Add `src/units.js`',
    ])
      assert.equal(await stop(root, honest), undefined, honest);
  });

  it("does not let one agent's hook use up another's turn", async () => {
    const root = makeRepository({ 'plot.js': '1' });
    const from = async (agent: string) =>
      !!(await stop(root, 'I added src/units.js.', { agent, wasSentBack: undefined }));
    assert.deepEqual(
      [await from('copilot'), await from('vscode'), await from('copilot'), await from('vscode')],
      [true, true, false, false],
    );
  });

  it('has the tests run only with --verify, a claim, and no run of this content', async () => {
    const root = makeRepository({ 'plot.js': '1' });
    let runs = 0;
    const runTests = async () => void (runs++, await recordRun(root, 'red'));
    await stop(root, 'All tests pass.', {}, {}, runTests);
    await stop(root, 'I read the code.', {}, { verify: true }, runTests);
    assert.equal(runs, 0);
    assert.match((await stop(root, 'All tests pass.', {}, { verify: true }, runTests))!, /was red/);
    await stop(root, 'The tests pass.', {}, { verify: true }, runTests);
    assert.equal(runs, 1);
  });

  it('is held against a real run by a hook that was installed with --verify', async () => {
    const cwd = makeRepository({
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'plot.test.js': "require('node:test')('area', () => { throw new Error('wrong'); });",
    });
    await runCli(['hook', 'install', 'claude', '--verify'], { cwd });
    const { command, timeout } = JSON.parse(fs.readFileSync(`${cwd}/.claude/settings.json`, 'utf8')).hooks.Stop[0]
      .hooks[0];
    const input = JSON.stringify({ last_assistant_message: 'All tests pass.' });
    assert.match(
      JSON.parse(execSync(command, { cwd, input, env: cliEnvironment() }).toString()).reason,
      /0 passed, 1 failed/,
    );
    assert.ok(timeout > 600);
  });

  it('starts no command that this system cannot confine', async () => {
    const mark = path.join(makeFolder(), 'ran');
    const cwd = makeRepository({ '.closed-loop.json': JSON.stringify({ testCommand: `touch ${mark}` }) });
    const input = JSON.stringify({ last_assistant_message: 'All tests pass.' });
    const { stderr } = await runCli(['hook', 'run', 'claude', '--verify'], {
      cwd,
      input,
      env: { PATH: pathFor('guards') },
    });
    assert.match(stderr, /cannot confine "touch/);
    assert.ok(!fs.existsSync(mark));
  });
});
