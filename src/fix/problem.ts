import path from 'node:path';
import { Codebase } from './codebase.js';
import { readFailures, type Failure } from './failure.js';
import { isTestPath, protectionFor, type Protection } from './guard/protected-paths.js';
import { History } from './locate/history.js';
import { takeBaseline } from './prove/baseline.js';
import { Judge } from './prove/judge.js';
import { Regressions } from './prove/regressions.js';
import { fromRoot, type Ending, type Run } from './run.js';

/** The red tests and all that stays the same for every patch of a run. */
export interface Problem {
  run: Run;
  judge: Judge;
  /** The snapshot, with no edit kept. */
  codebase: Codebase;
  protection: Protection;
  history: History;
  /** Of the baseline. */
  failures: Failure[];
  /** The files of the targets or, where the command gives no tests, those that it names. */
  testFiles: string[];
}

/** Runs the baseline. Where it is green or cannot run, that is the ending. */
export async function readProblem(run: Run, slowSuiteMs?: number): Promise<Problem | Ending> {
  const codebase = new Codebase(run.sandbox, run.front.cancel);
  const baseline = await takeBaseline(run, codebase);
  if ('outcome' in baseline) return baseline;
  run.front.report({ kind: 'targets', tests: baseline.targets });

  const scripts = await filesOfCommand(run);
  const reported = await filesOfTests(
    codebase,
    baseline.run.tests.map((test) => test.file),
  );
  const protection = protectionFor({
    protectedPaths: run.config.protectedPaths,
    testFiles: new Set([
      ...reported,
      ...scripts.filter((path) => !(run.request.files ?? []).some((file) => fromRoot(run, file) === path)),
    ]),
    allowTestEdits: run.request.allowTestEdits ?? false,
  });
  const failures = await readFailures(
    codebase,
    { ...baseline.run, loadErrors: baseline.unloaded },
    baseline.targets,
    protection.isTest,
  );
  const testFiles = [
    ...new Set([...[...baseline.targets, ...baseline.unloaded].flatMap((one) => one.file ?? []), ...scripts]),
  ];
  const judge = new Judge(run, baseline, new Regressions(run, baseline, slowSuiteMs));
  return { run, judge, codebase, protection, history: new History(run.root), failures, testFiles };
}

/** Rust's tests, and doctests, share their file with the code that they test, so that file must stay open to a patch. */
async function filesOfTests(codebase: Codebase, files: (string | undefined)[]): Promise<string[]> {
  const pure: string[] = [];
  for (const path of new Set(files)) {
    if (!path || isTestPath(path) || path.endsWith('.rs')) continue;
    if (!/^\s*>>> |import\.meta\.vitest/m.test((await codebase.text(path)) ?? '')) pure.push(path);
  }
  return pure;
}

/** The scripts that the test command starts, such as `check.sh`: editing one is editing the test. */
async function filesOfCommand({ plan, sandbox }: Run): Promise<string[]> {
  const files: string[] = [];
  for (const step of plan.steps.filter(({ runner }) => !runner)) {
    const words = step.words ?? step.text.split(/\s+/);
    const isScript = (index: number): boolean =>
      index === 0 ||
      /(^|[\\/])(node|tsx|python[\d.]*|ruby|perl|php|lua|bash|sh|zsh|deno|bun)(\.exe)?$/.test(
        words.slice(0, index).findLast((word) => !word.startsWith('-')) ?? '',
      );
    for (const word of words.filter((_, index) => isScript(index))) {
      const file = await sandbox.resolve(path.posix.join(step.cwd, word));
      if (file) files.push(file);
    }
  }
  return files;
}
