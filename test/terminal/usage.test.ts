import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { seconds, text, wholeNumber } from '../../src/terminal/arguments.js';
import { runCli, startCli } from '../support/cli.js';
import { makeFolder } from '../support/repository.js';
import { startScriptedOllama } from '../support/scripted-ollama.js';
import { makeFeeProject } from './fee-project.js';

describe("a flag's value", () => {
  const parsers = [
    [wholeNumber, { 0: 0, 12: 12 }, ['', '-1', '1.5', '1e3', '0x10', '3 calls', '9999999999']],
    [seconds, { 0.5: 500, 300: 300_000 }, ['', '0', '-5', '5m', 'NaN', 'Infinity', '9999999']],
    [text, { 'npm test -- --bail': 'npm test -- --bail' }, ['', ' ', '--json']],
  ];
  for (const [parse, good, bad] of parsers) {
    it(`takes ${Object.keys(good).join(' and ')}, but none of ${JSON.stringify(bad)}`, () => {
      for (const [value, expected] of Object.entries(good)) assert.deepEqual(parse(value), expected);
      for (const value of bad) assert.throws(() => parse(value), { code: 'commander.invalidArgument' }, value);
    });
  }
});

describe('the command line', () => {
  const cwd = makeFolder();

  it('prints its version', async () => {
    const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
    const { exitCode, stdout } = await runCli(['--version'], { cwd });
    assert.deepEqual([exitCode, stdout], [0, `${version}\n`]);
  });

  it('names the proposers in the help of fix', async () => {
    assert.match((await runCli(['help', 'fix'], { cwd })).stdout, /which of\s+\S*rewrite/);
  });

  it('has every command and flag in its manual', async () => {
    const manual = fs.readFileSync('docs/command.md', 'utf8');
    for (const command of ['fix', 'diagnose', 'verify', 'check', 'hook', 'doctor']) {
      const isItsOwn = (part: string) => part.startsWith(`${command}\n`) || part.startsWith('Permissions\n');
      const section = manual.split(/^## /m).filter(isItsOwn).join();
      const { stdout } = await runCli([command, '--help'], { cwd });
      for (const flag of stdout.match(/(?<=^ {2})--[a-z-]+/gm)) assert.ok(section.includes(flag), `${command} ${flag}`);
    }
  });

  const mistakes = [
    [[], /Name one of the commands/],
    [['fxi'], /Did you mean fix\?/],
    [['fix', 'stray'], /Too many arguments.*closed-loop fix --help/],
    [['fix', '--max-calls', 'many'], /--max-calls.*'many'.*whole number/],
    [['fix', '--proposers', 'rules, rewirte'], /"rewirte" is no proposer.*rewrite/],
    [['fix', '--host', 'ftp://box'], /is not an address/],
  ];
  for (const [args, message] of mistakes) {
    it(`exits with 2 for "${args.join(' ')}"`, async () => {
      const { exitCode, stdout, stderr } = await runCli(args, { cwd });
      assert.deepEqual([exitCode, stdout], [2, '']);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /^\s+at /m);
    });
  }

  const shapes = {
    diagnose: ['diagnosis'],
    fix: ['diagnosis', 'patch', 'suspects', 'attempts', 'notes', 'model'],
    verify: ['tests'],
    check: ['closed', 'checks'],
  };
  for (const [command, fields] of Object.entries(shapes)) {
    it(`gives a usage error of ${command} as its JSON`, async () => {
      const { exitCode, stdout } = await runCli([command, '--wrong', '--json'], { cwd });
      const result = JSON.parse(stdout);
      assert.deepEqual([exitCode, result.version, result.outcome, result.errorCode], [2, 1, 'error', 'usage']);
      for (const field of fields) assert.ok(field in result, field);
    });
  }

  it('loads the model and the sandbox for fix, and neither for check', async () => {
    async function loadedBy(args, folder) {
      const trace = makeFolder();
      const { stdout } = await runCli([...args, '--json'], { cwd: folder, env: { NODE_V8_COVERAGE: trace } });
      const code = fs
        .readdirSync(trace)
        .flatMap((name) => JSON.parse(fs.readFileSync(path.join(trace, name), 'utf8')).result)
        .filter(({ url }) => url.startsWith('file:'))
        .map(({ url }) => fs.readFileSync(new URL(url), 'utf8'))
        .join('')
        // The bundler breaks long lines, in strings too.
        .replaceAll('\\\n', '');
      return [JSON.parse(stdout).closed, code.includes('num_ctx'), code.includes('Copying the workspace')];
    }
    assert.deepEqual(await loadedBy(['check'], makeFeeProject()), [true, false, false]);
    assert.deepEqual(await loadedBy(['fix'], cwd), [undefined, true, true]);
  });

  it('is quiet when its reader has left', async () => {
    const { child, done } = startCli(['--help'], { cwd });
    child.stdout.destroy();
    const { exitCode, stderr } = await done;
    assert.deepEqual([exitCode, stderr], [0, '']);
  });
});

describe('closed-loop doctor', () => {
  it('prints the next step of each failure, and exits with 1', async () => {
    const { exitCode, stdout } = await runCli(['doctor'], { cwd: makeFolder() });
    assert.equal(exitCode, 1);
    assert.match(stdout, /^fail {2}Ollama .*\n +Next: Start yours, such as with "ollama serve"/m);
    assert.match(stdout, /Not ready: git, Ollama\.\n$/);
  });

  it('gives JSON for the host and the model that it is told', async () => {
    const server = await startScriptedOllama({ models: ['a-coder:1', { name: 'b:1', size: 1e8 }] });
    const args = ['doctor', '--json', '--host', server.host, '--model', 'b:1'];
    const { exitCode, stdout } = await runCli(args, { cwd: makeFeeProject() }).finally(server.close);
    const { ready, checks } = JSON.parse(stdout);
    assert.deepEqual([exitCode, ready], [0, true]);
    assert.deepEqual(
      checks.map(({ name }) => name),
      ['git', 'Ollama', 'model', 'test command', 'sandbox'],
    );
    assert.match(checks[2].message, /^b:1 /);
  });
});
