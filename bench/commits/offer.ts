import fs from 'node:fs';
import path from 'node:path';
import { createPatch } from 'diff';
import { execaSync } from 'execa';
import type { FixReport } from '../fix-rate/measure.js';
import { textAt } from './lay-out.js';
import { isSameCode } from './same-code.js';

/** The command's JSON. An error has few of the fields. */
export interface Offer extends Partial<FixReport> {
  patchEncoding?: 'utf8' | 'latin1';
}

/** These speak of the run or of the evidence, and do not tell a reader that the patch may be wrong. */
const plainNotes = [
  'model-not-used',
  'exit-code',
  'flaky-test',
  'unreadable',
  'full-patch',
  'not-loaded',
  'unexecuted',
  'not-minimised',
  'not-checked',
  'not-rerun',
];

export function warningsOf({ notes = [] }: Offer): string[] {
  return notes.map(({ kind }) => kind).filter((kind) => !plainNotes.includes(kind));
}

/** Applies the best patch in `root`, and gives the files that it touches. */
export function applyOffer({ patch, patchEncoding }: Offer, root: string): string[] {
  const input = Buffer.from(patch ?? '', patchEncoding);
  const { stdout } = execaSync('git', ['apply', '--numstat', '-z', '--apply'], { cwd: root, input });
  return stdout.split('\0').flatMap((line) => line.split('\t')[2] ?? []);
}

/** A diff from the commit's `files` to those in `root`. Empty where they are the same code. */
export async function differenceFromAuthors(
  clone: string,
  commit: string,
  root: string,
  files: string[],
): Promise<string> {
  let difference = '';
  for (const file of new Set(files)) {
    const [authors, offered] = [textAt(clone, commit, file), textIn(root, file)];
    if (!(await isSameCode(file, authors, offered)))
      difference += createPatch(file, authors, offered, 'authors', 'offered');
  }
  return difference;
}

/** Empty where there is no such file. */
export function textIn(root: string, file: string): string {
  return fs.existsSync(path.join(root, file)) ? fs.readFileSync(path.join(root, file), 'utf8') : '';
}
