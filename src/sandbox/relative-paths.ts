import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestRun } from '../runners/test-run.js';
import { escapeRegExp } from '../workspace/text.js';

/** Takes the copy's place out of a text, so that it reads the same in every sandbox and names the user's own files. */
export function relativeText(copyRoot: string, text: string): string {
  const spellings = new Set([pathToFileURL(copyRoot).href, copyRoot, copyRoot.replaceAll(path.sep, '/')]);
  const place = new RegExp(`(?:${[...spellings].map(escapeRegExp).join('|')})(?:([/\\\\])|(?![\\w-]))`, 'g');
  return text.replace(place, (_, separator?: string) => (separator ? '' : '.'));
}

export function relativeRun(copyRoot: string, run: TestRun): TestRun {
  const relative = (text: string): string => relativeText(copyRoot, text);
  return {
    ...run,
    output: relative(run.output),
    tests: run.tests.map((test) => (test.failure ? { ...test, failure: relative(test.failure) } : test)),
    loadErrors: run.loadErrors.map((error) => ({ ...error, message: relative(error.message) })),
    problem: run.problem && { ...run.problem, message: relative(run.problem.message) },
  };
}
