import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeVenv, pipInstall } from '../support/python.js';
import { hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { toolFolder } from '../support/toolchains.js';
import { assertGreen, assertVerdicts, inSandbox, isolateSandboxes, pyArea, setEnv } from './fixtures.js';
import { shell, timeoutMs, withOperator } from './fixtures.js';

// unittest starts several times faster than pytest, and imports in the same way.
const command = '.venv/bin/python -m unittest';
const testOf = (module: string) =>
  `import unittest\nfrom ${module} import area\n\nclass Area(unittest.TestCase):\n` +
  '    def test_area(self):\n        self.assertEqual(area(3, 4), 12)\n';
const manifest = (name: string, more = '') => `[project]\nname = "${name}"\nversion = "1"\n${more}\n`;

function makeProject(files: Record<string, string>, editable: string[] = []) {
  const root = makeRepository({ '.gitignore': '.venv/\nbuild/\n*.egg-info/\n_version.py\n', ...files });
  return { root, ...makeVenv(root, { editable }) };
}
const srcLayout = {
  'pyproject.toml': manifest('plot'),
  'src/plot/__init__.py': '',
  'src/plot/size.py': pyArea,
  'test_size.py': testOf('plot.size'),
};
const renamedLayout = {
  'pyproject.toml': manifest('plot', '[tool.setuptools]\npackages = ["plot"]\npackage-dir = { plot = "body" }'),
  'body/__init__.py': '',
  'body/size.py': pyArea,
  'test_size.py': testOf('plot.size'),
};

describe('the sandbox of a Python project', () => {
  isolateSandboxes();

  it('tests the copy under an editable install, with the detected pytest', async () => {
    const test = 'from plot.size import area\n\ndef test_area():\n    assert area(3, 4) == 12\n';
    await assertVerdicts(makeProject({ ...srcLayout, 'test_size.py': test }, ['src']).root, 'src/plot/size.py');
  });

  it('tests the copy under an editable finder, which may not load a deleted module', async () => {
    const { root } = makeProject(renamedLayout);
    pipInstall(root, '-e', '.');
    await assertVerdicts(root, 'body/size.py', { command });
    await inSandbox(root, { command }, async (sandbox) => {
      const changes = [{ path: 'body/size.py', before: Buffer.from(pyArea), after: null }];
      assert.match((await sandbox.run({ changes, timeoutMs })).output, /No module named 'plot.size'/);
    });
  });

  it('tests the copy when a script starts an environment from outside the workspace', async () => {
    const outside = makeFolder();
    const { python, sitePackages } = makeVenv(outside);
    const root = makeRepository({ ...srcLayout, 'check.sh': `${python} -m unittest\n` });
    writeFiles(sitePackages, { 'plot.pth': `${root}/src\n` });
    await assertVerdicts(root, 'src/plot/size.py', { command: 'sh check.sh' });
  });

  it('tests the copy when git ignores what the environment holds, not its folder', async () => {
    const { root } = makeProject({ ...srcLayout, '.gitignore': '.venv/*\n' }, ['src']);
    await assertVerdicts(root, 'src/plot/size.py', { command });
  });

  it('runs each folder of unittest files, and one test of either alone', async () => {
    const root = makeRepository({
      '.gitignore': '.venv/\n',
      'size.py': pyArea,
      'tests/unit/test_size.py': testOf('size'),
      'tests/integration/test_plot.py': testOf('size'),
    });
    execFileSync('python3', ['-m', 'venv', '--without-pip', path.join(root, '.venv')]);
    await inSandbox(root, {}, async (sandbox) => {
      const { tests } = await sandbox.run({ timeoutMs });
      assert.equal(tests.length, 2);
      const changes = [withOperator(root, 'size.py', '*')];
      for (const test of tests) assertGreen(await sandbox.run({ changes, only: [test], timeoutMs }));
    });
  });

  it('passes a named test, though another step of the command then has nothing to run', async () => {
    const { root } = makeProject({ 'size.py': pyArea, 'test_size.py': testOf('size') });
    await inSandbox(root, { command: 'python -m pytest -k slow && python -m pytest' }, async (sandbox) => {
      const only = (await sandbox.run({ timeoutMs })).tests;
      assertGreen(await sandbox.run({ changes: [withOperator(root, 'size.py', '*')], only, timeoutMs }));
    });
  });

  it('still collects the cycles of a named test, and shows its failure as in a whole run', async () => {
    const test = `import gc, weakref
def test_cycle():
    class Node: pass
    node = Node()
    node.next, watch = node, weakref.ref(node)
    del node
    gc.collect()
    assert (gc.isenabled(), watch()) == 'shown'
`;
    await inSandbox(makeProject({ 'test_cycle.py': test }).root, {}, async (sandbox) => {
      const only = (await sandbox.run({ timeoutMs })).tests;
      assert.match(only[0].failure ?? '', /assert \(True, None\) == 'shown'/);
      const untimed = (tests) => tests.map((one) => ({ ...one, durationMs: 0 }));
      assert.deepEqual(untimed((await sandbox.run({ only, timeoutMs })).tests), untimed(only));
    });
  });

  it('tests the copy under a command that activates the environment in the words of bash', async () => {
    const command = 'source .venv/bin/activate && [[ -n $VIRTUAL_ENV ]] && python -m unittest';
    await assertVerdicts(makeProject(srcLayout, ['src']).root, 'src/plot/size.py', { command });
  });

  it('tests the copy under a strict editable install', async () => {
    const { root } = makeProject(srcLayout);
    pipInstall(root, '-e', '.', '--config-settings', 'editable_mode=strict');
    await assertVerdicts(root, 'src/plot/size.py', { command });
  });

  it('tests the copy of a renamed package that was installed for good, and keeps what its build generated', async () => {
    const { root, sitePackages } = makeProject({ ...renamedLayout, 'body/__init__.py': 'import plot.built\n' });
    pipInstall(root, '.');
    writeFiles(sitePackages, { 'plot/built.py': '' });
    await assertVerdicts(root, 'body/size.py', { command });
  });

  it('tests the copy of a namespace package that two projects share', async () => {
    const files = {
      'one/geo/size/__init__.py': pyArea,
      'two/geo/plot/__init__.py': 'from geo.size import area\n',
      'test_size.py': testOf('geo.plot'),
    };
    await assertVerdicts(makeProject(files, ['one', 'two']).root, 'one/geo/size/__init__.py', { command });
  });

  it('reaches a console script, and a child that is isolated and has no environment', async () => {
    const child = `import os, subprocess, sys
def area(w, h):
    script = subprocess.check_output([os.path.join(os.path.dirname(sys.executable), "plot-area")], env={})
    isolated = subprocess.check_output([sys.executable, "-I", "-c", "from plot.size import area; print(area(3, 4))"], env={})
    assert script == isolated
    return int(script)\n`;
    const { root, python } = makeProject({ ...srcLayout, 'child.py': child, 'test_size.py': testOf('child') }, ['src']);
    const script = `#!${python}\nfrom plot.size import area\nprint(area(3, 4))\n`;
    fs.writeFileSync(path.join(root, '.venv/bin/plot-area'), script, { mode: 0o755 });
    await assertVerdicts(root, 'src/plot/size.py', { command });
  });

  it('tests the copy when the environment lies outside the workspace', async () => {
    const root = makeRepository(srcLayout);
    const elsewhere = makeFolder();
    const { python } = makeVenv(elsewhere, { editable: [path.relative(elsewhere, path.join(root, 'src'))] });
    const before = hashTree(elsewhere);
    await assertVerdicts(root, 'src/plot/size.py', { command: `${python} -m unittest` });
    assert.equal(hashTree(elsewhere), before);
  });

  it('takes a venv that git does not ignore for an environment, not for source', async () => {
    const { root } = makeProject({ ...srcLayout, '.gitignore': '' }, ['src']);
    await inSandbox(root, { command }, async (sandbox) => {
      assert.ok(!sandbox.files.some((file) => file.startsWith('.venv')));
      assertGreen(await sandbox.run({ changes: [withOperator(root, 'src/plot/size.py', '*')], timeoutMs }));
    });
  });

  it('has the generated version file, and follows a PYTHONPATH into the copy', async () => {
    const { root } = makeProject({ ...srcLayout, 'src/plot/__init__.py': 'from . import _version\n' });
    writeFiles(root, { 'src/plot/_version.py': '' });
    setEnv({ PYTHONPATH: path.join(root, 'src') });
    await assertVerdicts(root, 'src/plot/size.py', { command });
  });

  it('supplies an ignored package that only the workspace has', async () => {
    const files = { ...srcLayout, '.gitignore': '.venv/\nstubs/\n' };
    const { root } = makeProject({ ...files, 'src/plot/__init__.py': 'import plot.stubs\n' }, ['src']);
    writeFiles(root, { 'src/plot/stubs/__init__.py': '' });
    await assertVerdicts(root, 'src/plot/size.py', { command });
  });

  it('lets uv run and sync without touching the real environment', async () => {
    const { root } = makeProject(srcLayout, ['src']);
    setEnv({
      PATH: `${toolFolder('uv')}${path.delimiter}${process.env.PATH}`,
      UV_PROJECT_ENVIRONMENT: path.join(root, '.venv'),
      UV_OFFLINE: '1',
    });
    execFileSync('uv', ['lock', '--quiet'], { cwd: root });
    await assertVerdicts(root, 'src/plot/size.py', { command: 'uv run --active python -m unittest' });
    await inSandbox(root, { command }, async (sandbox) => {
      assert.equal(await shell(sandbox, 'uv sync -q && uv run python -c "import sys; print(sys.prefix)"'), '.venv\n');
    });
  });
});
