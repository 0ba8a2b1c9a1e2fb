import type { Problem } from '../fix-rate/humanevalfix.js';

export interface Assertion {
  code: string;
  /** One that runs on, or needs the lines around it, is `unusable`. */
  result: 'passed' | 'failed' | 'unusable';
}

/** What the benchmark needs of the tasks in one language. A `source` is a whole solution, with its prompt. */
export interface Language {
  /** The solution's file. */
  path: string;
  /** Matches a docstring or a comment that may hold examples. */
  documentation: RegExp;
  assertions(problem: Problem, source: string): Promise<Assertion[]>;
  project(problem: Problem, source: string, assertions: string[]): Record<string, string>;
  /** Whether it passes the task's whole test, and agrees with the canonical solution on inputs that no test holds. */
  isRight(problem: Problem, source: string): Promise<boolean>;
}

/** What a project has after one bug report: the assertions that the bug passes, and the first that it fails. */
export function cutDown(assertions: Assertion[]): string[] | undefined {
  const first = assertions.find(({ result }) => result !== 'passed');
  if (first?.result !== 'failed') return undefined;
  return assertions.filter((one) => one === first || one.result === 'passed').map(({ code }) => code);
}
