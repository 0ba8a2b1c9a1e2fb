import { definitionAt } from '../patch/outline.js';
import { withTree, type SyntaxNode } from '../patch/syntax.js';
import { holdsTests, type IsTest } from '../runners/test-files/test-files.js';
import { isTestPath } from '../runners/test-paths.js';
import { isTypeError, type TestResult, type TestRun } from '../runners/test-run.js';
import type { Codebase, SourceFile } from './codebase.js';
import { condense } from './condense.js';
import { framesIn, type Frame } from './locate/trace.js';

/** One reason why a run is red, with the test's own code where it can be found. */
export interface Failure {
  name: string;
  text: string;
  frames: Frame[];
  test?: TestSource;
  isHung?: boolean;
  /** Set for a type error. */
  checker?: string;
}

/** From 0, inclusive. */
export type Rows = Record<'startRow' | 'endRow', number>;

/** The rows are those of the test, or of the test's helper in which it failed. */
export interface TestSource extends Rows {
  file: SourceFile;
  /** The statement that failed. */
  failing?: Rows;
}

/** Each costs a parse of its test's file, and further ones mostly repeat the first. */
const mostFailures = 8;
/** Enough to hold the error and its values, and not the log that follows. */
const gistChars = 400;
/** What stands for a test whose function cannot be found. Its setup comes before the row that fails. */
const nearbyRows = { before: 8, after: 2 };
const testTypes =
  /^(function_definition|function_declaration|function_item|method_declaration|arrow_function|function_expression)$/;

export async function readFailures(
  codebase: Codebase,
  run: Pick<TestRun, 'loadErrors' | 'output'>,
  red: readonly TestResult[],
  isTest: IsTest,
): Promise<Failure[]> {
  const sources: { name: string; text: string; file?: string; line?: number; checker?: string; isHung?: boolean }[] = [
    ...mostTellingFirst(red).map((test) => ({ ...test, text: test.failure ?? 'It did not pass.' })),
    ...run.loadErrors.map(({ message, ...error }) => ({ ...error, name: '', text: message })),
  ];
  if (sources.length === 0) sources.push({ name: '', text: run.output });
  return Promise.all(
    sources.slice(0, mostFailures).map(async ({ name, text, file, line, checker, isHung }): Promise<Failure> => {
      if (checker && file && line && !isTest(file))
        return { name, text, frames: [{ path: file, row: line - 1 }], checker };
      const frames = framesIn(text, codebase.files, file);
      const testFrames = name ? frames : await withoutLaunchers(codebase, frames, file);
      const failedAt = await findTestFrame(codebase, testFrames, isTest);
      const source = await codebase.file(failedAt?.path ?? file ?? '');
      const row = failedAt?.row ?? (line ? line - 1 : source && rowNaming(source, name));
      const test = source && row !== undefined ? await testAround(source, row, failedAt !== undefined) : undefined;
      return { name, text, frames, test, ...(checker && { checker }), ...(isHung && { isHung }) };
    }),
  );
}

/** Neither the type errors, nor the tests, nor those of one file may crowd the others out. */
function mostTellingFirst(red: readonly TestResult[]): TestResult[] {
  const [errors, tests] = [red.filter(isTypeError), red.filter((test) => !isTypeError(test))];
  const half = mostFailures / 2;
  const firstOfEachFile = tests.filter(({ file }, index) => file !== tests[index - 1]?.file);
  const ordered = new Set([...tests.slice(0, half), ...firstOfEachFile, ...tests]);
  return [...errors.slice(0, Math.max(half, mostFailures - tests.length)), ...ordered];
}

export function isSameFailure(one: Failure, other: Failure): boolean {
  const gist = ({ name, test, text }: Failure): string =>
    JSON.stringify([name, test?.failing?.startRow, condense(text, gistChars).replace(/(?<=\.\w+):\d+(:\d+)?/g, '')]);
  return gist(one) === gist(other);
}

/** The code around a row of a test file: the test's function, and with `failed` the statement at that row. */
export async function testAround(file: SourceFile, row: number, failed: boolean): Promise<TestSource | undefined> {
  if (row < 0 || row >= file.lines.length) return undefined;
  const nearby = {
    file,
    startRow: Math.max(0, row - nearbyRows.before),
    endRow: Math.min(file.lines.length - 1, row + nearbyRows.after),
  };
  if (!file.language) return { ...nearby, failing: failed ? { startRow: row, endRow: row } : undefined };
  return withTree(file.language, file.text, (root) => {
    const line = file.lines[row] ?? '';
    const column = failed ? line.search(/\S|$/) : Math.max(0, line.trimEnd().length - 1);
    const around: SyntaxNode[] = [];
    for (let node = root.descendantForPosition({ row, column }); node; node = node.parent) around.push(node);
    const statement = around.find((node) => /_statement$|_declaration$/.test(node.type));
    const test = around.find((node) => testTypes.test(node.type));
    const rows = (node: SyntaxNode): Rows => ({ startRow: node.startPosition.row, endRow: node.endPosition.row });
    // In Go the failing line only reports, and the comparison is in the `if` around it.
    const onlyReports = file.language?.family === 'go' && /^\s*t\.(Error|Fatal)/.test(line);
    const check = onlyReports ? around.find((node) => node.type === 'if_statement') : undefined;
    const failing = failed ? (check ?? statement) : undefined;
    return { ...nearby, ...(test && rows(test)), failing: failing && rows(failing) };
  });
}

/** Where no test is named, a script or a set-up file that only leads to the error is no test. `own` is the file that did not load. */
async function withoutLaunchers(codebase: Codebase, frames: Frame[], own: string | undefined): Promise<Frame[]> {
  const kept: Frame[] = [];
  for (const frame of frames) {
    const { path } = frame;
    const isWhereItFails = frame === frames[0] && isTestPath(path);
    if (path === own || isWhereItFails || holdsTests(path, (await codebase.text(path)) ?? '')) kept.push(frame);
  }
  return kept;
}

async function findTestFrame(codebase: Codebase, frames: Frame[], isTest: IsTest): Promise<Frame | undefined> {
  for (const frame of frames) {
    if (isTest(frame.path)) return frame;
    if (definitionAt((await codebase.file(frame.path))?.definitions ?? [], frame.row)?.isTest) return frame;
  }
  return undefined;
}

export function rowNaming(file: SourceFile, name: string): number | undefined {
  const plain = name.replace(/\[.*\]$/s, '');
  const row = plain ? file.lines.findIndex((line) => line.includes(plain)) : -1;
  return row < 0 ? undefined : row;
}
