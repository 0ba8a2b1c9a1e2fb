import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { findCulprits } from '../../src/sandbox/lacks/culprits.js';
import { withFlags } from '../../src/terminal/remedies.js';
import { assertGreen, assertRed, inSandbox, isolateSandboxes, jsTest, makeNodeProject } from '../sandbox/fixtures.js';
import { openSandbox, setEnv, shell, timeoutMs, withOperator } from '../sandbox/fixtures.js';
import { useLayer } from '../support/layers.js';
import { git, hashTree, makeFolder, writeFiles } from '../support/repository.js';
import { startService, useScratchHome } from './world.js';

/** A project whose test does `first`, and then fails on the true fault. */
const needing = (first: string, files = {}) =>
  makeNodeProject({ '.gitignore': 'data/\nlogs/\n', 'area.test.js': jsTest('./area.js', first), ...files });

/** The test must fall on the true fault, and pass once that is mended. Gives the notices. */
async function assertTrueVerdicts(root: string, options = {}) {
  const notices: string[] = [];
  await inSandbox(root, { ...options, onNotice: (notice) => notices.push(notice) }, async (sandbox) => {
    assertRed(await sandbox.run({ timeoutMs }), 7);
    assertGreen(await sandbox.run({ changes: [withOperator(root, 'area.js', '*')], timeoutMs }));
  });
  return notices.join('\n');
}

describe('tests that are red only in the copy', () => {
  isolateSandboxes();

  for (const layer of ['bubblewrap', 'guards'] as const) {
    it(`get the ignored folder that their error does not name, and no other, under ${layer}`, async function () {
      useLayer(layer, this);
      const root = needing("assert.ok(fs.existsSync('data/manifest'), 'no entry');");
      writeFiles(root, { 'data/manifest': '', 'logs/old': '' });
      assert.match(await assertTrueVerdicts(root), /^The tests need data, /);
    });

    it(`get a copy of the ignored folder that a variable leads them to write in, under ${layer}`, async function () {
      useLayer(layer, this);
      const root = needing("fs.writeFileSync(process.env.DB_FILE, 'overwritten');");
      writeFiles(root, { 'data/app.db': 'real' });
      setEnv({ DB_FILE: path.join(root, 'data/app.db') });
      await assertTrueVerdicts(root);
    });

    it(`get a folder beside the repository, under ${layer}`, async function () {
      useLayer(layer, this);
      const above = makeFolder();
      writeFiles(above, { 'shared/units.js': '', 'apps/other/x': '' });
      fs.renameSync(needing("require('../../shared/units.js');"), path.join(above, 'apps/plot'));
      assert.match(await assertTrueVerdicts(path.join(above, 'apps/plot')), /need \S+\/shared, /);
    });
  }

  it('get a folder of /tmp that they read, and a /tmp of their own to write in', async () => {
    const [fixture, output] = [makeFolder('/tmp'), makeFolder('/tmp')];
    writeFiles(fixture, { table: '' });
    const root = needing(`fs.readFileSync('${fixture}/table'); fs.mkdirSync('${output}/new', { recursive: true });`);
    await assertTrueVerdicts(root);
    assert.deepEqual(fs.readdirSync(output), []);
  });

  it('get a part of the home folder only after a yes, and then a copy of it', async () => {
    const home = useScratchHome({ '.config/plot/unit': 'm', '.config/other/x': '' });
    const before = hashTree(home);
    const root = needing("fs.appendFileSync(process.env.HOME + '/.config/plot/unit', '2');");
    await inSandbox(root, {}, async (sandbox) => {
      const { problem } = await sandbox.run({ timeoutMs });
      assert.match(withFlags(problem!), new RegExp(`--allow-read ${home}/.config/plot\\.`));
    });
    await assertTrueVerdicts(root, { granted: [{ kind: 'read', target: `${home}/.config/plot` }] });
    assert.equal(hashTree(home), before);
  });

  it('get what they reach only once a patch has let them go on', async () => {
    const root = makeNodeProject({ '.gitignore': 'data/\n' });
    writeFiles(root, {
      'data/table': '',
      'area.test.js': jsTest('./area.js').replace(/\}\);\n$/, "fs.readFileSync('data/table'); });"),
    });
    await assertTrueVerdicts(root);
  });

  it('can rename a file from the temp folder into the project', async () => {
    const draft = "process.env.TMPDIR + '/draft'";
    assert.equal(
      await assertTrueVerdicts(needing(`fs.writeFileSync(${draft}, ''); fs.renameSync(${draft}, 'out');`)),
      '',
    );
  });

  it('get the folder for want of which they skip themselves, and tell of a service', async () => {
    const service = await startService();
    const root = makeNodeProject({
      '.gitignore': 'data/\n',
      'area.test.js': `const test = require('node:test');
        test('plain', () => {});
        test('data', { skip: !require('node:fs').existsSync('data/table') }, () => require('node:assert').fail());
        test('rate', (t) => require('node:stream/consumers').text(require('node:net').connect(${service.port})).catch(() => t.skip()));`,
    });
    writeFiles(root, { 'data/table': '' });
    const notices: string[] = [];
    await inSandbox(
      root,
      { onNotice: (message, remedies) => notices.push(withFlags({ message, remedies })) },
      async (sandbox) => {
        const { tests, problem } = await sandbox.run({ timeoutMs });
        assert.deepEqual([problem, ...tests.map(({ status }) => status)], [undefined, 'passed', 'failed', 'skipped']);
      },
    );
    assert.match(notices.join(), new RegExp(`need data.*skipped.*--allow-service ${service.port}`));
  });

  it('have the files whose names are not UTF-8', async function () {
    if (process.platform !== 'linux') this.skip();
    const root = makeNodeProject();
    const name = Buffer.concat([Buffer.from(`${root}/caf`), Buffer.from([0xe9])]);
    fs.writeFileSync(name, 'latin');
    git(root, 'add', '-A');
    const sandbox = await openSandbox(root);
    for (let run = 0; run < 2; run++) assert.equal(await shell(sandbox, 'cat caf*'), 'latin');
    await sandbox.dispose();
  });
});

describe('tests that are red in the workspace too', () => {
  isolateSandboxes();

  it('are given nothing for a path that the workspace lacks, or for a failure that changes by itself', async () => {
    for (const first of ["fs.readFileSync('data/absent');", 'assert.equal(Math.random(), 2);']) {
      const root = needing(first);
      writeFiles(root, { 'data/other': '' });
      await inSandbox(root, { onNotice: assert.fail }, async (sandbox) => {
        const { problem, tests } = await sandbox.run({ timeoutMs });
        assert.deepEqual([problem, tests[0].status], [undefined, 'failed']);
      });
    }
  });

  it("need no yes for a cache of their own that the user's home has too", async () => {
    useScratchHome({ '.plot-cache/old': '' });
    const cache = "const cache = process.env.HOME + '/.plot-cache'; fs.mkdirSync(cache, { recursive: true });";
    assert.equal(await assertTrueVerdicts(needing(`${cache} fs.writeFileSync(cache + '/new', '');`)), '');
  });

  it("are run twice for a mistyped script, though npm's logs lie in the user's home", async () => {
    useScratchHome({ '.npm/_cacache/index': '', '.npm/_logs/old.log': '' });
    await inSandbox(
      makeNodeProject(),
      { command: 'echo >> "$TMPDIR/../marks/runs"; npm run unit' },
      async (sandbox) => {
        const { problem } = await sandbox.run({ timeoutMs });
        assert.equal(problem?.kind, 'command-not-found');
        assert.equal(fs.readFileSync(path.join(sandbox.marks, 'runs'), 'utf8'), '\n\n');
      },
    );
  });
});

describe('narrowing down what matters', () => {
  it('finds exactly the items that are all needed', () =>
    fc.assert(
      fc.asyncProperty(fc.uniqueArray(fc.nat(199), { minLength: 1, maxLength: 3 }), async (needed) => {
        const items = Array.from({ length: 200 }, (_, index) => index);
        const found = await findCulprits(items, async (some) => needed.every((item) => some.includes(item)));
        assert.deepEqual(found.toSorted(), needed.toSorted());
      }),
      { seed: 13 },
    ));
});
