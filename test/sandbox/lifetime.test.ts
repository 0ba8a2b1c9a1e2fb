import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { sweepSandboxes } from '../../src/sandbox/sandbox-folder.js';
import { checkRoom, limits } from '../../src/sandbox/limits.js';
import { useLayer } from '../support/layers.js';
import { hashTree, writeFiles } from '../support/repository.js';
import { assertGreen, assertRed, inSandbox, isolateSandboxes, jsTest, makeNodeProject } from './fixtures.js';
import { openSandbox, sandboxesIn, setEnv, shell, timeoutMs, withOperator } from './fixtures.js';
import { allEnded, idsOf } from './processes.js';

describe("a sandbox's life", () => {
  const place = isolateSandboxes();

  for (const layer of ['unshare', 'guards'] as const)
    it(`undoes whatever a run did to the copy, under ${layer}`, async function () {
      useLayer(layer, this);
      const root = makeNodeProject({ 'a/same': 'a', 'b/same': 'b', 'deep/er/file': 'x' });
      fs.symlinkSync('a', path.join(root, 'link'));
      const state =
        'find .. ~ "$TMPDIR" -exec ls -ld {} + | cut -c1-10; find .. ~ "$TMPDIR" -type f -exec cksum {} +; ls link/';
      const sorted = (text: string) => text.split('\n').sort();
      const damages = [
        'cp -p a/same old && printf z > a/same && touch -r old a/same && rm old',
        'mv a c && mv b a && mv c b',
        'rm -rf deep .git && mkdir -p new/er && touch new/er/x ../beside "$TMPDIR/state" && chmod 500 new/er',
        'chmod +x area.js && chmod 000 deep/er',
        `rm -r deep link && ln -s ${root}/a deep && mkdir link && rm area.js && mkdir area.js`,
        'rm -rf "$PWD" "$HOME" "$TMPDIR" || true',
        `rm -r "$TMPDIR" && ln -s ${root} "$TMPDIR" || true`,
        'rm -rf "$TMPDIR"/../* || true',
        'mkdir ~/.app && touch ~/.app/state ~/.cache/state',
        `touch "a/$(printf '\\377')" || true`,
      ];
      await inSandbox(root, {}, async (sandbox) => {
        const clean = sorted(await shell(sandbox, state));
        for (const damage of damages) {
          await shell(sandbox, damage);
          assert.deepEqual(sorted(await shell(sandbox, state)), clean, damage);
        }
      });
    });

  it('does not let the state of one run turn the next green', async () => {
    const remember = `for (const file of ['seen', process.env.TMPDIR + '/seen', process.env.HOME + '/seen']) {
      if (fs.existsSync(file)) return;
      fs.writeFileSync(file, '');
    }`;
    await inSandbox(makeNodeProject({ 'area.test.js': jsTest('./area.js', remember) }), {}, async (sandbox) => {
      assertRed(await sandbox.run({ timeoutMs }), 7);
      assertRed(await sandbox.run({ timeoutMs }), 7);
    });
  });

  it('names files as the workspace does', async () => {
    await inSandbox(makeNodeProject(), {}, async (sandbox) => {
      const run = await sandbox.run({ timeoutMs });
      assert.match(run.tests[0].failure!, /\(area\.test\.js:5:/);
      assert.ok(!JSON.stringify(run).includes(path.join(sandbox.folder, 'run/copy')));
    });
  });

  it('times out an endless patch, and runs the next', async () => {
    const root = makeNodeProject();
    await inSandbox(root, {}, async (sandbox) => {
      const endless = { path: 'area.js', before: null, after: Buffer.from("for (;;) console.log('again');") };
      assert.equal((await sandbox.run({ changes: [endless], timeoutMs: 500 })).ending, 'timed-out');
      assertGreen(await sandbox.run({ changes: [withOperator(root, 'area.js', '*')], timeoutMs }));
    });
  });

  for (const [ending, layer] of [
    ['cancel', 'bubblewrap'],
    ['removal', 'unshare'],
    ['cancel', 'guards'],
  ] as const) {
    it(`ends the tests and their children on ${ending}, under ${layer}`, async function () {
      useLayer(layer, this);
      const sleep = `sleep 300.${process.pid}`;
      // Only a process namespace holds a daemon that leaves its group and empties its environment.
      const daemon = layer === 'guards' ? sleep : `setsid env -i ${sleep}`;
      await inSandbox(makeNodeProject(), { command: `${daemon} & ${sleep} & wait` }, async (sandbox) => {
        const cancel = new AbortController();
        const run = sandbox.run({ timeoutMs, signal: cancel.signal });
        while (idsOf(sleep).length < 2) await delay(20);
        const ids = idsOf(sleep);
        if (ending === 'cancel') cancel.abort();
        else await sandbox.dispose();
        assert.equal((await run).ending, 'cancelled');
        await allEnded(ids);
      });
    });
  }

  it('leaves nothing, and remembers no answer, when cancelled while it is made', async () => {
    const root = makeNodeProject({ '.gitignore': '.env\n' });
    writeFiles(root, { '.env': 'API_KEY=made-up-4711' });
    const cancel = new AbortController();
    const confirm = async () => (cancel.abort(), false);
    await assert.rejects(openSandbox(root, { signal: cancel.signal, confirm }), { name: 'AbortError' });
    assert.ok(!fs.existsSync(path.join(root, '.git/closed-loop')));
  });

  it('keeps two sandboxes, and two runs in one, apart', async () => {
    const root = makeNodeProject();
    const [one, other] = await Promise.all([openSandbox(root), openSandbox(root)]);
    const [right, wrong, unpatched] = await Promise.all([
      one.run({ changes: [withOperator(root, 'area.js', '*')], timeoutMs }),
      other.run({ changes: [withOperator(root, 'area.js', '-')], timeoutMs }),
      one.run({ timeoutMs }),
    ]).finally(() => Promise.all([one.dispose(), other.dispose()]));
    assertGreen(right);
    assertRed(wrong, -1);
    assertRed(unpatched, 7);
  });

  it('sweeps the sandbox of a killed process, not that of a living one, and follows no link', async () => {
    const root = makeNodeProject();
    const script = `const { openSandbox } = await import('./test/sandbox/fixtures.ts');
      console.log((await openSandbox(${JSON.stringify(root)})).folder);
      setInterval(() => {}, 1000);`;
    const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
    try {
      const folder = String((await once(owner.stdout, 'data'))[0]).trim();
      fs.symlinkSync(root, path.join(folder, 'run/copy', 'way-out'));
      sweepSandboxes();
      assert.deepEqual(sandboxesIn(place.temp), [path.basename(folder)]);
    } finally {
      owner.kill('SIGKILL');
    }
    await once(owner, 'exit');

    const lookalike = path.join(place.temp, 'closed-loop-00000000-0');
    fs.symlinkSync(root, lookalike);
    const before = hashTree(root);
    await (await openSandbox(makeNodeProject())).dispose();
    assert.equal(hashTree(root), before);
    fs.unlinkSync(lookalike);
  });

  it('refuses a workspace past the size limit, and names its largest part', async () => {
    const root = makeNodeProject();
    writeFiles(root, { 'dumps/all.sql': '' });
    fs.truncateSync(path.join(root, 'dumps/all.sql'), limits.bytes + 1);
    await assert.rejects(openSandbox(root), { code: 'workspace-too-large', message: /limit is .*2048 MB.* dumps\// });
  });

  it('refuses a disk without room', () => {
    const disk = { bsize: 4096, bavail: 10_000, files: 0, ffree: 0 };
    const file = (bytes: number) => [{ path: 'a', kind: 'file' as const, bytes }];
    checkRoom(file(1_000_000), place.temp, disk);
    assert.throws(() => checkRoom(file(20_000_000), place.temp, disk), {
      code: 'disk-full',
      message: /39 MB are free/,
    });
  });

  it('refuses a temp folder that is missing or inside the workspace', async () => {
    const root = makeNodeProject();
    for (const temp of [path.join(place.temp, 'missing'), root]) {
      setEnv({ TMPDIR: temp });
      await assert.rejects(openSandbox(root), { code: 'temp-unusable', message: /TMPDIR/ });
    }
  });
});
