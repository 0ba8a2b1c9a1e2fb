import path from 'node:path';
import { filesBelow } from '../folder.js';
import { isJavaScriptTest } from '../node/package.js';
import type { PlannedStep } from '../test-plan.js';
import { dropFlags, programName } from '../shell.js';
import { unwrap } from './wrappers.js';

/** What decides which tests a step runs. Two ways to write the same run have the same reach. */
export interface Reach {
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

/** `files` are the repository's, root-relative. */
export function reachOf(step: PlannedStep, files: readonly string[]): Reach {
  const all = unwrap(step.words ?? step.text.trim().split(/\s+/)).words;
  const program = step.runner ?? programName(all[0]).replace(/^(python[\d.]*|py)$/, 'python');
  const dialect = dialects[program];
  const fromEnv = optionVariables.flatMap((name) => step.env[name]?.split(/\s+/).filter(Boolean) ?? []);
  const start = all.findIndex((word) => dialect?.start.test(programName(word)));
  let words = [...all.slice(Math.max(start, 0) + 1), ...fromEnv].filter((word) => !/^--watch(All)?=false$/.test(word));
  for (const flags of [anyRunner, ...(dialect ? [dialect] : [])]) {
    words = dropFlags(dropFlags(words, flags.harmlessWithValue, true), flags.harmless);
  }
  if (/^(npm|pnpm|yarn)$/.test(program))
    words = words
      .join(' ')
      .replace(/^(run(-script)? )?(t|tst|test)$/, 'test')
      .split(' ');

  const tests = filesBelow(step.cwd, files).filter(dialect?.isTest ?? isAnyTest);
  const isFree = (index: number): boolean => !/^-[^=]*$/.test(words[index - 1] ?? '');
  const holdsAll = (word: string): boolean => {
    const folder = path.posix.join(word, '/');
    return folder === './' || (tests.length > 0 && tests.every((file) => file.startsWith(folder)));
  };
  if (dialect?.isTest) words = words.filter((word, index) => !(isFree(index) && holdsAll(word)));
  // Alone, `go test` takes one package.
  if (program === 'go test')
    words = words.includes('./...') ? words.filter((word) => word !== './...') : ['.', ...words];

  const isFilter = (word: string): boolean => filters.test(word.replace(/=.*/s, ''));
  const isPick = (word: string, index: number): boolean =>
    isFilter(word) || (step.runner ? !word.startsWith('-') && isFree(index) : index > 0 && isAnyTest(word));
  const options = words.filter((word) => word.startsWith('-') && !isFilter(word));
  return { cwd: step.cwd, program, words, options, picks: words.some(isPick) };
}

interface Flags {
  harmless: RegExp;
  harmlessWithValue: RegExp;
}

interface Dialect extends Flags {
  /** The word after which its own arguments start. */
  start: RegExp;
  /** Only for a runner that searches a folder that it is given. */
  isTest?: (file: string) => boolean;
}

const optionVariables = ['PYTEST_ADDOPTS', 'GOFLAGS', 'NODE_OPTIONS'];

const filters =
  /^(-[kgt]|--?(run|skip|short)|--(f?grep|filter|exact|deselect|lf|last-failed|shard|changed|onlyChanged|testNamePattern|testPathPatterns?|test-(only|shard|(name|skip)-pattern)))$/;

/** Stopping at the first failure is harmless: a green run has still run all. */
const anyRunner: Flags = {
  harmless:
    /^(--|-[qv]+|--(quiet|verbose|silent|(no-)?colou?rs?|bail|failfast|coverage|no-coverage|keepdb|no-?input))$/,
  harmlessWithValue: /^--(reporters?|verbosity)$/,
};

const isPythonTest = (file: string): boolean => /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py(::|$)/.test(file);
const isAnyTest = (file: string): boolean => isPythonTest(file) || isJavaScriptTest(file);

const dialects: Record<string, Dialect | undefined> = {
  pytest: {
    start: /^py\.?test(-3)?$/,
    harmless:
      /^(-[qvxsl]+|-r[a-zA-Z]+|-n(\d+|auto)|--(exitfirst|showlocals|no-header|no-summary|disable-warnings|strict-markers|full-trace|cache-clear|ff|failed-first|cov|cov-branch|no-cov))$/,
    harmlessWithValue: /^(-[nprW]|--(tb|maxfail|durations|capture|timeout|junit-?xml|cov-report|log-(cli-)?level))$/,
    isTest: isPythonTest,
  },
  unittest: {
    start: /^unittest$/,
    harmless: /^(discover|-[bcf]|--(buffer|catch|locals))$/,
    harmlessWithValue: /^--durations$/,
  },
  jest: {
    start: /^(jest|test)$/,
    harmless: /^(-[ib]|--(ci|runInBand|forceExit|detectOpenHandles|no-cache|passWithNoTests))$/,
    harmlessWithValue: /^(-w|--(maxWorkers|testTimeout))$/,
    isTest: isJavaScriptTest,
  },
  vitest: {
    start: /^vitest$/,
    harmless: /^(run|--(run|no-watch|passWithNoTests))$/,
    harmlessWithValue: /^--(maxWorkers|testTimeout|pool)$/,
    isTest: isJavaScriptTest,
  },
  mocha: {
    start: /^(_?mocha|ts-mocha)$/,
    harmless: /^(-[bcCp]|--(exit|parallel|full-trace|check-leaks|forbid-only))$/,
    harmlessWithValue: /^(-[Rtj]|--(timeout|slow|jobs))$/,
  },
  'node:test': {
    start: /^(node|tsx)$/,
    harmless: /^--(test|test-force-exit|experimental-test-coverage|no-warnings|enable-source-maps|max-old-space-size)$/,
    harmlessWithValue: /^--test-(reporter(-destination)?|concurrency|timeout)$/,
    isTest: isJavaScriptTest,
  },
  'go test': {
    start: /^test$/,
    harmless: /^--?(v|race|cover|json|failfast)$/,
    harmlessWithValue: /^--?(p|count|timeout|parallel|shuffle|vet|cover(mode|pkg|profile))$/,
  },
  'cargo test': {
    start: /^(test|t)$/,
    harmless: /^--(no-fail-fast|locked|offline|frozen|release|no-?capture|show-output)$/,
    harmlessWithValue: /^(-j|--(jobs|test-threads))$/,
  },
};
