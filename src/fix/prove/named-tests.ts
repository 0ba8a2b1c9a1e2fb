import { indentOf } from '../../patch/code-lines.js';
import { isCode } from '../../patch/languages.js';
import { isTestPath } from '../../runners/test-paths.js';
import type { TestResult } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import { rowNaming } from '../failure.js';
import { fromRoot, type Repair } from '../repair.js';

/** What the user called a test: its id, its name, its file, or `file:line`. */
export interface TestName {
  given: string;
  /** The files that hold it, where that can be told without running anything. */
  files: string[];
  pick(tests: readonly TestResult[]): TestResult[];
}

/** A name that more files hold is no short cut past the whole suite. Nor is reading a very large suite to find it. */
const mostFiles = 4;
const mostSearched = 2_000;

export async function readTestName(repair: Repair, codebase: Codebase, given: string): Promise<TestName> {
  const [, named = given, line, rest = ''] = /^(.+?\.\w+)(?::(\d+)|((?:::| > ).*))?$/s.exec(given) ?? [];
  const file = (await repair.sandbox.resolve(fromRoot(repair, named))) ?? (await repair.sandbox.resolve(named));
  if (!file) return { given, files: await filesNaming(codebase, given), pick: (tests) => byName(tests, given) };
  const source = await codebase.file(file);
  const pick = (tests: readonly TestResult[]): TestResult[] => {
    const own = tests.filter(
      (test) => test.file === file || (!test.file && source && rowNaming(source, test.name) !== undefined),
    );
    if (rest) return byName(own, rest.replace(/^(::| > )/, ''));
    if (!line || !source) return own;
    const startOf = (test: TestResult): number =>
      test.line ? test.line - 1 : (rowNaming(source, test.name) ?? Infinity);
    return byRow(own, startOf, source.lines, Number(line) - 1);
  };
  return { given, files: [file], pick };
}

/** The closest kind of match wins, so `test_fee` does not bring `test_fee_rounding` along. */
function byName(tests: readonly TestResult[], name: string): TestResult[] {
  const escaped = name.replace(/[^\w\s]/g, '\\$&');
  const wholePart = new RegExp(`(^|::| > |[./])${escaped}($|::| > |[[/.])`);
  const spaced = (text: string): string => text.replace(/::| > /g, ' ');
  const kinds = [
    (test: TestResult) => test.id === name,
    (test: TestResult) => test.name === name || wholePart.test(test.id),
    (test: TestResult) => spaced(test.id).includes(spaced(name)),
  ];
  return kinds.map((matches) => tests.filter(matches)).find((found) => found.length > 0) ?? [];
}

/** The tests in the block that the row opens, such as a class or a `describe`, or else the test that starts above it. */
function byRow(tests: TestResult[], startOf: (test: TestResult) => number, lines: string[], row: number): TestResult[] {
  const depth = indentOf(lines[row] ?? '').length;
  const after = lines.findIndex((text, index) => index > row && text.trim() !== '' && indentOf(text).length <= depth);
  const within = tests.filter((test) => startOf(test) >= row && startOf(test) < (after < 0 ? lines.length : after));
  const nearest = Math.max(...tests.map(startOf).filter((start) => start <= row));
  if (within.length > 0) return within;
  return nearest >= 0 ? tests.filter((test) => startOf(test) === nearest) : tests;
}

async function filesNaming(codebase: Codebase, name: string): Promise<string[]> {
  const own =
    name
      .replace(/\[.*\]$/s, '')
      .split(/::| > /)
      .at(-1) ?? name;
  const files: string[] = [];
  for (const path of codebase.snapshot.files
    .filter((file) => isTestPath(file) && isCode(file))
    .slice(0, mostSearched)) {
    if ((await codebase.snapshot.read(path))?.includes(own)) files.push(path);
    if (files.length > mostFiles) return [];
  }
  return files;
}
