import type { BatchRecipe, BatchRequest } from './batch-recipe.js';
import type { Folder } from './folder.js';
import type { SourceMaps } from './source-maps.js';
import type { Activity, Processes, StackFrame, Stall, Watch } from './stall.js';
import type { PlannedStep, TestPlan } from './test-plan.js';
import type { ExecutedLines, LoadError, Rerun, TestResult } from './test-run.js';

export interface Runner {
  name: string;
  /** The command that runs the tests of `folder`, if they are this runner's. */
  detect(folder: Folder): Promise<string | undefined> | string | undefined;
  /** Whether these words, which start at the program, start this runner. `script` is the text of a lone argument. */
  recognises(words: readonly string[], script: string): boolean;
  /**
   * Makes the runner report, and run only what is asked. A command that starts no runner that we can see, such as
   * `make test`, is prepared by every runner, through its environment alone: `launch.words` is then absent.
   */
  prepare(launch: Launch): Setup;
  /**
   * Turns a launch that `prepare` has set up for a few tests into a warm process, which speaks warm-protocol.ts. Its
   * `scratch` is the folder that they talk in, and lasts as long as it does. Nothing, if this launch cannot be one.
   */
  warm?(launch: Launch): Setup | undefined;
  /** For a compiled language, where each candidate would cost a build. Nothing, if these tests cannot be in one. */
  batch?(request: BatchRequest): BatchRecipe | undefined;
  /**
   * Set where it can be asked for guesses (`Rerun.isGuess`), and then runs no test that its command leaves out: for
   * whole files, or for the classes and functions at their top level.
   */
  takesGuesses?: 'file' | 'definition';
  /** Whether its coverage tells the tests of one run apart, or it has none. Otherwise that is of a whole run. */
  traces?: 'each-test' | 'nothing';
  /** Takes back a part of `prepare` if the output shows that the command refused it. The command then starts again. */
  mend?(launch: Launch, output: string): Setup | undefined;
  /** Without it, a command with any flag of its own is taken for a part of the suite. */
  dialect?: Dialect;
}

/** One process that is about to start. Its paths are absolute, and in the copy. */
export interface Launch {
  plan: TestPlan;
  step: PlannedStep;
  /** The program and its arguments, without wrappers. Absent when the command is one that we cannot read. */
  words?: string[];
  /** The command for a shell, which is run where there are no words. */
  text: string;
  env: NodeJS.ProcessEnv;
  root: string;
  cwd: string;
  /** This process's own empty folder. */
  scratch: string;
  /** The tests to run. An entry without names stands for its whole unit. To run more than these is only slower. */
  only?: Rerun[];
  coverage: boolean;
  /** Set where the run is to tell what it is busy with. */
  watch?: Watch;
}

/** What is to be different about a launch. */
export interface Setup extends Partial<Pick<Launch, 'words' | 'text'>> {
  /** The variables to set, or to unset. */
  env?: NodeJS.ProcessEnv;
  /** Gives the runner's results. Those of the hooks in runtime/runners are read without one. */
  listener?: Listener;
  /** For a listener that needs both streams in the order of writing. */
  mergesStreams?: boolean;
  /** With this code, a runner that ran nothing has not failed: the named tests may be another step's. */
  noTestsExitCode?: number;
  /** The lines that ran, where they are counted outside any runner. */
  readCoverage?(maps: SourceMaps): ExecutedLines;
}

/** Tells a runner's flags that change which tests run from those that only change how. */
export interface Dialect {
  /** Matches the word after which its own arguments start. */
  start: RegExp;
  harmless: RegExp;
  harmlessWithValue: RegExp;
  /** For a runner that searches a folder that it is given: matches the files that it finds. */
  finds?: RegExp;
  /** Whether, with no arguments, it runs all that another program would with these options. */
  subsumes?(program: string, options: readonly string[]): boolean;
}

export interface Listener {
  /** Each line of the output. A runner that reports in a file needs none. */
  onLine?(line: string): void;
  /** The start of a line that has no end yet. */
  onUnended?(text: string): void;
  /** What the runner is busy with just now. Without it, a test that hangs takes the whole test timeout. */
  activities?(): Activity[];
  /** For a runtime that gives its stack only as it is made to quit. */
  lastStack?(stall: Stall, processes: Processes, over: AbortSignal): Promise<StackFrame[]>;
  /** Nothing, if the runner was never heard. With `wasStopped`, its early end is ours, and no fault. */
  finish(wasStopped?: boolean): RunnerReport | undefined;
}

/** What one runner process said. */
export interface RunnerReport {
  tests: ReportedTest[];
  loadErrors: (LoadError & { base?: string })[];
  /** False if the runner started and never reached its own end. */
  complete: boolean;
  /** Stands in for output that is not meant for people. */
  output?: string;
  executed?: ExecutedLines;
}

/** A test as its runner names it: the id may repeat, and the file may be a built one. */
export interface ReportedTest extends TestResult {
  /** The titles of the suites around it, by which its line is found when the runner gives none. */
  suites?: string[];
  /** The folder that relative paths in `failure` start from, if not the working directory. */
  base?: string;
  executed?: ExecutedLines;
}

export function joinReports(reports: readonly RunnerReport[]): RunnerReport {
  return {
    tests: reports.flatMap((report) => report.tests),
    loadErrors: reports.flatMap((report) => report.loadErrors),
    complete: reports.every((report) => report.complete),
  };
}
