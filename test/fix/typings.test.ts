import assert from 'node:assert/strict';
import { Codebase } from '../../src/fix/codebase.js';
import { readPatchedFile } from '../../src/fix/review/patched-file.js';
import { typingsNotes } from '../../src/fix/review/typings.js';

type Files = Record<string, string>;

/** What each note says is lacking, and where. */
async function lacking(files: Files, patch: Files) {
  const read = async (path: string) => (path in files ? Buffer.from(files[path]) : undefined);
  const codebase = new Codebase({ files: Object.keys(files), read }, new AbortController().signal);
  const changes = await codebase.changes(new Map(Object.entries(patch)));
  const notes = await typingsNotes(await Promise.all(changes.map(readPatchedFile)), codebase);
  return notes.map(({ message }) => /adds (.*) to .*, and (\S+)/.exec(message)!.slice(1).join(' in '));
}

describe('typings that a patch leaves behind', () => {
  const sum = 'export function sum() {}\n';
  const beside = { 'a.js': sum, 'a.d.ts': '/** Not the mean. */\nexport function sum(): void;\n' };
  const queue = (more = '') => `class Queue {\n  push() {}\n${more}}\nmodule.exports = { Queue };\n`;
  const ofPackage = {
    'package.json': '{ "types": "./types/all.d.ts" }',
    'types/all.d.ts': 'export class Queue {\n  push(): void;\n}\n',
    'lib/queue.js': queue(),
    'lib/inner.js': sum,
    'index.js': '',
  };
  const cases: [string, Files, Files, string[]][] = [
    ['an exported function', beside, { 'a.js': `${sum}export const mean = () => 0;\n` }, ['mean in a.d.ts']],
    ['a helper', beside, { 'a.js': `${sum}function mean() {}\n` }, []],
    ['one that is declared already', { ...beside, 'a.js': '' }, { 'a.js': sum }, []],
    ['a project with no typings', { 'a.js': '' }, { 'a.js': sum }, []],
    ['a method', ofPackage, { 'lib/queue.js': queue('  peek() {}\n  _grow() {}\n') }, ['Queue.peek in types/all.d.ts']],
    [
      'a method on a prototype',
      ofPackage,
      { 'lib/queue.js': `${queue()}Queue.prototype.peek = function () {};\n` },
      ['Queue.peek in types/all.d.ts'],
    ],
    ['an inner module', ofPackage, { 'lib/inner.js': `${sum}export function mean() {}\n` }, []],
    [
      'a new module that the index passes on',
      ofPackage,
      { 'lib/sum.js': sum, 'index.js': "export { sum } from './lib/sum.js';\n" },
      ['sum in types/all.d.ts'],
    ],
  ];
  for (const [title, files, patch, expected] of cases) {
    it(`${expected.length > 0 ? 'are named' : 'are not named'} for ${title}`, async () =>
      assert.deepEqual(await lacking(files, patch), expected));
  }
});
