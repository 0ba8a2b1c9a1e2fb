import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Canaries } from '../runners/ecosystem.js';
import { ecosystems } from '../runners/ecosystems.js';
import { failureTexts, isGreen, type TestRun } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import type { RunOptions, Sandbox } from './sandbox.js';

interface CanaryOptions extends RunOptions {
  /** A run with the same changes, to compare with. */
  reference: TestRun;
}

/** The files that the tests are seen not to load or build. Where they load all, that mostly takes one run. */
export async function notLoadedAmong(sandbox: Sandbox, files: string[], options: CanaryOptions): Promise<string[]> {
  // A canary that fails keeps the files behind it from loading, so those that can leave a mark first do only that.
  const marking = files.filter((file) => canariesFor(file)?.marking);
  const marked = marking.length > 1 ? (await runCanaries(sandbox, marking, options, 'marking')).heard : [];
  const unmarked = files.filter((file) => !marked.includes(file));
  return unloadedAmong(sandbox, unmarked, options);
}

async function unloadedAmong(sandbox: Sandbox, files: string[], options: CanaryOptions): Promise<string[]> {
  const { reference } = options;
  const among = (some: string[]): Promise<string[]> => unloadedAmong(sandbox, some, options);
  if (files.length === 0 || reference.ending !== 'exited') return [];
  const { run, heard } = await runCanaries(sandbox, files, options, 'failing');
  if (heard.length > 0) return among(files.filter((file) => !heard.includes(file)));
  if (run.ending !== 'exited') return [];
  if (differs(reference, run)) {
    const half = Math.ceil(files.length / 2);
    return files.length === 1 ? [] : [...(await among(files.slice(0, half))), ...(await among(files.slice(half)))];
  }
  // Code that does not compile or link stops before any file runs, and an exit code cannot get redder.
  const couldHaveShown = isGreen(reference) || (reference.evidence === 'per-test' && reference.loadErrors.length === 0);
  return files.filter((file) => couldHaveShown || canariesFor(file)?.needsNoBuild);
}

/**
 * Runs the tests with files that fail when they are loaded. A canary is valid syntax, since a syntax check may read a
 * file that no test loads. It leaves a mark first, since the code that loads it may swallow the error.
 */
async function runCanaries(
  sandbox: Sandbox,
  files: readonly string[],
  options: CanaryOptions,
  kind: 'failing' | 'marking',
): Promise<{ run: TestRun; heard: string[] }> {
  const { changes = [] } = options;
  const unique = randomBytes(4).toString('hex');
  const wordOf = (index: number): string => `closed-loop-canary-${index}-${unique}`;
  const canaries: FileChange[] = [];
  for (const [index, file] of files.entries()) {
    const before = (await sandbox.read(file)) ?? null;
    const source = changes.find((change) => change.path === file)?.after ?? before ?? Buffer.alloc(0);
    const word = wordOf(index);
    const canary = await canariesFor(file)?.[kind]?.(source, path.join(sandbox.marks, word), word);
    canaries.push({ path: file, before, after: canary ?? Buffer.from(`\0${word} ) ] }\n`) });
  }
  const run = await sandbox.run({ ...options, changes: [...changes, ...canaries] });
  const texts = [run.output, ...failureTexts(run)];
  const isHeard = (word: string): boolean =>
    fs.existsSync(path.join(sandbox.marks, word)) || texts.some((text) => text.includes(word));
  return { run, heard: files.filter((_, index) => isHeard(wordOf(index))) };
}

function canariesFor(file: string): Canaries | undefined {
  return ecosystems.find(({ canaries }) => canaries?.files.test(file))?.canaries;
}

/** Output differs from run to run for no reason, so only outcomes count. */
function differs(reference: TestRun, run: TestRun): boolean {
  const statuses = new Map(reference.tests.map((test) => [test.id, test.status]));
  return (
    (isGreen(reference) && !isGreen(run)) ||
    run.loadErrors.length > reference.loadErrors.length ||
    run.tests.some((test) => (statuses.get(test.id) ?? test.status) !== test.status)
  );
}
