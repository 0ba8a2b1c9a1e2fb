import type { ProjectConfig } from '../workspace/config.js';

export interface TestPlan {
  /** As shown to the user. */
  command: string;
  /** The detected command that this one was cut from, which also lints or audits. */
  fullCommand?: string;
  /** Root-relative; `.` is the root. */
  cwd: string;
  source: 'given' | 'configured' | 'detected';
  /** The name of the first runner that we can see. */
  runner?: string;
  /** The absolute path of the project's real interpreter. */
  python?: string;
  /** The lint steps that were taken out of the command. */
  checks: { command: string; cwd: string }[];
  /** The chores of a detected script that were left out, as commands. */
  chores: string[];
  /** What is run. */
  steps: PlannedStep[];
  /** What checks the types, apart from `steps`. Empty where those hold the checkers. */
  typeSteps: PlannedStep[];
  /** Test files that can run without the steps that compile. */
  unbuiltTests: string[];
  report?: ProjectConfig['testReport'];
  /** The workspace that the plan was made for. */
  root: string;
  /** Root-relative paths of the files that describe packages. */
  manifests: string[];
}

/** One command of a test script. */
export interface Step {
  /** The command for a shell, without `env`. */
  text: string;
  /** Absent if the command needs more of a shell than words and globs. */
  words?: string[];
  /** The words that a shell would expand to file names. */
  globs: string[];
  env: Record<string, string>;
  /** Root-relative. */
  cwd: string;
  /** The package script that it comes from, and that package's folder. */
  script?: { name: string; folder: string };
  /** The names of the scripts that led to it, its own last. */
  via?: string[];
  /** How a step of a script is run by itself, where it needs what its package manager finds. */
  alone?: { command: string; cwd: string };
}

/**
 * `build` is whatever prepares the tests or tidies up after them. A `check` judges the source without running it.
 * A `chore` has no bearing on the source: an audit, an install, an upload.
 */
export type Role = 'test' | 'build' | 'check' | 'chore';

export interface PlannedStep extends Step {
  role: Role;
  /** The name of the runner that it starts, if we can see that. */
  runner?: string;
  /** The same for a checker of types. */
  checker?: string;
  /** The first of its words, by the program that they belong to, as far as those only start the next one. */
  wrappers: string[][];
  /** Whether it turns source into other files, as against preparing something else, such as a database. */
  compiles?: boolean;
}
