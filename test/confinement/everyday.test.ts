import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestRun } from '../../src/runners/test-run.js';
import { standInFor } from '../../src/sandbox/credentials.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { assertGreen, inSandbox, isolateSandboxes, makeNodeProject, type OpenOptions } from '../sandbox/fixtures.js';
import { setEnv, shell, timeoutMs } from '../sandbox/fixtures.js';
import { runCli } from '../support/cli.js';
import { useLayer } from '../support/layers.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { startService, useScratchHome } from './world.js';

const doing = (code: string, files = {}) =>
  makeRepository({
    'a.test.js': `const fs = require('node:fs'); require('node:test')('a', () => { ${code} });`,
    ...files,
  });

async function runOf(root: string, options: OpenOptions = {}) {
  let run!: TestRun;
  await inSandbox(root, options, async (sandbox) => (run = await sandbox.run({ timeoutMs })));
  return run;
}

describe('an ordinary project in confinement', () => {
  isolateSandboxes();

  for (const layer of ['bubblewrap', 'unshare'] as const) {
    it(`has devices that any user can open, and no files among them, under ${layer}`, async function () {
      useLayer(layer, this);
      await inSandbox(makeNodeProject(), {}, async (sandbox) => {
        const tries = 'test -k /dev && echo sticky; for f in null shm/a a; do (: > /dev/$f) && echo $f; done';
        assert.equal((await shell(sandbox, `(${tries}) 2>/dev/null; true`)).trim(), 'null\nshm/a');
      });
    });
  }

  it('reaches an allowed port from a temp folder whose path is too long for a socket', async function () {
    useLayer('bubblewrap', this);
    const { port } = await startService();
    const root = doing(`return fetch('http://127.0.0.1:${port}');`);
    const TMPDIR = path.join(makeFolder(), 'long'.repeat(25));
    fs.mkdirSync(TMPDIR);
    setEnv({ TMPDIR });
    assertGreen(await runOf(root, { granted: [{ kind: 'service', target: String(port) }] }));
  });

  it('may leave a file and a folder that it has locked', async function () {
    // Nothing is locked to root.
    if (!process.getuid?.()) this.skip();
    const root = doing("fs.mkdirSync('d', 0); fs.writeFileSync('f', '', { mode: 0 }); fs.writeFileSync('open', '');");
    await inSandbox(root, {}, async (sandbox) => {
      assertGreen(await sandbox.run({ timeoutMs }));
      assert.deepEqual([...sandbox.readWritten(() => true).keys()], ['open']);
    });
  });

  it('gets its Go modules on a machine that has no module cache yet', async function () {
    useLayer('bubblewrap', this);
    const [proxy, module] = [makeFolder(), 'example.com/unit'];
    const manifest = `module ${module}\n`;
    writeFiles(proxy, { [`${module}/@v/v1.0.0.mod`]: manifest, [`${module}/@v/v1.0.0.info`]: '{"Version":"v1.0.0"}' });
    const zip = ['archive', `--prefix=${module}@v1.0.0/`, '-o', `${proxy}/${module}/@v/v1.0.0.zip`, 'HEAD'];
    execFileSync('git', zip, { cwd: makeRepository({ 'go.mod': manifest, 'unit.go': 'package unit\n' }) });
    const root = makeRepository({
      'go.mod': `module example.com/a\n\ngo 1.20\n\nrequire ${module} v1.0.0\n`,
      'a_test.go': `package a\n\nimport (\n\t_ "${module}"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {}\n`,
    });
    const GOMODCACHE = path.join(useScratchHome(), 'modules');
    setEnv({ GOMODCACHE, GOPROXY: pathToFileURL(proxy).href, GOSUMDB: 'off', GOFLAGS: '-mod=mod -modcacherw' });
    assertGreen(await runOf(root));
  });

  it("is led to the user's Cargo folder before that exists", async () => {
    const home = useScratchHome();
    setEnv({ CARGO_HOME: undefined });
    await inSandbox(makeNodeProject({ 'Cargo.toml': '' }), { command: 'true' }, async (sandbox) => {
      assert.equal((await shell(sandbox, 'echo "$CARGO_HOME"')).trim(), path.join(home, '.cargo'));
    });
  });
});

describe('what a stop asks for', () => {
  isolateSandboxes();

  it("is the folder of Python's temp file, and not the one above", async function () {
    useLayer('guards', this);
    const folder = makeFolder();
    const root = makeRepository({
      'test_a.py': `import tempfile, unittest\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        tempfile.NamedTemporaryFile(dir="${folder}")\n`,
    });
    assert.ok(withFlags((await runOf(root)).problem!).endsWith(`--allow-folder ${folder}.`));
  });

  it('is never the whole home folder', async function () {
    useLayer('guards', this);
    const home = useScratchHome();
    const { problem } = await runOf(doing(`fs.writeFileSync('${home}/log', '');`), { confirm: () => assert.fail() });
    assert.match(withFlags(problem!), /write to \S+\/log, .*a folder that you make for them, pass --allow-folder/);
  });

  it('is the folder above an allowed one that the tests remove', async function () {
    useLayer('bubblewrap', this);
    const above = makeFolder();
    const target = path.join(above, 'out');
    fs.mkdirSync(target);
    const { problem } = await runOf(doing(`fs.rmdirSync('${target}');`), { granted: [{ kind: 'folder', target }] });
    assert.ok(withFlags(problem!).endsWith(`--allow-folder ${above}.`));
  });

  it('is an .env file whose value no failure names, where no trial may have its credentials', async function () {
    useLayer('guards', this);
    const test = "require('node:assert').ok(fs.existsSync('.env') && /LIMIT=3/.test(fs.readFileSync('.env')), 'low');";
    const root = doing(test, { '.gitignore': '.env\n' });
    writeFiles(root, { '.env': 'API_TOKEN=made-up-4711\nLIMIT=3\n' });
    assert.match(withFlags((await runOf(root)).problem!), /--allow-read \.env/);
    writeFiles(root, { '.env': 'API_TOKEN=made-up-4711\nLIMIT=4\n' });
    assert.equal((await runOf(root)).problem, undefined);
  });

  it('is learned from a stand-in with no credential or address', () => {
    const bytes = Buffer.from('API_TOKEN=made-up-4711\nDB=postgres://localhost/shop\nPORT=5432\nLIMIT=3\n');
    assert.equal(standInFor('.env', bytes), 'API_TOKEN=left-out\nDB=left-out\nPORT=left-out\nLIMIT=3\n');
    assert.doesNotMatch(standInFor('local_settings.py', bytes), /4711|shop/);
  });

  it('is told with its flag, and masked, for a patch that starts a program', async function () {
    useLayer('guards', this);
    setEnv({ API_TOKEN: 'made-up-4711' });
    const after = Buffer.from("require('node:child_process').execSync('echo ' + process.env.API_TOKEN);");
    const told: string[] = [];
    const confirm = async ({ detail }: { detail: string }) => told.push(detail) < 0;
    await inSandbox(doing(''), { confirm, onNotice: (notice) => told.push(notice) }, (sandbox) =>
      sandbox.run({ changes: [{ path: 'a.test.js', before: null, after }], timeoutMs }),
    );
    assert.match(told.join(), /echo \[masked API_TOKEN\]/);
    assert.doesNotMatch(told.join(), /4711/);
    await inSandbox(
      doing(''),
      { onNotice: (message, remedies) => told.push(withFlags({ message, remedies })) },
      (sandbox) => sandbox.run({ changes: [{ path: 'a.test.js', before: null, after }], timeoutMs }),
    );
    assert.match(told.at(-1)!, /masked API_TOKEN.*pass --allow-unconfined/);
  });
});

describe("a secret in a command and in a test's name", () => {
  isolateSandboxes();

  it('is masked in what fix and verify print', async () => {
    const test = "require('node:test')(process.env.API_TOKEN, () => require('node:assert').fail());";
    const cwd = makeRepository({ 'a.test.js': test });
    const command = ['--test-command', 'API_TOKEN=made-up-4711 node --test'];
    for (const args of [['verify'], ['fix', '--proposers', 'rules']]) {
      const { stdout, stderr } = await runCli([...args, ...command, '--json'], { cwd });
      assert.match(stdout + stderr, /a\.test\.js > \[masked API_TOKEN\]/);
      assert.doesNotMatch(stdout + stderr, /made-up-4711/);
    }
  });
});
