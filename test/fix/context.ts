import { Codebase } from '../../src/fix/codebase.js';
import { unknownCause } from '../../src/fix/diagnose/cause.js';
import { textsOf } from '../../src/fix/edits/edits.js';
import { readFailures } from '../../src/fix/failure.js';
import { protectionFor } from '../../src/fix/guard/protected-paths.js';
import { isTestPath } from '../../src/runners/test-paths.js';
import { History } from '../../src/fix/locate/history.js';
import { locate } from '../../src/fix/locate/locate.js';
import { planEdits } from '../../src/fix/propose/rules/plan.js';
import { makeFolder } from '../support/repository.js';

/** Locates the fault in files that are only in memory, from a failure's text and, if given, the lines that tests ran. */
export async function contextFor(files: Record<string, string>, failure = '', spectrum = { failing: [], passing: [] }) {
  const context = await unlocatedContext(files, failure);
  const testFiles = Object.keys(files).filter(context.protection.isTest);
  const history = new History(makeFolder());
  return { ...context, suspects: await locate({ ...context, hint: '', files: [], history, testFiles, spectrum }) };
}

export async function unlocatedContext(files: Record<string, string>, failure = '') {
  const snapshot = {
    files: Object.keys(files),
    read: async (path) => (path in files ? Buffer.from(files[path]) : undefined),
    resolve: async (path) => (path in files ? path : undefined),
  };
  const codebase = new Codebase(snapshot, new AbortController().signal);
  const protection = protectionFor({ isTest: isTestPath, allowTestEdits: false });
  const failures = await readFailures(codebase, { loadErrors: [], output: failure }, [], protection.isTest);
  return {
    codebase,
    protection,
    suspects: [],
    missing: [],
    failures,
    cause: unknownCause,
    proposers: [],
    pointers: { hint: '', files: [] },
  };
}

/** What the repair templates make of `path`, the likeliest first. */
export async function editedTexts(context, path: string) {
  return (await planEdits(context)).map((edit) => textsOf(edit).get(path));
}
