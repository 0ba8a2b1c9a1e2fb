import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { fenceNameOf } from '../../patch/languages.js';
import type { TestResult } from '../../runners/test-run.js';
import { unsavedOverlay } from '../../workspace/file-change.js';
import { listWorkingFiles } from '../../workspace/files.js';
import type { WrittenSecrets } from '../../workspace/written-secrets.js';
import { Codebase } from '../codebase.js';
import { readFailures } from '../failure.js';
import { fenced } from '../reply/code-blocks.js';
import { testExcerpt } from '../propose/excerpts.js';

/** A sample is enough to show what the patch is for, and the rest of the room is the patch's. */
const mostTests = 2;
const excerptChars = 400;

/** The code of the first few tests. The sandbox is gone by now, so it reads the workspace: plain files that git sees. */
export async function quoteTests(
  { root, tests = [], unsaved }: { root: string; tests?: TestResult[]; unsaved?: Map<string, Buffer> },
  cancel: AbortSignal,
  secrets: WrittenSecrets,
): Promise<string> {
  if (tests.length === 0) return '';
  const { entries } = await listWorkingFiles(root);
  const files = entries.filter(({ kind }) => kind === 'file').map((entry) => entry.path);
  const resolve = async (file: string): Promise<string | undefined> => files.find((listed) => listed === file);
  const buffers = unsavedOverlay(root, unsaved);
  const read = async (file: string): Promise<Buffer | undefined> =>
    files.includes(file) ? (buffers.get(file) ?? readFile(path.join(root, file)).catch(() => undefined)) : undefined;
  const isTest = (file: string): boolean => tests.some((test) => test.file === file);
  const codebase = new Codebase({ files, read, resolve }, cancel, undefined, secrets);
  const failures = await readFailures(codebase, { loadErrors: [], output: '' }, tests.slice(0, mostTests), isTest);
  const quotes = failures.map(({ name, test }) =>
    test ? fenced(testExcerpt(test, excerptChars), fenceNameOf(test.file.path)) : name.slice(0, excerptChars),
  );
  return `This failed before the patch, and passes with it:\n${[...new Set(quotes)].join('\n')}`;
}
