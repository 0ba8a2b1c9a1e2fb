// Windows and macOS cannot be run here, so each test brings about on this system what theirs does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { watchForInterruption } from '../../src/editor/start/interruption.js';
import { namesOtherWalkthrough, schemeOfTab } from '../../src/editor/tab-titles.js';
import { commandOf } from '../../src/runners/execute/launch.js';
import { quotedProgram } from '../../src/runners/execute/problems.js';
import { findInterpreter } from '../../src/runners/python/interpreter.js';
import { isGreen } from '../../src/runners/test-run.js';
import { writeLauncher } from '../../src/worker/launcher.js';
import { installedPath } from '../../src/workspace/installation.js';
import { runProcess } from '../../src/workspace/process.js';
import { closeProjects, failed, openProject, runOnce } from '../runners/project.js';
import { makeFolder, writeFiles } from '../support/repository.js';

const unittest = (body) => ({
  'test_it.py': `import unittest\n\nclass It(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`,
});
const command = 'python3 -m unittest';

describe('what other systems do', () => {
  let environment;
  beforeEach(() => (environment = { ...process.env }));
  afterEach(async () => {
    mock.restoreAll();
    syncBuiltinESMExports();
    for (const name of ['TMPDIR', 'PYTHONIOENCODING']) {
      if (name in environment) process.env[name] = environment[name];
      else Reflect.deleteProperty(process.env, name);
    }
    await closeProjects();
  });

  describe('a locked file', () => {
    function lock() {
      for (const name of ['unlinkSync', 'rmSync']) {
        const real = fs[name];
        mock.method(fs, name, (target, ...rest) => {
          const holds = (file) =>
            path.basename(file) === 'held' ||
            (fs.existsSync(file) &&
              fs.lstatSync(file).isDirectory() &&
              fs.readdirSync(file).some((one) => holds(path.join(file, one))));
          if (holds(target)) throw Object.assign(new Error(`EBUSY: ${target}`), { code: 'EBUSY' });
          return real(target, ...rest);
        });
      }
    }

    it('stops neither the next run nor the clean-up, in the temp folder', async () => {
      process.env.TMPDIR = makeFolder();
      const { run, sandbox } = await openProject({ 'a.txt': '' }, { command: 'touch "$TMPDIR/held"' });
      lock();
      for (let turn = 0; turn < 2; turn++) assert.ok(isGreen(await run()));
      await sandbox.dispose();
      assert.match(fs.readdirSync(sandbox.folder).join(), /owner-/, 'it is left for a sweep');
    });

    it('is named, where it would spoil the next run', async () => {
      const { run } = await openProject({ 'a.txt': '' }, { command: 'touch held' });
      lock();
      await run();
      await assert.rejects(run(), { code: 'temp-unusable', message: /keeps a file .* open.*held/ });
    });
  });

  it('copies the files that OneDrive lists as links', async () => {
    const { readdirSync } = fs;
    mock.method(fs, 'readdirSync', (folder, options) => {
      const asLink = ({ name }) => ({
        name,
        isSymbolicLink: () => true,
        isFile: () => false,
        isDirectory: () => false,
      });
      const isSynced = options?.withFileTypes && folder.includes('node_modules') && !folder.includes('closed-loop-');
      return isSynced ? readdirSync(folder, options).map(asLink) : readdirSync(folder, options);
    });
    syncBuiltinESMExports();
    const install = (root) => writeFiles(root, { 'node_modules/rate/lib/two.txt': '2' });
    const run = await runOnce({ 'package.json': '{}' }, { install, command: 'cat node_modules/rate/lib/two.txt' });
    assert.deepEqual([run.exitCode, run.output], [0, '2']);
  });

  it("reads Python's output whatever the code page", async () => {
    const python = path.join(makeFolder(), 'José', 'python3');
    fs.mkdirSync(path.dirname(python));
    fs.symlinkSync(
      execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim(),
      python,
    );
    process.env.PYTHONIOENCODING = 'cp1252';
    assert.equal(await findInterpreter({ root: makeFolder(), files: [], python }, '.'), python);
    assert.match((await runOnce(unittest('print("Jos\\xe9")'), { command })).output, /José/);
  });

  describe("pyenv's batch files", () => {
    const python = () =>
      execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
    const starts = () => `exec "${python()}" "$@"`;

    /** The shims cannot be started by themselves. A stand-in for cmd.exe takes off the outer quotes, and runs them. */
    function interpreterAmong(shims) {
      const folder = makeFolder();
      const cmd = '#!/bin/sh\nfor last; do :; done\nline=${last#?}\neval "/bin/sh ${line%?}"\n';
      writeFiles(folder, { ...shims, cmd });
      fs.chmodSync(path.join(folder, 'cmd'), 0o755);
      const script = `
        const env = { PATH: process.argv[1], PATHEXT: '.exe;.bat', comspec: process.argv[1] + '/cmd' };
        Object.assign(process.env, env, { VIRTUAL_ENV: '', CONDA_PREFIX: '' });
        Object.defineProperty(process, 'platform', { value: 'win32' });
        const { findInterpreter } = await import('./src/runners/python/interpreter.ts');
        console.log(await findInterpreter({ root: process.argv[1], files: [] }, '.'));`;
      const words = ['--import=tsx', '--input-type=module', '-e', script, folder];
      return execFileSync(process.execPath, words, { cwd: installedPath(), encoding: 'utf8' }).trim();
    }

    it('lead to the interpreter', () => assert.equal(interpreterAmong({ 'python.bat': starts() }), python()));

    it('are passed over where no version is chosen', () => {
      assert.equal(interpreterAmong({ 'python.bat': 'echo pyenv local 3.7.4', 'py.bat': starts() }), python());
    });
  });

  it("keeps the hook's input from chcp, in the editor's launcher", () => {
    const { platform } = process;
    const place = { storage: makeFolder(), runtime: 'C:\\100%\\Code.exe' };
    let launcher;
    try {
      Object.defineProperty(process, 'platform', { value: 'win32' });
      launcher = writeLauncher(place);
    } finally {
      Object.defineProperty(process, 'platform', { value: platform });
    }
    assert.equal(path.basename(launcher), 'closed-loop.cmd');
    assert.match(fs.readFileSync(launcher, 'utf8'), /^chcp .*<nul\r\n[^]*"C:\\100%%\\Code.exe"[^]* %\*\r\n$/m);
  });

  it('knows its multi-file diff in an editor that lacks the proposed API for it', () => {
    const titles = new Map([['Closed Loop: tested patch', 'closed-loop']]);
    const label = 'Closed Loop: tested patch (2 Dateien)';
    const tabs = [
      { label: 'restored', input: { textDiffs: [{ modified: { scheme: 'closed-loop' } }] } },
      { label, input: undefined },
      { label, input: { uri: { scheme: 'file' } } },
      { label: 'Git: Changes (2 files)', input: undefined },
    ];
    assert.deepEqual(
      tabs.map((tab) => schemeOfTab(tab, titles)),
      ['closed-loop', 'closed-loop', 'file', undefined],
    );
  });

  it("tells another's walkthrough from its own, whatever the language", () => {
    const others = ['Walkthrough: Setup', 'Procédure pas à pas : Setup', '演练：Setup'];
    const kept = ['Welcome', 'Walkthrough: Closed Loop', 'Closed Loop：演练', 'Closed Loop: tested patch', 'Settings'];
    assert.deepEqual([...others, ...kept].filter(namesOtherWalkthrough), others);
  });

  it('leaves room for a socket in a long temp folder, and no link behind', async () => {
    process.env.TMPDIR = path.join(makeFolder(), 'long'.repeat(10));
    fs.mkdirSync(process.env.TMPDIR);
    const body = 'import multiprocessing, os; multiprocessing.Manager().shutdown(); print("in", os.environ["TMPDIR"])';
    const run = await runOnce(unittest(body), { command });
    assert.deepEqual([failed(run), isGreen(run)], [[], true]);
    const [, link] = /^in (\S+)/m.exec(run.output);
    assert.ok(fs.lstatSync(link).isSymbolicLink());
    await closeProjects();
    assert.equal(fs.lstatSync(link, { throwIfNoEntry: false }), undefined);
  });

  it("points pip's launchers at the sandbox's Python, and carries native programs over", () => {
    const [real, overlay] = [makeFolder(), makeFolder()];
    const launcher = (python) => `MZ\0#!\0${python}\nPK\x03\x04script`;
    writeFiles(real, {
      'tool.exe': launcher('#!C:\\venv\\Scripts\\python.exe'),
      'other.exe': 'MZ',
      'ruff.exe': 'MZ ruff',
      'python.exe': 'MZ',
    });
    const call = `import sys, make_overlay as m; m.add_windows_launchers(*sys.argv[1:], {"tool": "a:main", "other": "b:main"})`;
    execFileSync('python3', ['-B', '-c', call, overlay, real], { cwd: installedPath('runtime', 'sandbox') });
    assert.deepEqual(fs.readdirSync(overlay).sort(), ['other.cmd', 'ruff.exe', 'tool.exe']);
    assert.equal(
      fs.readFileSync(path.join(overlay, 'tool.exe'), 'utf8'),
      launcher(`#!"${path.join(overlay, 'python.exe')}"`),
    );
  });

  it('gives DYLD_ variables to a command although the shells around it lose them', async () => {
    const launch = { step: { wrappers: [], globs: [] }, env: { DYLD_LIBRARY_PATH: "/it's here" } };
    for (const how of [{ words: ['printenv', 'DYLD_LIBRARY_PATH'] }, { text: 'printenv DYLD_LIBRARY_PATH' }]) {
      const started = { command: commandOf({ ...launch, ...how }, false, 'darwin'), env: { PATH: process.env.PATH } };
      assert.equal((await runProcess({ ...started, cwd: makeFolder(), timeoutMs: 60_000 })).output, "/it's here\n");
    }
  });

  it("merges cargo's two streams on Windows too", () => {
    const launch = { step: { wrappers: [], globs: [] }, env: {}, words: ['cargo', 'test', '--', 'a::b'] };
    assert.equal(commandOf(launch, true, 'win32'), 'cargo test -- a::b 2>&1');
  });

  it('knows a missing command in any language of cmd.exe', () => {
    const plan = { steps: [{ words: ['jest'] }] };
    const outputs = [
      'Der Befehl "jest" ist entweder falsch geschrieben oder\r\nkonnte nicht gefunden werden.\r\n',
      "'jest' n'est pas reconnu en tant que commande interne\r\nou externe.\r\n",
      'Cannot find "config"\r\n',
      'Running "jest"\r\n1 failed\r\nDone\r\n',
    ];
    assert.deepEqual(
      outputs.map((output) => quotedProgram(output, plan)),
      ['jest', 'jest', undefined, undefined],
    );
  });

  it('knows Ctrl+C by the output, where the exit code does not tell', async () => {
    const ends = [
      '\x1b[31m!!!!!! KeyboardInterrupt !!!!!!\x1b[0m\r\n1 passed',
      '..^C',
      'E   assert KeyboardInterrupt\r\n1 failed',
    ];
    const watches = ends.map((end) =>
      watchForInterruption(
        (async function* () {
          yield* ['a\r\n', end];
        })(),
      ),
    );
    await setImmediate();
    assert.deepEqual(
      watches.map((wasInterrupted) => wasInterrupted()),
      [true, true, false],
    );
  });
});
