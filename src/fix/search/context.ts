import { isCode } from '../../patch/languages.js';
import { definitionAt } from '../../patch/outline.js';
import type { ExecutedLines, TestResult, TestRun } from '../../runners/test-run.js';
import { stoppable } from '../../workspace/pause.js';
import { UserError } from '../../workspace/user-error.js';
import type { Codebase } from '../codebase.js';
import type { Failure } from '../failure.js';
import { locate, type Pointers } from '../locate/locate.js';
import { measureSpectrum, type CoverageRun } from '../locate/spectrum.js';
import { describeSuspect } from '../locate/suspect.js';
import type { Problem } from '../problem.js';
import type { Brief } from '../propose/proposer.js';
import { fromRoot } from '../job.js';

/** Where the search stands: the edits that it has kept, and what is red with them. */
export interface Footing {
  codebase: Codebase;
  run: TestRun;
  red: TestResult[];
  failures: Failure[];
}

export interface Briefing {
  brief: Brief;
  /** Files that a failing test was seen to run. */
  executed: Set<string>;
}

/** A quick model is shown more than anyone would read. */
const mostListed = 40;

/** Locates the suspects, and gathers what the proposers need. `startClock` is called once the tests have been sampled. */
export async function prepareBrief(
  problem: Problem,
  { codebase, red, failures }: Footing,
  startClock: () => AbortSignal,
): Promise<Briefing> {
  const { run, judge, protection, history, testFiles } = problem;
  run.phase('locate', 'Looking for the fault');
  const pointers = await readPointers(problem);
  const changes = await codebase.changes(codebase.kept);
  const timeoutMs = Math.max(20_000, 3 * judge.baseline.run.durationMs);
  const cover: CoverageRun = (only) => run.test({ changes, only, coverage: true, timeoutMs });
  const isAmbiguous = async (executed: ExecutedLines): Promise<boolean> => {
    const functions = new Set<unknown>();
    for (const [path, lines] of [...executed].filter(([file]) => !protection.isTest(file))) {
      const definitions = (await codebase.file(path))?.definitions ?? [];
      for (const line of lines)
        functions.add([definitionAt(definitions, line - 1)].find((one) => one?.kind === 'function'));
      functions.delete(undefined);
      if (functions.size > 1) return true;
    }
    return false;
  };
  const spectrum =
    red.length > 0
      ? await measureSpectrum(cover, red, judge.baseline.run.tests, isAmbiguous)
      : { failing: [], passing: [] };
  const suspects = await stoppable(startClock(), () =>
    locate({ ...pointers, codebase, protection, history, failures, testFiles, spectrum }),
  );
  const listed = suspects.slice(0, mostListed).map(describeSuspect);
  if (changes.length === 0) run.record.suspects = listed;
  run.front.report({ kind: 'suspects', suspects: listed });
  for (const message of codebase.unreadable.values()) {
    if (!run.record.notes.some((note) => note.message === message))
      run.record.notes.push({ kind: 'unreadable', message });
  }
  const executed = new Set(spectrum.failing.flatMap((lines) => [...lines.keys()]));
  return {
    brief: { codebase, protection, suspects, failures, hint: pointers.hint },
    executed,
  };
}

async function readPointers({ run, codebase, protection }: Problem): Promise<Pointers> {
  const { files: given = [], selection, hint = '' } = run.request;
  const files: string[] = [];
  for (const name of given) {
    const wanted = fromRoot(run, name);
    const file = await run.sandbox.resolve(wanted);
    const within = file
      ? [file]
      : run.sandbox.files.filter((path) => wanted === '' || path.startsWith(`${wanted}/`)).filter(isCode);
    if (within.length === 0) {
      throw new UserError(
        `${name} is not a file of this repository, or git ignores it. Name a source file that git sees.`,
        'unknown-file',
      );
    }
    if (file && !(await codebase.file(file)))
      throw new UserError(codebase.unreadable.get(file) ?? `${file} cannot be read.`, 'unsafe-encoding');
    const reason = file && protection.reasonFor(file);
    if (reason) run.front.report({ kind: 'notice', message: `${reason.message}, so no patch will touch it.` });
    files.push(...within);
  }
  const path = selection && (await run.sandbox.resolve(fromRoot(run, selection.path)));
  return {
    files,
    hint,
    selection:
      selection && path ? { path, startRow: selection.startLine - 1, endRow: selection.endLine - 1 } : undefined,
  };
}
