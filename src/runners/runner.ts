import type { Folder } from './folder.js';
import type { ExecutedLines, LoadError, Rerun, TestResult } from './test-run.js';

export interface Runner {
  name: string;
  language: 'python' | 'javascript' | 'go' | 'rust';
  /** The command that runs the tests of `folder`, if they are this runner's. */
  detect(folder: Folder): Promise<string | undefined> | string | undefined;
  /** Whether these words, which start at the program, start this runner. `script` is the text of a lone argument. */
  recognises(words: readonly string[], script: string): boolean;
  /**
   * Changes `launch` so that the runner reports, and runs only what is asked. A command that we cannot read is
   * prepared by every runner, through its environment alone. A runner that reports on its output gives a listener.
   */
  prepare(launch: Launch): Listener | undefined;
  /** Takes back what `prepare` did if the output shows that the command refused it. True asks for another start. */
  mend?(launch: Launch, output: string): boolean;
}

/** One process that is about to start. Its paths are absolute, and in the copy. */
export interface Launch {
  /** The runner's program and its arguments. Absent when the command is one that we cannot read. */
  words?: string[];
  env: NodeJS.ProcessEnv;
  root: string;
  cwd: string;
  /** This process's own empty folder. */
  scratch: string;
  /** Root-relative paths of the files that describe packages, such as `go.mod`. */
  manifests: readonly string[];
  /** The tests to run. An entry without names stands for its whole unit. */
  only?: Rerun[];
  coverage: boolean;
  /** Set by a runner that needs both of its streams in the order of writing. */
  mergeStreams?: boolean;
}

export interface Listener {
  onLine(line: string): void;
  /** Nothing, if the runner was never heard. */
  finish(): RunnerReport | undefined;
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
