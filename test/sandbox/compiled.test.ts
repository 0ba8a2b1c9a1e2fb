import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { notLoadedAmong } from '../../src/sandbox/canary.js';
import { cargoCacheLimit, claimCargoTarget, pruneCargoTargets } from '../../src/runners/rust/sandbox.js';
import { commit, git, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { assertGreen, assertRed, assertVerdicts, inSandbox, isolateSandboxes, setEnv } from './fixtures.js';
import { shell, timeoutMs, withOperator } from './fixtures.js';

const goMod = (name: string, more = '') => `module example.com/${name}\n\ngo 1.20\n${more}\n`;
const goArea = 'package size\n\nfunc Area(w, h int) int { return w + h }\n';
const goTest = (imports: string, call: string) =>
  `package size\n\nimport "testing"\n${imports}\n\nfunc TestArea(t *testing.T) {\n` +
  `\tif got := ${call}; got != 12 {\n\t\tt.Fatalf("got %d", got)\n\t}\n}\n`;

/** A repository at `apps/size` of a folder that also holds `others`. */
function makeWithNeighbours(files: Record<string, string>, others: Record<string, string>) {
  const above = makeFolder();
  const root = path.join(above, 'apps/size');
  writeFiles(above, others);
  writeFiles(root, files);
  git(root, 'init', '-q');
  commit(root);
  return { above, root };
}

describe('the sandbox of a Go project', () => {
  isolateSandboxes();
  const unit = { 'libs/unit/go.mod': goMod('unit'), 'libs/unit/unit.go': 'package unit\n\nconst Three = 3\n' };
  const size = { 'size.go': goArea, 'size_test.go': goTest('import "example.com/unit"', 'Area(unit.Three, 4)') };
  const command = 'go test -vet=off .';
  const assertFixable = (root: string, file: string, given = command) =>
    inSandbox(root, { command: given }, async (sandbox) => {
      assertGreen(await sandbox.run({ changes: [withOperator(root, file, '*')], timeoutMs }));
    });

  it('finds a module that is replaced by a neighbour', async () => {
    const mod = goMod('size', 'require example.com/unit v0.0.0\nreplace example.com/unit => ../../libs/unit');
    await assertVerdicts(makeWithNeighbours({ ...size, 'go.mod': mod }, unit).root, 'size.go', { command });
  });

  it('follows a go.work that lies above the workspace', async () => {
    const work = { 'go.work': 'go 1.20\n\nuse (\n\t./apps/size // the app\n\t./libs/unit\n)\n' };
    await assertFixable(makeWithNeighbours({ ...size, 'go.mod': goMod('size') }, { ...unit, ...work }).root, 'size.go');
  });

  it('moves an ignored go.work with absolute paths to the copy, also when GOWORK names it', async () => {
    const root = makeRepository({
      '.gitignore': 'go.work\n',
      'core/go.mod': goMod('core'),
      'core/size.go': goArea,
      'app/go.mod': goMod('app'),
      'app/size_test.go': goTest('import core "example.com/core"', 'core.Area(3, 4)'),
    });
    writeFiles(root, { 'go.work': `go 1.20\nuse ./app\nuse ${root}/core\n` });
    setEnv({ GOWORK: path.join(root, 'go.work') });
    await assertFixable(root, 'core/size.go', 'go test -vet=off ./app');
  });

  it('builds a replacement that is named by its absolute path from the copy', async () => {
    const root = makeRepository({
      'core/go.mod': goMod('core'),
      'core/size.go': goArea,
      'size_test.go': goTest('import core "example.com/core"', 'core.Area(3, 4)'),
    });
    writeFiles(root, {
      'go.mod': goMod('app', `require example.com/core v0.0.0\nreplace example.com/core => ${root}/core`),
    });
    await assertVerdicts(root, 'core/size.go', { command });
  });
});

describe('the sandbox of a Rust project', () => {
  isolateSandboxes();
  beforeEach(() => setEnv({ XDG_CACHE_HOME: makeFolder() }));

  it('builds in a target folder of its own, and never takes an earlier build for the current one', async () => {
    const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
    const { root } = makeWithNeighbours(
      {
        '.gitignore': 'target/\n',
        'Cargo.toml': `${manifest('size')}[lib]\ndoctest = false\n[dependencies]\nunit = { path = "../unit" }\n`,
        'src/lib.rs':
          'pub fn area(w: i32, h: i32) -> i32 { w + h }\n#[test]\nfn covers() { assert_eq!(area(unit::THREE, 4), 12); }\n',
        'src/stray.rs': '',
      },
      { 'apps/unit/Cargo.toml': manifest('unit'), 'apps/unit/src/lib.rs': 'pub const THREE: i32 = 3;\n' },
    );
    setEnv({ CARGO_TARGET_DIR: path.join(root, 'target') });
    execFileSync('cargo', ['test', '--quiet', '--no-run'], { cwd: root });
    const changes = [withOperator(root, 'src/lib.rs', '*')];

    await inSandbox(root, {}, async (sandbox) => {
      assert.match(await shell(sandbox, 'ls target/debug/deps'), /libunit/, "it starts from the workspace's build");
      assertGreen(await sandbox.run({ changes, timeoutMs }));
      const reference = await sandbox.run({ timeoutMs });
      assertRed(reference, 7);
      assert.deepEqual(await notLoadedAmong(sandbox, ['src/lib.rs'], { reference, timeoutMs }), []);
      assertGreen(await sandbox.run({ changes, timeoutMs }));
    });
    await inSandbox(root, {}, async (sandbox) => {
      const run = await sandbox.run({ timeoutMs });
      assertRed(run, 7);
      assert.doesNotMatch(run.output, /Compiling unit/);
      assert.equal(await shell(sandbox, 'git status --short'), '?? Cargo.lock\n');
    });
    assert.notEqual(spawnSync('cargo', ['test'], { cwd: root }).status, 0);
  });

  it('keeps builds in the target folder, and nothing that a test left there', () =>
    inSandbox(makeRepository({ 'Cargo.toml': '' }), { command: 'true' }, async (sandbox) => {
      await shell(sandbox, 'cd target && mkdir debug state && touch debug/built seen state/seen');
      assert.equal(await shell(sandbox, 'cd target && find . -name built -o -name seen'), './debug/built\n');
    }));

  it('keeps only the newest target folders, and those in use', () => {
    const root = makeFolder();
    const homes = [makeFolder(), ...Array.from({ length: cargoCacheLimit.folders + 1 }, (_, n) => `/gone/${n}`)];
    const targets = homes.map((home, age) => {
      const target = claimCargoTarget(root, home);
      fs.utimesSync(path.join(target, 'closed-loop-sandbox'), age + 1, age + 1);
      return target;
    });
    pruneCargoTargets();
    assert.deepEqual(
      targets.filter((target) => !fs.existsSync(target)),
      [targets[1]],
    );
  });
});
