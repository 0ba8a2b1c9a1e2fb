import assert from 'node:assert/strict';
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { installHook, removeHook } from '../../src/session/hooks/install.js';
import { judgeStop } from '../../src/session/hooks/stop.js';
import { openProject } from '../../src/session/project.js';
import { cliPath, runCli } from '../support/cli.js';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { entry, entryPath, makeProject } from './fixture.js';

const read = (root: string, file: string) => fs.readFileSync(path.join(root, file), 'utf8');
const install = async (root: string, agent, options = {}) =>
  installHook(await openProject(root), agent, ['closed-loop'], { handoff: true, ...options });
const remove = async (root: string, agent) => removeHook((await openProject(root)).repository, agent);

describe('installing a stop hook', () => {
  for (const [agent, file, text] of [
    [
      'claude',
      '.claude/settings.json',
      '{\n  "model": "x",\n  "hooks": {\n    "Stop": [\n      {\n        "hooks": []\n      }\n    ]\n  }\n}\n',
    ],
    ['claude', '.claude/settings.json', '\ufeff{\r\n\t// mine\r\n\t"big": 12345678901234567890\r\n}'],
    ['vscode', '.github/hooks/closed-loop-vscode.json', '{\n  "hooks": {\n    "Start": []\n  }\n}\n'],
    ['claude', '.claude/settings.json', '{}'],
    ['claude', '.claude/settings.json', '{ "hooks": { "Stop": [ ] } }\n'],
    ['copilot', '.github/hooks/closed-loop-copilot.json', ''],
    ['gptme', 'gptme.toml', 'model = "x"'],
    ['gptme', 'gptme.toml', '# mine\n[[hooks.scripts]]\nevent = "session.end"\ncommand = "other"\n'],
    ['gptme', 'gptme.toml', '[hooks]\nscripts = [{ event = "a", command = "b" }] # mine\n'],
  ] as const) {
    it(`for ${agent} is idempotent, and removing it restores ${JSON.stringify(text).slice(0, 30)}`, async () => {
      const root = makeRepository({ [file]: text });
      assert.match((await install(root, agent)).join(' '), /Installed.*HANDOFF.md/);
      const installed = read(root, file);
      await install(root, agent);
      assert.equal(read(root, file), installed);
      await install(root, agent, { handoff: false });
      assert.equal(read(root, file), installed.replaceAll(`run ${agent}`, `run ${agent} --no-handoff`));
      await remove(root, agent);
      assert.equal(read(root, file), text);
    });
  }

  it("adds to the user's bytes, and cuts only its own out of a file that has changed since", async () => {
    const file = '.claude/settings.json';
    const own = '{"hooks":[{"type":"command",   "command":"mine"}]}';
    for (const text of [
      `{"model":"x","hooks":{"Stop":[${own}]}}`,
      `{\n    "model": "x",\n    "hooks": {\n        "Stop": [\n            ${own} // mine\n        ]\n    }\n}\n`,
      `{\n\t"model":"x", "hooks": {\n\t\t"Start": [${own}],\n\t}\n}`,
    ]) {
      const root = makeRepository({ [file]: text });
      await install(root, 'claude');
      assert.ok(read(root, file).includes(own));
      writeFiles(root, { [file]: read(root, file).replace('"x"', '"y"') });
      await remove(root, 'claude');
      assert.equal(read(root, file), text.replace('"x"', '"y"'));
    }
  });

  it('removes a hook of whose install there is no record', async () => {
    const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'closed-loop hook run claude' }] }] };
    const root = makeRepository({ '.claude/settings.json': `${JSON.stringify({ hooks }, null, 2)}\n` });
    assert.match((await install(root, 'claude'))[0], /already/);
    await remove(root, 'claude');
    assert.equal(git(root, 'status', '--porcelain'), ' D .claude/settings.json\n');
  });

  it('writes the form that each host reads, and leaves no file behind', async () => {
    const root = makeProject();
    const command = (agent: string) => `closed-loop hook run ${agent}`;
    for (const [agent, file, expected] of [
      [
        'claude',
        '.claude/settings.json',
        { hooks: { Stop: [{ hooks: [{ type: 'command', command: command('claude') }] }] } },
      ],
      [
        'vscode',
        '.github/hooks/closed-loop-vscode.json',
        {
          hooks: {
            Stop: [
              {
                type: 'command',
                command: command('vscode'),
                windows: `& ${command('vscode')}`,
                powershell: `& ${command('vscode')}`,
              },
            ],
          },
        },
      ],
      [
        'copilot',
        '.github/hooks/closed-loop-copilot.json',
        {
          version: 1,
          hooks: { agentStop: [{ type: 'command', bash: command('copilot'), powershell: `& ${command('copilot')}` }] },
        },
      ],
    ] as const) {
      await install(root, agent);
      assert.deepEqual(JSON.parse(read(root, file)), expected);
      await remove(root, agent);
    }
    assert.equal(git(root, 'status', '--porcelain'), '');
  });

  it('names the least version of gptme that runs it', async () => {
    const { stdout } = await runCli(['hook', 'install', 'gptme'], { cwd: makeProject() });
    assert.match(stdout, /needs version 0\.33 or later of gptme/);
  });

  it('cuts only its own keys out of TOML, and keeps each comment and each key that the user added', async () => {
    const command = 'command = "closed-loop hook run gptme"';
    const ours = `[[hooks.scripts]]\nevent = "session.end"\n${command}\n`;
    const inline = `{ event = "session.end", ${command} }`;
    const example = `prompt = """\n${ours}"""\n`;
    const root = makeRepository({});
    for (const [before, after] of [
      [`a = 1 # one\n\n${ours}\n[b]\n`, 'a = 1 # one\n\n[b]\n'],
      [`a = 1\n\n${ours}`.replaceAll('\n', '\r\n'), 'a = 1\r\n'],
      [`# one\n[[ hooks.scripts ]] # two\n# three\n  ${command} # four\n`, '# one\n# two\n# three\n# four\n'],
      [`a = 1\n\n${ours}[hooks.scripts.env]\nb = 2\n\n${ours}`, 'a = 1\n'],
      [`hooks.scripts = [${inline}, { a = 1 }] # one\n`, 'hooks.scripts = [{ a = 1 }] # one\n'],
      [`[hooks]\nscripts = [{ a = 1 }, # one\n${inline}]\n`, '[hooks]\nscripts = [{ a = 1 }, # one\n]\n'],
      [example, example],
    ]) {
      writeFiles(root, { 'gptme.toml': before });
      await remove(root, 'gptme');
      assert.equal(read(root, 'gptme.toml'), after);
    }
    writeFiles(root, { 'gptme.toml': `${ours}timeout = 5 # mine\n` });
    await install(root, 'gptme', { handoff: false });
    assert.equal(read(root, 'gptme.toml'), `${ours.replace('gptme', 'gptme --no-handoff')}timeout = 5 # mine\n`);
  });

  it("gives a hook that runs the tests the time for it, and leaves a limit of the user's", async () => {
    const root = makeRepository({});
    await install(root, 'gptme', { verify: true });
    assert.match(read(root, 'gptme.toml'), /^timeout = 300\ncommand = .*--verify"$/m);
    const file = '.github/hooks/closed-loop-copilot.json';
    await install(root, 'copilot', { verify: true });
    writeFiles(root, { [file]: read(root, file).replace('"timeoutSec": 660', '"timeoutSec": 90') });
    await install(root, 'copilot', { verify: true });
    assert.equal(JSON.parse(read(root, file)).hooks.agentStop[0].timeoutSec, 90);
  });

  it('keeps the encoding of a file, and refuses by name one whose bytes it could not keep', async () => {
    const file = '.claude/settings.json';
    const root = makeRepository({ [file]: Buffer.from('\ufeff{"a": "é"}', 'utf16le').swap16() });
    const bytes = () => fs.readFileSync(path.join(root, file));
    await install(root, 'claude');
    assert.match(bytes().swap16().toString('utf16le'), /^\ufeff\{"a": "é", "hooks"/);
    writeFiles(root, { [file]: Buffer.from('{"a": "é"}', 'latin1') });
    await install(root, 'claude');
    assert.match(bytes().toString('latin1'), /^\{"a": "é", "hooks"/);
    const unmarked = Buffer.from('{"a": "é"}', 'utf16le');
    writeFiles(root, { [file]: unmarked });
    await assert.rejects(install(root, 'claude'), /settings\.json is neither UTF-8 .* Save it as UTF-8/);
    assert.deepEqual(bytes(), unmarked);
  });

  it('names the line of a broken configuration, and leaves it alone', async () => {
    const root = makeRepository({ '.claude/settings.json': '{\n"hooks": []}', 'gptme.toml': 'a = 1\nb = \n' });
    await assert.rejects(install(root, 'claude'), /settings.json:2: hooks must be an object/);
    await assert.rejects(install(root, 'gptme'), /gptme.toml:2: /);
    assert.equal(git(root, 'status', '--porcelain'), '');
  });
});

describe('a stop hook', () => {
  const stop = async (root: string, options = {}, input = { wasSentBack: false }) =>
    (await judgeStop(await openProject(root), input, { handoff: false, ...options })).reason;

  it('sends the agent back once for each failing version of an entry, and never for git_clean', async () => {
    const root = makeProject();
    writeFiles(root, { [entryPath]: entry(), 'src/label.py': 'dirty' });
    assert.equal(await stop(root), undefined);
    writeFiles(root, { [entryPath]: entry({ next: '' }) });
    assert.match((await stop(root))!, /open:\n- next_action: .*\nDo/);
    assert.equal(await stop(root), undefined);
    writeFiles(root, { [entryPath]: entry({ goal: '' }) });
    assert.equal(await stop(root, {}, { wasSentBack: true }), undefined);
    writeFiles(root, { [entryPath]: entry({ category: '' }) });
    commit(root);
    assert.match((await stop(root))!, /category/);
    writeFiles(root, { [entryPath]: entry({ learning: '' }) });
    assert.equal(await stop(root, {}, {}), undefined);
  });

  it('lets the agent stop over an entry that came before the hook, or with a clone', async () => {
    const root = makeRepository({ [entryPath]: entry({ next: '' }) });
    const clone = makeFolder();
    git(clone, 'clone', '-q', root, '.');
    await install(root, 'claude');
    assert.deepEqual([await stop(root), await stop(clone)], [undefined, undefined]);
  });

  it('sends an unattended agent back for anything open, once', async () => {
    const root = makeRepository({ a: '1' });
    writeFiles(root, { a: '2' });
    assert.match((await stop(root, { unattended: true }))!, /git_clean/);
    assert.equal(await stop(root, { unattended: true }), undefined);
  });

  it('runs as installed, in the folder that the host names, and writes the handoff note', async () => {
    const root = makeProject();
    assert.match((await runCli(['hook', 'install', 'vscode'], { cwd: root })).stdout, /HANDOFF.md[^]*--no-handoff/);
    writeFiles(root, { [entryPath]: entry({ next: '' }) });
    const { command } = JSON.parse(read(root, '.github/hooks/closed-loop-vscode.json')).hooks.Stop[0];
    const output = execSync(command, {
      cwd: makeFolder(),
      input: JSON.stringify({ cwd: root, stop_hook_active: false }),
    });
    const { decision, hookSpecificOutput } = JSON.parse(output.toString());
    assert.deepEqual([decision, hookSpecificOutput.decision], ['block', 'block']);
    assert.match(read(root, 'HANDOFF.md'), /next_action/);
  });

  it('ends with 0 on a fault, though its input never comes', async () => {
    const cwd = makeRepository({ '.closed-loop.json': '{' });
    for (const agent of ['claude', 'gptme']) {
      const [code] = await once(spawn(process.execPath, [cliPath, 'hook', 'run', agent], { cwd }), 'exit');
      assert.equal(code, 0);
    }
  });
});
