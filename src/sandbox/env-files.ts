import fs from 'node:fs';
import path from 'node:path';
import type { FileEntry } from '../workspace/files.js';
import { gitDirectory } from '../workspace/git.js';

export interface EnvFileFront {
  confirmEnvFiles?(paths: string[]): Promise<boolean>;
  onNotice?(message: string): void;
  signal?: AbortSignal;
}

/** The question that a front asks in `confirmEnvFiles`. */
export function envFilesQuestion(paths: readonly string[]): string {
  return (
    `Copy the git-ignored ${paths.join(', ')} into the sandbox? The tests may need it, but code that nobody has ` +
    'reviewed will run there, and can use the keys and reach the databases that it names.'
  );
}

/** The `.env` files that may be copied. Each is asked about once, and the answer is kept in git's directory. */
export async function allowedEnvFiles(root: string, files: FileEntry[], front: EnvFileFront): Promise<FileEntry[]> {
  if (files.length === 0) return [];
  const store = await storeOf(root);
  const answers = readAnswers(store);
  const unasked = files.map((file) => file.path).filter((file) => !answers.has(file));
  if (unasked.length > 0 && front.confirmEnvFiles) {
    const allowed = await front.confirmEnvFiles(unasked);
    // A question that was cancelled has no answer to keep.
    front.signal?.throwIfAborted();
    for (const file of unasked) answers.set(file, allowed);
    keepAnswers(store, answers, front);
  } else if (unasked.length > 0) {
    front.onNotice?.(
      `Copying the git-ignored ${unasked.join(', ')} into the sandbox, where the code under test can read it.`,
    );
  }
  return files.filter((file) => answers.get(file.path) !== false);
}

/** The next run asks again. */
export async function forgetEnvAnswers(root: string): Promise<void> {
  fs.rmSync(await storeOf(root), { force: true });
}

async function storeOf(root: string): Promise<string> {
  return path.join(await gitDirectory(root), 'closed-loop', 'env-files.json');
}

function readAnswers(store: string): Map<string, boolean> {
  try {
    const { copy } = JSON.parse(fs.readFileSync(store, 'utf8')) as { copy: Record<string, unknown> };
    return new Map(Object.entries(copy).map(([file, answer]) => [file, answer === true]));
  } catch {
    return new Map();
  }
}

function keepAnswers(store: string, answers: Map<string, boolean>, front: EnvFileFront): void {
  const draft = `${store}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(store), { recursive: true });
    fs.writeFileSync(draft, `${JSON.stringify({ version: 1, copy: Object.fromEntries(answers) }, null, 2)}\n`);
    fs.renameSync(draft, store);
  } catch {
    front.onNotice?.(`Your answer could not be saved in ${store}, so you will be asked again.`);
  }
}
