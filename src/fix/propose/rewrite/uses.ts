import { definitionAt } from '../../../patch/outline.js';
import { fenceNameOf } from '../../../patch/languages.js';
import { sourceOf, type SourceFile } from '../../codebase.js';
import { changedRows } from '../../diagnose/work.js';
import { testAround, type TestSource } from '../../failure.js';
import type { Frame } from '../../locate/trace.js';
import type { Missing } from '../../missing/missing.js';
import { fenced } from '../../reply/code-blocks.js';
import type { Context } from '../../search/context.js';

/** A longer line is data, and a longer import names much else. */
const longestLine = 200;
/** Each costs a parse, and few of them fit. */
const mostRows = 24;
/** A check stands within so many rows of the call that it checks. */
const rowsAfterUse = 3;
/** With less room than this, a test would be its title alone. */
const leastChars = 120;
const assertion = /\b(assert|expect|should|raises|require\.[A-Z]|t\.(Error|Fatal|is|true|deepEqual))/i;

/** The tests that use what is missing, with their assertions, in a block for each file. Each thing gets one before any gets two. */
export async function testsUsing(context: Context, missing: readonly Missing[], maxChars: number): Promise<string[]> {
  const shown = new Map<SourceFile, { imports: Set<string>; tests: Map<number, string> }>();
  const uses = missing.flatMap((one) => one.uses);
  let room = maxChars;
  for (const { path, row } of await rowsOf(context, missing)) {
    const file = await context.codebase.file(path);
    const definition = file && definitionAt(file.definitions, row);
    if (!file || !(context.protection.isTest(path) || definition?.isTest)) continue;
    const own = shown.get(file) ?? { imports: new Set(), tests: new Map() };
    shown.set(file, own);
    if (definition?.kind === 'import') {
      if (definition.end - definition.start < longestLine) own.imports.add(sourceOf(file, definition));
      continue;
    }
    const test = room >= leastChars ? await testAround(file, row, true) : undefined;
    if (!test || [...own.tests.keys()].includes(test.startRow)) continue;
    const rows = uses.filter((use) => use.path === path).map((use) => use.row);
    const text = excerpt(test, [row, ...rows], Math.min(room, Math.max(maxChars / missing.length, maxChars / 2)));
    if ([...own.tests.values()].some((other) => other.includes(text))) continue;
    own.tests.set(test.startRow, text);
    room -= text.length;
  }
  return [...shown].flatMap(([file, { imports, tests }]) => {
    const parts = [[...imports].join('\n'), ...[...tests].sort(([a], [b]) => a - b).map(([, text]) => text)];
    return tests.size > 0 ? fenced(parts.filter(Boolean).join('\n\n'), fenceNameOf(file.path)) : [];
  });
}

/** Where the red tests fail comes first. A class is made once and used in many tests, so their assertions follow. */
async function rowsOf({ codebase, failures, problem }: Context, missing: readonly Missing[]): Promise<Frame[]> {
  const isInRedTest = ({ path, row }: Frame): boolean =>
    failures.some(({ test }) => test?.file.path === path && test.startRow <= row && row <= test.endRow);
  const ranked = missing.flatMap(({ uses }) =>
    uses.toSorted((a, b) => Number(isInRedTest(b)) - Number(isInRedTest(a))).map((use, rank) => ({ use, rank })),
  );
  const rows = ranked.sort((a, b) => a.rank - b.rank).map(({ use }) => use);
  const wholes = missing.filter(({ kind }) => kind === 'class' || kind === 'file' || kind === 'name');
  for (const path of new Set(wholes.flatMap(({ uses }) => uses.map((use) => use.path)))) {
    const written = changedRows(problem.work, path);
    const isNew = (row: number): boolean => written.size === 0 || written.has(row);
    const { lines = [] } = (await codebase.file(path)) ?? {};
    rows.push(...lines.flatMap((line, row) => (isNew(row) && assertion.test(line) ? { path, row } : [])));
  }
  const failing = failures.flatMap(({ test }) =>
    test?.failing ? { path: test.file.path, row: test.failing.startRow } : [],
  );
  return [...rows.slice(0, mostRows), ...(wholes.length > 0 ? failing : [])];
}

/** A test that is too long keeps its title, the uses with their checks, and then its start, where the cases are. */
function excerpt({ file, startRow, endRow }: TestSource, uses: number[], maxChars: number): string {
  const all = Array.from({ length: endRow - startRow + 1 }, (_, index) => startRow + index);
  const lineAt = (row: number): string => file.lines[row]?.slice(0, longestLine) ?? '';
  const own = uses.filter((row) => all.includes(row));
  const afterUses = own.slice(0, 1).flatMap((use) => all.filter((row) => use <= row && row <= use + rowsAfterUse));
  const kept = new Set<number>();
  let room = maxChars;
  for (const row of new Set([startRow, ...afterUses, endRow, ...all])) {
    room -= lineAt(row).trim().length;
    if (room < 0 && kept.size > 1) break;
    kept.add(row);
  }
  const lines = all.flatMap((row) => (kept.has(row) ? lineAt(row) : kept.has(row - 1) ? '...' : []));
  return lines.filter((line) => line.trim()).join('\n');
}
