import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { wholeCopyLimit } from '../../src/runners/node/node-modules.js';
import { useLayer } from '../support/layers.js';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { toolFolder } from '../support/toolchains.js';
import { assertGreen, assertRed, assertVerdicts, inSandbox, isolateSandboxes, jsArea, jsTest } from './fixtures.js';
import { makeNodeProject, nodeProject, openSandbox, setEnv, shell, timeoutMs, withOperator } from './fixtures.js';

/** Makes `node_modules` too large to copy whole, so that its packages are linked. */
function enlarge(root: string, folder = 'node_modules/large') {
  writeFiles(root, { [`${folder}/blob`]: '' });
  fs.truncateSync(path.join(root, folder, 'blob'), wholeCopyLimit.bytes + 1);
}

function makeMonorepo(test: string, installed: Record<string, string> = {}) {
  const root = makeRepository({
    '.gitignore': 'node_modules/\n',
    'package.json': '{ "workspaces": ["size"], "scripts": { "test": "node --test" } }',
    'size/package.json': '{ "name": "@geo/size", "version": "1.0.0" }',
    'size/index.js': jsArea,
    'area.test.js': test,
  });
  writeFiles(path.join(root, 'node_modules'), installed);
  fs.mkdirSync(path.join(root, 'node_modules/@geo'), { recursive: true });
  fs.symlinkSync('../../size', path.join(root, 'node_modules/@geo/size'));
  return root;
}

const selfWriting = { 'node_modules/memo/index.js': "require('node:fs').writeFileSync(`${__dirname}/seen`, '');" };
const usesMemo = { 'area.test.js': jsTest('./area.js', "require('memo');") };

describe('the sandbox of a Node project', () => {
  isolateSandboxes();

  it('tells a right patch from a wrong one', () => assertVerdicts(makeNodeProject(), 'area.js'));

  it('leads a workspace link to the copy', async () => {
    const root = makeMonorepo(jsTest('@geo/size'));
    enlarge(root);
    await assertVerdicts(root, 'size/index.js');
  });

  it('leads a dependency that imports a workspace package to the copy, through another dependency', async () => {
    const test = `import assert from 'node:assert'; import test from 'node:test'; import { area } from 'outer';
      test('area', () => assert.equal(area(3, 4), 12));`;
    const root = makeMonorepo('', {
      'outer/package.json': '{ "type": "module", "main": "index.js", "dependencies": { "inner": "1" } }',
      'outer/index.js': "export { area } from 'inner';",
      'inner/package.json': '{ "type": "module", "main": "index.js", "peerDependencies": { "@geo/size": "1" } }',
      'inner/index.js': "export { area } from '@geo/size';",
    });
    writeFiles(root, { 'area.test.mjs': test });
    enlarge(root);
    await assertVerdicts(root, 'size/index.js');
  });

  it('leads an undeclared require of a workspace package to the copy', async () => {
    const root = makeMonorepo(jsTest('loader'), { 'loader/index.js': "module.exports = require('@geo/size');" });
    enlarge(root);
    await assertVerdicts(root, 'size/index.js');
  });

  it('keeps caches and a reinstall in the copy, and has the packages again for the next run', async () => {
    const root = makeNodeProject({
      'package-lock.json': '{ "lockfileVersion": 3, "packages": { "": {} } }',
    });
    writeFiles(root, { 'node_modules/.cache/old': '', 'node_modules/tool/cli': '' });
    enlarge(root);
    await inSandbox(root, {}, async (sandbox) => {
      await shell(sandbox, 'mkdir node_modules/.cache && npm ci --offline --no-audit && test ! -e node_modules/tool');
      assert.equal(await shell(sandbox, 'ls -A node_modules'), 'large\ntool\n');
    });
  });

  it('tests the copy in a pnpm workspace, where an install leaves the real folders alone', async () => {
    setEnv({ PATH: `${toolFolder('pnpm')}${path.delimiter}${process.env.PATH}`, npm_config_store_dir: makeFolder() });
    const root = makeRepository({
      '.gitignore': 'node_modules/\n',
      'pnpm-workspace.yaml': 'packages: [size]\n',
      'package.json': JSON.stringify({
        scripts: { test: 'node --test' },
        dependencies: { size: 'workspace:*', pad: 'file:pad' },
      }),
      'pad/package.json': '{ "name": "pad", "version": "1.0.0" }',
      'pad/index.js': '',
      'size/package.json': '{ "name": "size", "version": "1.0.0" }',
      'size/index.js': jsArea,
      'area.test.js': jsTest('size', "require('pad');"),
    });
    execFileSync('pnpm', ['install', '--offline', '--silent'], { cwd: root });
    enlarge(root, 'node_modules/.pnpm/large@1.0.0');
    await assertVerdicts(root, 'size/index.js');
    const granted = [{ kind: 'folder', target: process.env.npm_config_store_dir! } as const];
    const command = 'CI=1 pnpm install --offline && node --test';
    await inSandbox(root, { granted, command }, async (sandbox) => assertRed(await sandbox.run({ timeoutMs }), 7));
  });

  for (const installed of ['size', '.pnpm/size@file+size/node_modules/size']) {
    it(`leads a file: dependency that was copied to ${installed} to its source`, async () => {
      const root = makeNodeProject({
        'package.json': '{ "scripts": { "test": "node --test" }, "dependencies": { "size": "file:size" } }',
        'size/index.js': jsArea,
        'area.test.js': jsTest('size'),
      });
      writeFiles(root, { [`node_modules/${installed}/index.js`]: jsArea });
      if (installed !== 'size') fs.symlinkSync(installed, path.join(root, 'node_modules/size'));
      await assertVerdicts(root, 'size/index.js', { onNotice: assert.fail });
    });
  }

  it('leads a project that installed a copy of itself to its source', async () => {
    const root = makeNodeProject({
      'package.json': '{ "scripts": { "test": "node --test" }, "devDependencies": { "size": "file:." } }',
      'area.test.js': jsTest('size/area.js'),
      'node_modules/size/area.js': jsArea,
    });
    await assertVerdicts(root, 'area.js');
  });

  for (const rule of ['node_modules/*', '**/node_modules/**', 'node_modules/*\n!node_modules/own']) {
    it(`finds the packages that ${JSON.stringify(rule)} ignores`, async () => {
      const root = makeNodeProject({
        '.gitignore': `${rule}\n`,
        'node_modules/memo/index.js': '',
        'node_modules/own/index.js': '',
        'area.test.js': jsTest('./area.js', "require('memo'); require('own');"),
      });
      await assertVerdicts(root, 'area.js');
    });
  }

  it('supplies the ignored folder that the command starts in', async () => {
    const root = makeNodeProject({ '.gitignore': 'out/\n', 'out/a.test.js': jsTest('../area.js') });
    await inSandbox(root, { command: 'cd out && node --test' }, async (sandbox) => {
      assertRed(await sandbox.run({ timeoutMs }), 7);
    });
  });

  it('warns of a folder that pnpm installed as a copy', async () => {
    const root = makeNodeProject({
      'size/package.json': '{ "name": "size" }',
      'size/index.js': jsArea,
      'area.test.js': jsTest('size'),
    });
    const installed = '.pnpm/size@file+size/node_modules/size';
    writeFiles(root, { [`node_modules/${installed}/index.js`]: jsArea });
    fs.symlinkSync(installed, path.join(root, 'node_modules/size'));
    const notices: string[] = [];
    await inSandbox(root, { onNotice: (notice) => notices.push(notice) }, async () => {
      assert.match(notices.join(), /size.*installed as a copy/);
    });
  });

  it('finds the packages of a folder above the workspace', async () => {
    const above = makeFolder();
    writeFiles(above, { 'node_modules/memo/index.js': '' });
    const root = path.join(above, 'project');
    fs.renameSync(makeNodeProject(usesMemo), root);
    await assertVerdicts(root, 'area.js');
  });

  describe('with a dependency that writes in its own folder', () => {
    const makeProject = (files = {}) => {
      const root = makeNodeProject({ ...usesMemo, ...files });
      writeFiles(root, selfWriting);
      return root;
    };
    const noticesOfRun = async (root: string) => {
      const notices: string[] = [];
      const sandbox = await openSandbox(root, { onNotice: (notice) => notices.push(notice) });
      await sandbox.run({ timeoutMs }).finally(() => sandbox.dispose());
      return notices.join('\n');
    };

    it('copies a small node_modules whole', () => assertVerdicts(makeProject(), 'area.js'));

    it('copies a package that the configuration names', async () => {
      const root = makeProject({ '.closed-loop.json': '{ "copyIgnored": ["node_modules/memo"] }' });
      enlarge(root);
      await assertVerdicts(root, 'area.js');
    });

    it('copies vitest where it checks types, with the packages that depend on it', async () => {
      const root = makeNodeProject({
        'area.test.js': jsTest('./area.js', "assert.equal(require('matchers'), require('vitest'));"),
        'vitest.config.ts': 'export default { test: { typecheck: { enabled: true } } };',
      });
      writeFiles(path.join(root, 'node_modules'), {
        'vitest/index.js': selfWriting['node_modules/memo/index.js'],
        'matchers/index.js': "module.exports = require('vitest');",
        'matchers/package.json': '{ "peerDependencies": { "vitest": "*" } }',
      });
      enlarge(root);
      await assertVerdicts(root, 'area.js');
    });

    for (const layer of ['unshare', 'guards'] as const) {
      it(`otherwise copies it once its write is refused, under ${layer}`, async function () {
        useLayer(layer, this);
        const root = makeProject();
        enlarge(root);
        assert.match(await noticesOfRun(root), /need node_modules\/memo/);
        assert.ok(!fs.existsSync(path.join(root, 'node_modules/memo/seen')));
      });
    }
  });

  it('builds in the copy, and never uses or overwrites the real build', async () => {
    const root = makeNodeProject({
      '.gitignore': 'dist/\n',
      'area.test.js': jsTest('./dist/area.js'),
      'package.json': nodeProject['package.json'].replace('node --test', 'node build.js && node --test'),
      'build.js': "require('node:fs').cpSync('area.js', 'dist/area.js');",
    });
    writeFiles(root, { 'dist/area.js': 'exports.area = () => 12;' });
    await inSandbox(root, {}, async (sandbox) => {
      assertGreen(await sandbox.run({ changes: [withOperator(root, 'area.js', '*')], timeoutMs }));
      assertRed(await sandbox.run({ timeoutMs }), 7);
    });
  });
});
