import { withTree, type SyntaxNode } from '../patch/syntax.js';
import type { TestResult, TestRun } from '../runners/test-run.js';
import type { Codebase, SourceFile } from './codebase.js';
import { framesIn, type Frame } from './locate/trace.js';

/** One reason why a run is red, with the test's own code where it can be found. */
export interface Failure {
  name: string;
  text: string;
  frames: Frame[];
  test?: TestSource;
}

export interface TestSource {
  file: SourceFile;
  /** Of the test, or of the test's helper in which it failed. From 0, inclusive. */
  startRow: number;
  endRow: number;
  /** The statement that failed. */
  failing?: { startRow: number; endRow: number };
}

const mostFailures = 8;
const testTypes =
  /^(function_definition|function_declaration|function_item|method_declaration|arrow_function|function_expression)$/;

export async function readFailures(
  codebase: Codebase,
  run: TestRun,
  red: readonly TestResult[],
  isTest: (path: string) => boolean,
): Promise<Failure[]> {
  const sources: { name: string; text: string; file?: string; line?: number }[] = [
    ...red.map((test) => ({ ...test, text: test.failure ?? 'It did not pass.' })),
    ...run.loadErrors.map(({ file, message }) => ({ name: '', file, text: message })),
  ];
  if (sources.length === 0) sources.push({ name: '', text: run.output });
  return Promise.all(
    sources.slice(0, mostFailures).map(async ({ name, text, file, line }) => {
      const frames = framesIn(text, codebase.snapshot.files, file);
      const failedAt = await findTestFrame(codebase, frames, isTest);
      const source = await codebase.file(
        failedAt?.path ?? file ?? frames.find((frame) => isTest(frame.path))?.path ?? '',
      );
      const row = failedAt?.row ?? (line ? line - 1 : source && rowNaming(source, name));
      const test = source && row !== undefined ? await testAround(source, row, failedAt !== undefined) : undefined;
      return { name, text, frames, test };
    }),
  );
}

/** The lines that say what went wrong, within `maxChars`, free of what differs from run to run. */
export function condense(text: string, maxChars: number): string {
  const noise =
    /node:internal|\(node:|node_modules|site-packages|<anonymous>[:\d]*\)?$|^\s*([~^_=⎯-]+ ?)*$|RUST_BACKTRACE|^\s*(generatedMessage|code|operator|diff|duration_ms|failureType):|^\s*(Error Trace|Test):\s|^E\s*(Use -v .*)?$|^\s*throw err;/;
  const all = text
    .split('\n')
    .map((line) =>
      line
        .slice(0, 240)
        .trimEnd()
        .replace(/0x[0-9a-f]{6,}/g, '0x…')
        .replace(/ ?\(?\b\d+(\.\d+)? ?m?s\)| in \d+\.\d+s/g, ''),
    )
    .filter((line) => !noise.test(line));
  // Of a run of lines that differ only in their numbers, as a log's do, the first two are enough.
  const shape = (index: number): string | undefined => all[index]?.replace(/\d+/g, '');
  const lines = [
    ...new Set(all.filter((_, index) => shape(index) !== shape(index - 1) || shape(index) !== shape(index - 2))),
  ];
  const telling = /^E\s|^>|assert|error|exception|expected|actual|fail|panic|\bgot\b|\bwant|mismatch|not ok|!==?/i;
  const distance = new Array<number>(lines.length).fill(Infinity);
  lines.forEach((line, index) => {
    if (!telling.test(line)) return;
    for (const [offset, cost] of [
      [0, 0],
      [1, 1],
      [2, 2],
      [-1, 3],
      [3, 3],
      [4, 4],
    ] as const) {
      distance[index + offset] = Math.min(distance[index + offset] ?? 0, cost);
    }
  });
  const order = lines
    .map((_, index) => index)
    .sort(
      (a, b) =>
        (distance[a] === distance[b] ? 0 : (distance[a] ?? 0) - (distance[b] ?? 0)) ||
        (distance[a] === Infinity ? b - a : a - b),
    );
  const chosen = new Set<number>();
  let room = maxChars;
  for (const index of order) {
    room -= (lines[index]?.length ?? 0) + 1;
    if (room < 0 && chosen.size > 0) break;
    chosen.add(index);
  }
  return lines
    .filter((_, index) => chosen.has(index))
    .map((line) => line.replace(/\s{3,}/g, '  '))
    .join('\n');
}

export function isSameFailure(one: Failure, other: Failure): boolean {
  const gist = ({ name, test, text }: Failure): string =>
    JSON.stringify([name, test?.failing?.startRow, condense(text, 400).replace(/(?<=\.\w+):\d+(:\d+)?/g, '')]);
  return gist(one) === gist(other);
}

/** The code around a row of a test file: the test's function, and with `failed` the statement at that row. */
async function testAround(file: SourceFile, row: number, failed: boolean): Promise<TestSource | undefined> {
  if (row < 0 || row >= file.lines.length) return undefined;
  const nearby = { file, startRow: Math.max(0, row - 8), endRow: Math.min(file.lines.length - 1, row + 2) };
  if (!file.language) return { ...nearby, failing: failed ? { startRow: row, endRow: row } : undefined };
  return withTree(file.language, file.text, (root) => {
    const line = file.lines[row] ?? '';
    const column = failed ? line.search(/\S|$/) : Math.max(0, line.trimEnd().length - 1);
    const around: SyntaxNode[] = [];
    for (let node = root.descendantForPosition({ row, column }); node; node = node.parent) around.push(node);
    const statement = around.find((node) => /_statement$|_declaration$/.test(node.type));
    const test = around.find((node) => testTypes.test(node.type));
    const rows = (node: SyntaxNode): { startRow: number; endRow: number } => ({
      startRow: node.startPosition.row,
      endRow: node.endPosition.row,
    });
    // In Go the failing line only reports, and the comparison is in the `if` around it.
    const check =
      file.language?.family === 'go' && /^\s*t\.(Error|Fatal)/.test(line)
        ? around.find((node) => node.type === 'if_statement')
        : undefined;
    const failing = failed ? (check ?? statement) : undefined;
    return { ...nearby, ...(test && rows(test)), failing: failing && rows(failing) };
  });
}

async function findTestFrame(
  codebase: Codebase,
  frames: Frame[],
  isTest: (path: string) => boolean,
): Promise<Frame | undefined> {
  for (const frame of frames) {
    if (isTest(frame.path)) return frame;
    const definitions = (await codebase.file(frame.path))?.definitions ?? [];
    if (definitions.some(({ isTest, startRow, endRow }) => isTest && startRow <= frame.row && frame.row <= endRow))
      return frame;
  }
  return undefined;
}

export function rowNaming(file: SourceFile, name: string): number | undefined {
  const plain = name.replace(/\[.*\]$/s, '');
  const row = plain ? file.lines.findIndex((line) => line.includes(plain)) : -1;
  return row < 0 ? undefined : row;
}
