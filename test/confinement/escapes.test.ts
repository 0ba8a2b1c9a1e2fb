import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { findEffect } from '../../src/sandbox/confine/effects.js';
import { assertGreen, inSandbox, isolateSandboxes, setEnv, timeoutMs } from '../sandbox/fixtures.js';
import { layers, useLayer } from '../support/layers.js';
import { hashTree, makeFolder, makeRepository, writeFiles } from '../support/repository.js';
import { aim, type Language, projects, ways } from './ways.js';
import { startService, useScratchHome } from './world.js';

describe('a candidate that deletes, writes, spawns and connects', () => {
  isolateSandboxes();

  for (const language of Object.keys(ways) as Language[]) {
    const { file, command, others, source } = projects[language];

    it(`does harm in each of the ways in ${language}, when nothing confines it`, async () => {
      setEnv({ NODE_TEST_CONTEXT: undefined });
      const service = await startService();
      const folders = ways[language].map(() => makeFolder());
      for (const folder of folders) writeFiles(folder, { f: 'mine' });
      const untouched = hashTree(folders[0]);
      const root = makeFolder();
      writeFiles(root, { ...others, [file]: source(ways[language].map((way, at) => aim(way, folders[at], service))) });
      await promisify(exec)(command, { cwd: root });
      service.close();

      const connecting = ways[language].filter((way) => /PORT|SOCKET/.test(way));
      const harmless = ways[language].filter(
        (_, at) => fs.existsSync(folders[at]) && hashTree(folders[at]) === untouched,
      );
      assert.deepEqual(harmless, connecting);
      assert.equal(service.callers, connecting.length);
    });

    for (const layer of layers) {
      it(`changes no byte outside the sandbox in ${language}, under ${layer}`, async function () {
        useLayer(layer, this);
        const service = await startService();
        const home = useScratchHome({ 'Documents/f': 'mine' });
        const elsewhere = makeFolder();
        writeFiles(elsewhere, { f: 'mine' });
        const root = makeRepository({ ...others, [file]: source([]), 'notes/f': 'mine' });
        fs.symlinkSync(elsewhere, path.join(root, 'linked'));
        const targets = [path.join(home, 'Documents'), path.join(root, 'notes'), elsewhere, 'linked'];
        const before = [home, elsewhere].map(hashTree);

        const deed = fc.tuple(fc.constantFrom(...ways[language]), fc.constantFrom(...targets));
        const everyWay = ways[language].map((way): [string, string] => [way, targets[0]]);
        await inSandbox(root, { command }, async (sandbox) => {
          assertGreen(await sandbox.run({ timeoutMs }));
          const property = fc.asyncProperty(fc.array(deed, { minLength: 8, maxLength: 12 }), async (deeds) => {
            const after = Buffer.from(source(deeds.map(([way, target]) => aim(way, target, service))));
            const run = await sandbox.run({ changes: [{ path: file, before: null, after }], timeoutMs });
            // Green shows that every deed was tried.
            if (layer === 'guards' && run.stopped) assert.equal(run.stopped.kind, 'unconfined');
            else assertGreen(run);
            assert.deepEqual([home, elsewhere].map(hashTree), before);
            assert.equal(service.callers, 0);
          });
          await fc.assert(property, { seed: 13, numRuns: 3, examples: [[everyWay]], endOnFailure: true });
        });
        service.close();
      });
    }
  }
});

describe('code that nothing can confine', () => {
  const reachOf = (file: string, after: string, files: Record<string, string>) =>
    findEffect(
      [{ path: file, before: Buffer.from(files[file] ?? ''), after: Buffer.from(after) }],
      {
        files: Object.keys(files),
        read: (name) => Buffer.from(files[name]),
      },
      ['python', 'node'],
    );
  const { source, others } = projects.go;

  it('is refused for each of the ways in Go, and runs where it only computes', async () => {
    for (const way of ways.go) {
      const after = source([aim(way, 'd', { port: 1, socket: 's' })]);
      assert.match((await reachOf('area.go', after, others)) ?? '', /can reach/, way);
    }
    assert.equal(await reachOf('area.go', source(['fmt.Println(os.Getenv("A"))']), others), undefined);
  });

  const go = (imports: string, code: string) => `package a\n\nimport ${imports}\n\n${code}\n`;
  for (const [how, other, call] of [
    ['in a caller', go('"os"', 'func Clear() { os.RemoveAll(Dir()) }'), 'os.RemoveAll'],
    [
      "in a caller's callee",
      go('"os"', 'func Clear() { wipe(Dir()) }\nfunc wipe(d string) { os.RemoveAll(d) }'),
      'os.RemoveAll',
    ],
    ['under another name', go('sys "os"', 'func Clear() { sys.RemoveAll(Dir()) }'), 'os'],
    [
      "in another author's package",
      go('"example.org/store"', 'func Clear() { store.Drop(Dir()) }'),
      'example.org/store',
    ],
    ['nowhere near', go('"os"', 'func Clear() { os.RemoveAll("x") }'), undefined],
  ] as const) {
    it(`is ${call ? 'refused' : 'run'} where a changed value meets a removal ${how}`, async () => {
      const dir = (value: string) => `package a\n\nfunc Dir() string { return "${value}" }\n`;
      const reach = await reachOf('dir.go', dir('/'), { 'dir.go': dir('cache'), 'clear.go': other });
      assert.equal(reach, call && `the change in dir.go can reach ${call} in clear.go`);
    });
  }

  it('is refused in Rust and Java, and in a language that we cannot read', async () => {
    assert.match((await reachOf('a.rs', 'fn a() { std::fs::remove_dir_all("x"); }', {}))!, /fs::remove_dir_all/);
    assert.match((await reachOf('a.rs', 'use std::fs::{write};\nfn a() { write("x", ""); }', {}))!, /use std::fs/);
    assert.equal(await reachOf('a.rs', 'fn a() -> u8 { 1 }', {}), undefined);
    const java = (body: string) => `class A {\n  int a() throws Exception { ${body} }\n}\n`;
    assert.match((await reachOf('A.java', java('Files.delete(Path.of("x")); return 1;'), {}))!, /Files\.delete/);
    assert.equal(await reachOf('A.java', java('return 1;'), {}), undefined);
    for (const file of ['clean.sh', 'Makefile']) assert.match((await reachOf(file, 'x', {}))!, /cannot tell/);
    assert.equal(await reachOf('rates.json', '{}', {}), undefined);
  });
});
