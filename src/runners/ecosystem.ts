import type { Checker } from './checker.js';
import type { Folder, ProjectFiles } from './folder.js';
import type { SandboxNeeds } from './furnishing.js';
import type { Launch, Runner, Setup } from './runner.js';
import type { PlannedStep, Step, TestPlan } from './test-plan.js';

/**
 * All that is particular to one language and its tools. It lives in one folder, and ecosystems.ts names it. Only the
 * first three members are needed: what happens without each of the others is safe, if slower or less helpful.
 */
export interface Ecosystem {
  name: string;
  /** Matches the root-relative paths of its code. Of two ecosystems in a folder, that with more files is tried first. */
  sources: RegExp;
  /** The first that detects its tests in a folder is chosen. */
  runners: readonly Runner[];
  checkers?: readonly Checker[];
  /** Matches the files that describe a package. Tests are looked for in their folders, and at the root. */
  manifests?: RegExp;
  /** Matches the files that surely hold tests. One that a red run never reports shows that the run was cut short. */
  testFiles?: RegExp;

  /** The command that the folder itself declares for its tests. It comes before what any runner detects. */
  detect?(folder: Folder): string | undefined;
  commands?: Commands;
  /** Adds what the tests need and their command does not say, such as a build or an interpreter. */
  complete?(outline: PlanOutline, project: ProjectFiles, stepsOf: StepReader): Promise<PlanOutline>;
  /** For every step of every plan, before its runner prepares it. `sandboxEnv` lacks the step's own variables. */
  prepare?(launch: Launch, sandboxEnv: NodeJS.ProcessEnv): Setup;
  faults?: Faults;
  sandbox?: SandboxNeeds;
  canaries?: Canaries;
  /** Without it, and without a wall or a guard in the runtime, no patch to its code is run unless a person allows it. */
  effects?: Effects;
}

/** How its commands read. A command that we cannot read runs as it is written. */
export interface Commands {
  /** Replaces each call of a package's script by that script's own steps. */
  expand?(steps: readonly Step[], project: ProjectFiles): Step[];
  wrappers?: readonly Wrapper[];
  /** Matches the names of its programs, where a wrapper starts one. */
  programs?: RegExp;
  /** Each matches a command from its program's name on. A `report` is a chore that needs no network. */
  tools?: Partial<Record<'check' | 'build' | 'chore' | 'report', RegExp>>;
  /** The variables that hold further arguments. */
  optionVariables?: readonly string[];
  /** The one way to write a call that has several. The first word is the runner's name, or else the program's. */
  respell?(words: string[]): string[];
}

/** A program that only starts the next one. */
export interface Wrapper {
  /** Matches a command from the wrapper's name on. */
  opening: RegExp;
  /** Asked where a runner is wrapped. A wrapper that only finds a program costs its start-up in every run. */
  isNeeded?(words: readonly string[], launch: Launch): boolean;
}

export type PlanOutline = Pick<TestPlan, 'cwd' | 'steps' | 'unbuiltTests' | 'python'>;

/** The steps of a command that starts in a root-relative folder. */
export type StepReader = (command: string, cwd: string) => PlannedStep[];

/** How its tools say that something is wrong. `root` is the copy. */
export interface Faults {
  /** What `text` says is not installed, and the next step. A module of the project's own is the project's to mend. */
  missingDependency?(text: string, plan: TestPlan, root: string): string | undefined;
  /** The same for all else that no patch can mend: a package or a toolchain that is too old, a setting, a migration. */
  needsSetup?(text: string, plan: TestPlan, root: string): string | undefined;
  /** Captures the environment variable that an error misses. */
  unsetVariable?: RegExp;
  /** What is not installed, for a program that no shell found. */
  missingProgram?(name: string, plan: TestPlan, root: string): string | undefined;
  /** The error of a runner that broke down before any test, where no code of the project had a part in it. */
  breakdown?(output: string, root: string): string | undefined;
  /** Matches the output of a runner that fails only because it found no test. */
  noTests?: RegExp;
  /** Frames outside the project are dropped. `file` captures a frame's file, and `source` matches its lines below. */
  frames?: readonly { file: RegExp; source?: RegExp }[];
}

/** Versions of a file that show whether the tests load it. Without them, the file is replaced by bytes that are no code. */
export interface Canaries {
  files: RegExp;
  /** Valid code that fails when it is loaded or compiled, with `word` in its error. If it can, it first makes `mark`. */
  failing(source: Buffer, mark: string, word: string): Buffer;
  /** Code that makes the file `mark`, and goes on as `source` does. */
  marking?(source: Buffer, mark: string): Promise<Buffer> | Buffer;
  /** Whether each file fails by itself, even in a project that has another broken one. */
  needsNoBuild?: boolean;
}

/** How code is seen to delete, write, spawn or connect, or to hide what it does. It takes a grammar in patch/. */
interface Effects {
  calls: RegExp;
  /** The import in `source` that lets code with these words do the same under another name. */
  imported?(words: ReadonlySet<string>, source: string, sources: SourceFiles): string | undefined;
}

export interface SourceFiles {
  files: readonly string[];
  read(file: string): Buffer | undefined;
}
