import fs from 'node:fs';
import path from 'node:path';
import type { RunProblem, TestRun } from '../runners/test-run.js';
import { isUnder, realPathOf, within } from '../workspace/paths.js';
import type { Prepared } from './prepare.js';

const saysMissing =
  /ENOENT|no such file|cannot find|can't (find|open)|not found|not ?exist|no module named|could(n't| not) (find|open|read|resolve)|failed to (load|resolve|read|open)|unable to (open|find|resolve)|no matching files|FileNotFound/i;
const quotedOrBare = /'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`/g;
const endings = ['', '.js', '.cjs', '.mjs', '.ts', '.json', '.node', '.py'];
const mostLines = 50;

/** Whether a run failed for want of a path that the workspace has and the sandbox left out. */
export function findWorkspaceOnlyPath(prepared: Prepared, cwd: string, run: TestRun): RunProblem | undefined {
  const { root, copyRoot, tree } = prepared.copy;
  const failures = [
    ...run.loadErrors.map(({ file, message }) => ({ file, text: message })),
    ...run.tests.filter((test) => test.status === 'failed').map(({ file, failure }) => ({ file, text: failure ?? '' })),
  ];
  // A passing test may print that something is missing, so the whole output counts only when nothing better is known.
  const isSpecific = failures.some(({ text }) => text.includes('\n'));
  const complaints = (isSpecific ? failures : [...failures, { file: undefined, text: run.output }]).flatMap(
    ({ file, text }) =>
      text
        .split('\n')
        .filter((line) => line.length < 2000 && saysMissing.test(line))
        .map((line) => ({ file, line, text })),
  );

  for (const { file, line, text } of complaints.slice(0, mostLines)) {
    // A relative import starts from the file that made it, which the stack names.
    const mentioned = text.slice(0, 5000).match(/[\w@.-]+(\/[\w@.-]+)+\.\w+/g) ?? [];
    const bases = new Set([cwd, '', ...[...(file ? [file] : []), ...mentioned].map((name) => path.dirname(name))]);
    for (const candidate of candidatesIn(line, [...bases], prepared.ignoredFolders)) {
      const relative = within(root, path.resolve(root, candidate));
      if (!relative || isUnder('.git', relative) || !fs.existsSync(path.join(root, relative))) continue;
      if (fs.existsSync(path.join(copyRoot, relative))) continue;
      const real = within(root, realPathOf(path.join(root, relative))) ?? relative;
      if (!tree.kindOf(path.join(copyRoot, real))) return problemFor(real, prepared);
    }
  }
  return undefined;
}

function candidatesIn(line: string, bases: string[], ignoredFolders: string[]): string[] {
  const quoted = [...line.matchAll(quotedOrBare)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  // A plain word of the message is no path, unless the message is about it: "open data: no such file".
  const bare = [
    ...(line.match(/[^\s'"`:,()]*[/\\.][^\s'"`:,()]+/g) ?? []),
    ...(line.match(/[\w-]+(?=: no such)/gi) ?? []),
  ];
  const named = [...quoted, ...bare].flatMap((name) =>
    bases.map((base) => (path.isAbsolute(name) ? name : path.join(base, name))),
  );
  const module = /No module named '([\w.]+)'/.exec(line)?.[1]?.replaceAll('.', '/');
  const packages = module ? ignoredFolders.filter((folder) => `/${folder}`.endsWith(`/${module}`)) : [];
  return [...named.flatMap((name) => endings.map((ending) => name + ending)), ...packages];
}

function problemFor(file: string, { ignoredFolders }: Prepared): RunProblem {
  const folder = ignoredFolders.find((ignored) => isUnder(ignored, file));
  return {
    kind: 'workspace-only-path',
    message:
      `The tests need ${file}, which is in the workspace but not in git, so the sandbox left it out. ` +
      `Add "copyIgnored": ${JSON.stringify([folder ?? file])} to .closed-loop.json, ` +
      'or, if it is built from your source, make the build a part of the test command.',
  };
}
