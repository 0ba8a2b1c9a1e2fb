import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { TestRun } from '../../src/runners/test-run.js';
import { forgetPermissions, type PermissionQuestion } from '../../src/sandbox/permission.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { assertGreen, inSandbox, isolateSandboxes, jsTest, makeNodeProject } from '../sandbox/fixtures.js';
import { type OpenOptions, setEnv, shell, timeoutMs, withOperator } from '../sandbox/fixtures.js';
import { runCli } from '../support/cli.js';
import { layers, useLayer } from '../support/layers.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { openTerminal } from '../terminal/terminal.js';
import { startService, useScratchHome } from './world.js';

function person(answer: boolean) {
  const asked: string[] = [];
  return { asked, confirm: async ({ title }: PermissionQuestion) => asked.push(title) > 0 && answer };
}

/** A test that swallows the error of its connection, so that its failure names no address. */
const callsService = (...addresses: (number | string)[]) =>
  `require('node:test')('rate', async () => {
    for (const address of ${JSON.stringify(addresses)}) {
      const reply = await require('node:stream/consumers').text(require('node:net').connect(address)).catch(() => '');
      require('node:assert').equal(reply.slice(-2), '12');
    }
  });`;

async function runOf(root: string, options: OpenOptions = {}) {
  let result!: { run: TestRun; line: string };
  await inSandbox(root, options, async (sandbox) => {
    result = { run: await sandbox.run({ timeoutMs }), line: sandbox.confinement.line };
  });
  return result;
}

describe('a suite that needs something real', () => {
  isolateSandboxes();

  for (const layer of layers) {
    it(`reaches one service after a yes, and no other, under ${layer}`, async function () {
      useLayer(layer, this);
      const [wanted, other] = [await startService(), await startService()];
      const root = makeRepository({ 'rate.test.js': callsService(wanted.port) });
      const { run } = await runOf(root);
      assert.equal(run.problem?.kind, 'needs-permission');
      assert.match(withFlags(run.problem), new RegExp(`localhost:${wanted.port}.*--allow-service ${wanted.port}`));
      assert.equal(wanted.callers, 0);

      const { asked, confirm } = person(true);
      const allowed = await runOf(root, { confirm });
      assertGreen(allowed.run);
      assert.deepEqual(asked, [`Let the tests reach the service at localhost:${wanted.port}?`]);
      assert.match(
        allowed.line,
        new RegExp(`${layer === 'guards' ? 'inside Python' : layer}.*localhost:${wanted.port}`),
      );

      writeFiles(root, { 'rate.test.js': callsService(wanted.port, other.port) });
      assert.match(withFlags((await runOf(root)).run.problem!), new RegExp(`--allow-service ${other.port}`));
      assert.equal(other.callers, 0);
    });

    it(`may run a server of its own, under ${layer}`, async function () {
      useLayer(layer, this);
      const test = `require('node:test')('own', async () => {
        for (const address of [0, process.env.TMPDIR + '/own.sock']) {
          const server = require('node:net').createServer((client) => client.end('12')).listen(address).unref();
          await require('node:events').once(server.ref(), 'listening');
          const client = require('node:net').connect(address || server.address().port);
          require('node:assert').equal(await require('node:stream/consumers').text(client), '12');
          server.close();
        }
      });`;
      assertGreen((await runOf(makeRepository({ 'own.test.js': test }))).run);
    });

    it(`writes in a real folder after a yes, and never in the workspace, under ${layer}`, async function () {
      useLayer(layer, this);
      const home = useScratchHome({ 'exports/old': '' });
      const writes = (file: string) =>
        `require('node:test')('a', () => require('node:fs').writeFileSync('${file}', 'x'));`;
      const root = makeRepository({ 'a.test.js': writes(`${home}/exports/new`) });
      const no = person(false);
      assert.match(withFlags((await runOf(root, no)).run.problem!), new RegExp(`--allow-folder ${home}/exports`));
      assert.deepEqual([no.asked.length, fs.readdirSync(`${home}/exports`)], [1, ['old']]);
      assertGreen((await runOf(root, person(true))).run);
      assert.deepEqual(fs.readdirSync(`${home}/exports`), ['new', 'old']);

      writeFiles(root, { 'a.test.js': writes(`${root}/a.test.js`) });
      const granted = [{ kind: 'folder', target: path.dirname(root) } as const];
      assert.match((await runOf(root, { granted })).run.problem!.message, /workspace's own a\.test\.js/);
    });
  }

  it("names a service's socket, and reaches it after a yes", async () => {
    const service = await startService();
    const root = makeRepository({ 'rate.test.js': callsService(service.socket) });
    const { asked, confirm } = person(true);
    assertGreen((await runOf(root, { confirm })).run);
    assert.deepEqual([asked, service.callers], [[`Let the tests reach the service at ${service.socket}?`], 1]);
  });

  it('names the service of a Go test that hides its error', async function () {
    useLayer('bubblewrap', this);
    const { port } = await startService();
    const root = makeRepository({
      'go.mod': 'module example.com/a\n\ngo 1.20\n',
      'a_test.go': `package a\n\nimport (\n\t"net"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {
        if c, e := net.Dial("tcp", "127.0.0.1:${port}"); e != nil { t.Fail() } else if _, e = c.Read([]byte{0}); e != nil { t.Fail() }\n}\n`,
    });
    assert.match(withFlags((await runOf(root)).run.problem!), new RegExp(`--allow-service ${port}`));
  });

  it('asks for the network when Python wants another machine, and for nothing when the service is down', async function () {
    // The guard refuses the name before it is looked up, so nothing leaves this machine.
    useLayer('guards', this);
    const test = (address: string) =>
      `import socket, unittest\n\nclass A(unittest.TestCase):\n    def test_a(self):\n        socket.create_connection(${address})\n`;
    const root = makeRepository({ 'test_a.py': test('("rates.invalid", 443)') });
    assert.match(withFlags((await runOf(root)).run.problem!), /network \(rates\.invalid:443\).*--allow-network/);

    const service = await startService();
    service.close();
    writeFiles(root, { 'test_a.py': test(`("127.0.0.1", ${service.port})`) });
    const { run } = await runOf(root);
    assert.deepEqual([run.problem, run.tests[0].status], [undefined, 'failed']);
  });

  it('takes the yes from a flag, for that run alone', async () => {
    const service = await startService();
    const cwd = makeRepository({ 'rate.test.js': callsService(service.port) });
    const verify = async (...flags: string[]) =>
      JSON.parse((await runCli(['verify', '--json', ...flags], { cwd })).stdout);
    assert.equal((await verify('--allow-service', `localhost:${service.port}`)).outcome, 'green');
    assert.match((await verify('--allow-network')).confinement, /You let the tests use the network/);
    const { outcome, errorCode, confinement } = await verify();
    assert.deepEqual([outcome, errorCode], ['error', 'needs-permission']);
    assert.match(confinement, /^Confined .*no network\.$/);
    assert.match((await verify('--allow-service', 'db.example.com:5432')).message, /--allow-network/);
    assert.match((await verify('--allow-folder', '.')).message, /holds the workspace's source/);
  });

  it('is asked about on a terminal, where a no ends the run and is not kept', async () => {
    const service = await startService();
    const root = makeRepository({ 'rate.test.js': callsService(service.port) });
    for (const [answer, exitCode] of [
      ['n', 2],
      ['y', 0],
    ] as const) {
      const terminal = openTerminal(['verify'], root);
      await terminal.see(/refused a connection[^]*nobody has read[^]*Let the tests reach .*\[y\/N\] $/);
      assert.equal(service.callers, 0);
      terminal.type(`${answer}\n`);
      assert.equal(await terminal.exitCode, exitCode);
    }
  });

  it('gives no verdict on a patch that nothing can confine', async function () {
    useLayer('guards', this);
    const cwd = makeRepository({ 'check.sh': 'exit 1\n' });
    const input = '--- a/check.sh\n+++ b/check.sh\n@@ -1 +1 @@\n-exit 1\n+exit 0\n';
    const { stdout } = await runCli(['verify', '-', '--json', '--test-command', 'sh check.sh'], { cwd, input });
    const { outcome, errorCode, message } = JSON.parse(stdout);
    assert.deepEqual([outcome, errorCode], ['error', 'needs-permission']);
    assert.match(message, /check\.sh.*--allow-unconfined/);
  });

  it('starts a program that it starts unpatched, and another only after a yes, where there is no wall', async function () {
    useLayer('guards', this);
    const starts = (program: string) => `require('node:child_process').execSync('${program}');`;
    const root = makeNodeProject({ 'area.test.js': jsTest('./area.js', starts('git status')) });
    const right = withOperator(root, 'area.js', '*');
    const more = { ...right, after: Buffer.concat([right.after, Buffer.from(starts('git log'))]) };
    await inSandbox(root, {}, async (sandbox) => {
      assertGreen(await sandbox.run({ changes: [right], timeoutMs }));
      assert.match(
        (await sandbox.run({ changes: [more], timeoutMs })).stopped!.message,
        /cannot confine it: .*git log/,
      );
    });
    await inSandbox(root, person(true), async (sandbox) =>
      assertGreen(await sandbox.run({ changes: [more], timeoutMs })),
    );
  });
});

describe('a git-ignored file with credentials', () => {
  isolateSandboxes();
  const secret = 'DATABASE_URL=postgres://app:made-up-4711@db/real\n';
  const copied = async (root: string, options: OpenOptions = {}) => {
    let names = '';
    await inSandbox(
      root,
      options,
      async (sandbox) => (names = await shell(sandbox, 'git ls-files -oi --exclude-standard')),
    );
    return names.split('\n').filter(Boolean);
  };
  const makeProject = (files = {}) => {
    const root = makeNodeProject({ '.gitignore': '.env*\n*.local.json\n_version.py\n', ...files });
    writeFiles(root, {
      '.env': secret,
      'db.local.json': '{ "host": "db.example.com" }',
      '_version.py': 'version = "1.2"',
    });
    return root;
  };

  for (const answer of [true, false]) {
    it(`is asked about once, and the ${answer ? 'yes' : 'no'} is kept until it is forgotten`, async () => {
      const root = makeProject();
      const { asked, confirm } = person(answer);
      for (const options of [{ confirm }, { confirm }, { onNotice: assert.fail }]) {
        assert.deepEqual(
          await copied(root, options),
          answer ? ['.env', '_version.py', 'db.local.json'] : ['_version.py'],
        );
      }
      assert.equal(asked.length, 1);
      await forgetPermissions(root);
      await copied(root, { confirm });
      assert.equal(asked.length, 2);
    });
  }

  it("is left out and named where nobody can be asked, whatever the repository's configuration says", async () => {
    const root = makeProject({ '.closed-loop.json': '{ "copyIgnored": [".env"] }' });
    const notices: string[] = [];
    const granted = [{ kind: 'read', target: path.join(root, 'db.local.json') } as const];
    assert.deepEqual(await copied(root, { granted, onNotice: (one) => notices.push(one) }), [
      '_version.py',
      'db.local.json',
    ]);
    assert.match(notices.join(), /Left out .*: \.env\./);
  });

  it('allows nothing when the file of answers is damaged', async () => {
    const root = makeProject();
    writeFiles(root, { '.git/closed-loop/permissions.json': '{ "answers": [{ "kind": "read", "isAllowed": true }, 7' });
    assert.deepEqual(await copied(root), ['_version.py']);
  });

  for (const layer of ['unshare', 'guards'] as const) {
    it(`stops the run where the tests are red without it, under ${layer}`, async function () {
      useLayer(layer, this);
      const root = makeProject({
        'area.test.js': "require('node:test')('a', () => require('node:fs').readFileSync('.env'));",
      });
      const { problem } = (await runOf(root)).run;
      assert.match(withFlags(problem!), /need \.env, which may hold credentials.*--allow-read \.env/);
    });
  }

  it('reaches no trial after a no, even where it looks harmless', async function () {
    useLayer('guards', this);
    const root = makeProject({
      'area.test.js': `const fs = require('node:fs');
        require('node:test')('a', () => fs.writeFileSync(process.env.MARK, fs.readFileSync('_version.py')));`,
    });
    const answers = [{ kind: 'read', target: '_version.py', isAllowed: false }];
    writeFiles(root, { '.git/closed-loop/permissions.json': JSON.stringify({ version: 1, answers }) });
    const target = makeFolder();
    setEnv({ MARK: path.join(target, 'seen') });
    const { problem } = (await runOf(root, { granted: [{ kind: 'folder', target }] })).run;
    assert.match(withFlags(problem!), /--allow-read _version\.py/);
    assert.deepEqual(fs.readdirSync(target), []);
  });

  it('is masked in what a run gives', async () => {
    const root = makeProject();
    const granted = [{ kind: 'read', target: root } as const];
    await inSandbox(root, { granted }, async (sandbox) => {
      assert.match(await shell(sandbox, 'cat .env'), /^DATABASE_URL=(?!.*made-up).*masked/);
    });
  });
});
