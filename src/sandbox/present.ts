import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestRun } from '../runners/test-run.js';
import { escapeRegExp } from '../workspace/text.js';
import type { Prepared } from './prepare.js';

/** A text as it may leave the sandbox: it reads the same in every sandbox, names the user's files, and has no secret. */
export function presentText({ copy, home, mask }: Prepared, text: string): string {
  const relative = text.replace(placeOf(copy.copyRoot), (_, separator?: string) => (separator ? '' : '.'));
  return mask(relative.replace(placeOf(home.folder), '~$1'));
}

/** The ids of tests stay as they are, since tests are found again by them. */
export function presentRun(prepared: Prepared, run: TestRun): TestRun {
  const present = (text: string): string => presentText(prepared, text);
  const { problem, types } = run;
  return {
    ...run,
    output: present(run.output),
    tests: run.tests.map((test) => (test.failure ? { ...test, failure: present(test.failure) } : test)),
    loadErrors: run.loadErrors.map((error) => ({ ...error, message: present(error.message) })),
    ...(types && {
      types: {
        ...types,
        errors: types.errors.map((error) => ({
          ...error,
          id: present(error.id),
          name: present(error.name),
          failure: present(error.failure ?? ''),
        })),
        fault: types.fault && { ...types.fault, message: present(types.fault.message) },
      },
    }),
    // The user has to see which path or address the tests asked for, even if an ignored file named it.
    problem:
      problem && problem.kind !== 'needs-permission' ? { ...problem, message: present(problem.message) } : problem,
    ...(run.stopped && { stopped: { ...run.stopped, message: present(run.stopped.message) } }),
  };
}

function placeOf(folder: string): RegExp {
  const spellings = new Set([pathToFileURL(folder).href, folder, folder.replaceAll(path.sep, '/')]);
  return new RegExp(`(?:${[...spellings].map(escapeRegExp).join('|')})(?:([/\\\\])|(?![\\w-]))`, 'g');
}
