import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { changedFiles } from '../commits/lay-out.js';
import { textIn } from '../commits/offer.js';
import { venvPython } from '../commits/task.js';
import { isTest } from './lay-out.js';
import type { Day } from './list.js';

export interface Tests {
  isGreen: boolean;
  passed: number;
  output: string;
}

interface Runner {
  testFile: RegExp;
  words(files: string[], root: string): string[];
  passed(output: string): number;
}

/** Far above any of these runs. It only ends a patch that hangs. */
const timeoutMs = 180_000;

const lastMatch = (output: string, pattern: RegExp): number[] =>
  [...output.matchAll(pattern)].at(-1)?.slice(1).map(Number) ?? [];

const node: Runner = {
  testFile: /\.test\.[jt]s$/,
  words: (files, root) =>
    textIn(root, 'package.json').includes('"vitest"') ? ['vitest', 'run', ...files] : ['jest', '--ci', '-i', ...files],
  passed: (output) => lastMatch(output, /^\s*Tests\b.*?(\d+) passed/gm)[0] ?? 0,
};

const runners: Record<string, Runner> = {
  Python: {
    testFile: /test_\w+\.py$/,
    words: (files) => [venvPython, '-m', 'pytest', ...files],
    passed: (output) => lastMatch(output, /(\d+) passed/g)[0] ?? 0,
  },
  JavaScript: node,
  TypeScript: node,
  Go: {
    testFile: /_test\.go$/,
    words: (files) => [
      'go',
      'test',
      '-count=1',
      '-v',
      ...new Set(files.map((file) => `./${path.posix.dirname(file)}`)),
    ],
    passed: (output) => output.match(/--- PASS/g)?.length ?? 0,
  },
  Java: {
    testFile: /\.java$/,
    words: (files) => ['mvn', '-B', 'test', `-Dtest=${files.map((file) => path.posix.basename(file, '.java'))}`],
    passed(output) {
      const [all = 0, ...others] = lastMatch(
        output,
        /Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)/g,
      );
      return others.reduce((rest, count) => rest - count, all);
    },
  },
};

/** One plain run, outside any sandbox, of the test files in `root` that the commit changes. */
export async function runChangedTests(clone: string, day: Day, root: string): Promise<Tests> {
  const runner = runners[day.language];
  const files = changedFiles(clone, day.commit).filter(
    (file) => isTest(file) && runner.testFile.test(file) && fs.existsSync(path.join(root, file)),
  );
  const [program, ...args] = runner.words(files, root);
  const run = await execa(program, args, {
    cwd: root,
    // In CI, a runner does not store the snapshots that are missing.
    env: { CI: '1' },
    preferLocal: true,
    timeout: timeoutMs,
    stdin: 'ignore',
    all: true,
    reject: false,
  });
  const output = stripVTControlCharacters(run.all || (run.shortMessage ?? ''));
  return { isGreen: !run.failed, passed: runner.passed(output), output };
}
