import path from 'node:path';
import { ecosystems, runnerNamed, runners } from '../ecosystems.js';
import { filesBelow } from '../folder.js';
import { callOf, dropFlags, programName } from '../shell.js';
import type { PlannedStep } from '../test-plan.js';

/** What decides which tests a step runs. Two ways to write the same run have the same scope. */
export interface StepScope {
  /** Root-relative. */
  cwd: string;
  /** The runner's name, or the program's where we know no runner. */
  program: string;
  /** Its arguments, without those that only change how it runs or reports. */
  words: string[];
  /** The flags among `words` that are not known to only filter. */
  options: string[];
  /** Whether it can be seen to pick some tests, with no suite to hold it against. */
  picks: boolean;
}

/** These mean the same to every program. Stopping at the first failure is harmless: a green run has still run all. */
const harmless =
  /^(--|-[qv]+|--(quiet|verbose|silent|(no-)?colou?rs?|bail|failfast|coverage|no-coverage|keepdb|no-?input))$/;
const harmlessWithValue = /^--(reporters?|verbosity)$/;
const filter =
  /^(-[kgt]|--?(run|skip|short)|--(f?grep|filter|exact|deselect|lf|last-failed|shard|changed|onlyChanged|testNamePattern|testPathPatterns?|test-(only|shard|(name|skip)-pattern)))(=|$)/;

/** `files` are the repository's, root-relative. */
export function scopeOf(step: PlannedStep, files: readonly string[]): StepScope {
  let call = [step.runner ?? programName(callOf(step)[0]), ...argumentsOf(step)];
  for (const { commands } of ecosystems) call = commands?.respell?.(call) ?? call;
  const [program = '', ...args] = call;

  const finds = runnerNamed(step.runner)?.dialect?.finds;
  const tests = filesBelow(step.cwd, files).filter((file) => finds?.test(file));
  const holdsAll = (word: string): boolean => {
    const folder = path.posix.join(word, '/');
    return folder === './' || (tests.length > 0 && tests.every((file) => file.startsWith(folder)));
  };
  const words = finds ? args.filter((word, index) => mayBeValue(args, index) || !holdsAll(word)) : args;

  const namesTests = (word: string, index: number): boolean =>
    step.runner
      ? !word.startsWith('-') && !mayBeValue(words, index)
      : index > 0 && runners.some(({ dialect }) => dialect?.finds?.test(word));
  return {
    cwd: step.cwd,
    program,
    words,
    options: words.filter((word) => word.startsWith('-') && !filter.test(word)),
    picks: words.some((word, index) => filter.test(word) || namesTests(word, index)),
  };
}

/** Those on the command line and those in variables, without the harmless ones. */
function argumentsOf(step: PlannedStep): string[] {
  const dialect = runnerNamed(step.runner)?.dialect;
  const call = callOf(step);
  const start = call.findIndex((word) => dialect?.start.test(programName(word)));
  const variables = ecosystems.flatMap(({ commands }) => commands?.optionVariables ?? []);
  const fromEnv = variables.flatMap((name) => step.env[name]?.match(/\S+/g) ?? []);
  const words = dropFlags([...call.slice(Math.max(start, 0) + 1), ...fromEnv], harmless, harmlessWithValue);
  return dialect ? dropFlags(words, dialect.harmless, dialect.harmlessWithValue) : words;
}

function mayBeValue(words: readonly string[], index: number): boolean {
  return /^-[^=]*$/.test(words[index - 1] ?? '');
}
