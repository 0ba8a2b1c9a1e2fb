import type { TestResult } from './test-run.js';

/** The path is root-relative, and the line one-based. */
export interface StackFrame {
  file: string;
  line: number;
  name: string;
  /** A digest of each local variable, where the watch has asked and the runtime shows them. */
  values?: Record<string, string>;
}

/** What a run is busy with, as its runner tells it. */
export interface Activity {
  /** Absent while code loads or sets up, and where the runner cannot name it. */
  test?: Omit<TestResult, 'status'>;
  /** The tests' file, or the runner's unit, if that is known. */
  file?: string;
  /** The project's own, innermost first. Empty where the runtime gives none. */
  frames: StackFrame[];
  /** Where a watcher in the process has timed it. Otherwise it is timed from when it is first told. */
  forMs?: number;
}

/** An activity that goes on. */
export interface Stall extends Activity {
  forMs: number;
  /** How long the run had taken before it. */
  beforeMs: number;
  /** By how much the run's memory has grown since. */
  grownBytes: number;
  /** The runtime gives no stack just now, and `frames` are the last that it gave. */
  isStackOld?: boolean;
}

/** Decides when a run has stalled for too long. */
export interface Watch {
  /** Whether it is worth slowing the tests to know soon, and exactly, which of them is running. */
  isClose: boolean;
  /** How long an activity lasts before its frames come with their `values`. Never, without this. */
  valuesAfterMs?: number;
  /** After `hung` the run ends as red, with the stall as its failure. After `suspect` it ends as cancelled. */
  judge(stall: Stall): Promise<'hung' | 'suspect' | undefined>;
  /** Some runtimes give their stack only as they are stopped. */
  onStop(stall: Stall): void;
}

/** The processes of a running command. */
export interface Processes {
  bytes(): Promise<number>;
  /** Sends SIGQUIT to those that run a program of this name, and says whether there was one. */
  quit(program: string): Promise<boolean>;
}

/** How often a watcher inside a runner's process looks at its stack. */
export function sampleMsOf({ isClose }: Pick<Watch, 'isClose'>): number {
  return isClose ? 250 : 750;
}

/** The same for as long as an activity lasts, and in every run. For a test it is the id. */
export function keyOf({ test, file }: Activity): string {
  return test?.id ?? ` ${file}`;
}

export function subjectOf({ test, file }: Activity): string {
  return test?.id ?? (file ? `The run of ${file}` : 'The start of the tests');
}

/** For a test of which it is not known whether it ends. */
export function stillRunning(stall: Stall, place?: StackFrame): string {
  const where = place && stall.frames.length > 0 ? `, at ${place.file}:${place.line}` : '';
  return `${subjectOf(stall)} was still running after ${Math.round(stall.forMs / 1000)} s${where}.`;
}
