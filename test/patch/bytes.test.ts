import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { carryOver, reversed } from '../../src/patch/carry-over.js';
import { formatPatch } from '../../src/patch/diff.js';
import { decodeSource } from '../../src/patch/source-text.js';
import { makeRepository, writeFiles } from '../support/repository.js';

const change = (before: string, after: string, file = 'a.txt') => ({
  path: file,
  before: Buffer.from(before),
  after: Buffer.from(after),
});
const scrap = fc.oneof(
  fc.constantFrom('\n', '\n', '\r\n', '\r', 'a', ' ', '-- x', '\\ No', '@@', 'é').map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 3 }).map((bytes) => Buffer.from(bytes)),
);
const anyBytes = fc.array(scrap, { maxLength: 40, size: 'max' }).map((parts) => Buffer.concat(parts));

describe('patches', () => {
  it('turn any bytes into exactly the edited bytes under git apply', () => {
    const root = makeRepository({});
    const names = fc.constantFrom(
      'a.js',
      'with space/é $(x).py',
      "it's;&.js",
      ...(process.platform === 'win32' ? [] : ['q"uo\\te\t.js']),
    );
    const property = fc.property(
      names,
      anyBytes,
      anyBytes,
      fc.nat(),
      fc.nat(20),
      (name, before, inserted, at, removed) => {
        const start = at % (before.length + 1);
        const after = Buffer.concat([
          before.subarray(0, start),
          inserted.subarray(0, 9),
          before.subarray(start + removed),
        ]);
        fc.pre(!after.equals(before));
        writeFiles(root, { [name]: before });
        const { text, encoding } = formatPatch([{ path: name, before, after }]);
        execFileSync('git', ['apply'], { cwd: root, input: Buffer.from(text, encoding), stdio: 'pipe' });
        assert.deepEqual(fs.readFileSync(path.join(root, name)), after);
      },
    );
    fc.assert(property, { seed: 11, numRuns: 150 });
  });

  it('create and remove files, empty ones too, whatever their names', () => {
    const root = makeRepository({ 'old é': 'a\r\nb', 'was empty': '' });
    const changes = [
      { path: 'old é', before: Buffer.from('a\r\nb'), after: null },
      { path: 'was empty', before: Buffer.alloc(0), after: null },
      { path: 'new folder/a b', before: null, after: Buffer.from('caf\xe9\r\n', 'latin1') },
      { path: 'is empty', before: null, after: Buffer.alloc(0) },
    ];
    const { text, encoding } = formatPatch(changes);
    execFileSync('git', ['apply'], { cwd: root, input: Buffer.from(text, encoding), stdio: 'pipe' });
    for (const { path: name, after } of changes) {
      const file = path.join(root, name);
      assert.deepEqual(fs.existsSync(file) ? fs.readFileSync(file) : null, after, name);
    }
  });

  it('keep the bytes of every line but the edited one', () => {
    const line = fc.tuple(fc.constantFrom('x', 'caf\xe9', '  y', ''), fc.constantFrom('\n', '\r\n'));
    const property = fc.property(fc.array(line, { minLength: 1 }), fc.nat(), (lines, at) => {
      const encode = (all: string[][]) =>
        Buffer.from(all.map(([text, end], row) => `${row}${text}${end}`).join(''), 'latin1');
      const row = at % lines.length;
      const source = decodeSource('a.js', encode(lines));
      const edited = source.text.split('\n').with(row, `${row}new`).join('\n');
      assert.deepEqual(source.encode(edited), encode(lines.with(row, ['new', lines[row][1]])));
    });
    fc.assert(property, { seed: 12, numRuns: 200 });
  });

  it('refuse UTF-16 by name, and a character that Latin-1 cannot hold', () => {
    assert.throws(() => decodeSource('a.js', Buffer.from('\uFEFFlet a;', 'utf16le')), /a\.js is UTF-16/);
    assert.throws(() => decodeSource('a.js', Buffer.from('\xe9', 'latin1')).encode('€'), /not UTF-8/);
  });
});

describe('carrying a change over', () => {
  const ours = change('a\nb\nc\n', 'a\nB\nc\n');
  it('keeps edits on the very next lines', () => {
    assert.equal(carryOver(ours, Buffer.from('top\nA\nb\nC\n'))!.after!.toString(), 'top\nA\nB\nC\n');
  });
  it('takes back only our change', () => {
    assert.equal(carryOver(reversed(ours), Buffer.from('a\nB\nc\nmine\n'))!.after!.toString(), 'a\nb\nc\nmine\n');
  });
  it('refuses where the same line changed, or the file is gone', () => {
    assert.equal(carryOver(ours, Buffer.from('a\nmine\nc\n')), undefined);
    assert.equal(carryOver(ours, null), undefined);
  });
});
