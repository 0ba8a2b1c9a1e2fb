import { posix } from 'node:path';
import { definitionAt, isInside } from '../../../patch/outline.js';
import { namedChildren, withTree, type SyntaxNode } from '../../../patch/syntax.js';
import { sourceOf, type SourceFile } from '../../codebase.js';
import type { Rows, TestSource } from '../../failure.js';
import type { Place } from '../../locate/suspect.js';
import type { Context } from '../../search/context.js';
import { identifiersOf } from '../../words.js';
import { usedBy } from './used.js';

const hookName = /^((async)?[sS]etUp(Class|Module|TestData)?|setup(_method|_class|_function|_module)?)$/;
const hookMark = /autouse\s*=\s*True|@Before(Each|All|Class|Method)?\b/;
const hookCall = /^(\w+\.)?before(Each|All)?\(/;
/** Helpers that helpers use still say what the test is given. Further ones seldom do. */
const mostSteps = 2;

/** The test code that prepares a test, nearest first: its hooks and fixtures, and the helpers and tables that it uses. */
export async function setUpOf(context: Context, test: TestSource): Promise<TestSource[]> {
  const found = [test];
  const add = (sources: TestSource[]): void => {
    for (const source of sources) if (!found.some((other) => overlaps(source, other))) found.push(source);
  };
  const shared = await conftestsOf(context, test.file);
  add(await aroundCallback(test));
  add(hooksOf(test, shared).map(asSource));
  for (let [step, from] = [0, 0]; step < mostSteps; step++) {
    const users = found.slice(from);
    from = found.length;
    for (const user of users) {
      const code = textOf(user);
      const used = await usedBy(context, user.file, code, definitionAt(user.file.definitions, user.endRow));
      const helpers = used.filter(({ file, definition }) => context.protection.isTest(file.path) || definition.isTest);
      add([...fixturesOf(code, [test.file, ...shared]), ...helpers.flatMap(withMethods)].map(asSource));
    }
  }
  return found.slice(1);
}

/** The test with its decorators, or with the call or the loop that gives it its cases. */
export async function withItsCases(test: TestSource): Promise<TestSource> {
  const { file, startRow, endRow } = test;
  const definition = definitionAt(file.definitions, startRow);
  if (definition?.kind === 'function' && definition.endRow === endRow)
    return { ...test, startRow: definition.startRow };
  const [own, ...outer] = await statementsAround(test);
  const loop = outer.find(({ head }) => /^for\b|\.forEach\(|^describe\.each\b/.test(head));
  const whole = loop ?? own;
  return whole ? { ...test, startRow: whole.startRow, endRow: Math.max(endRow, own?.endRow ?? 0) } : test;
}

export function textOf({ file, startRow, endRow }: TestSource): string {
  return file.lines.slice(startRow, endRow + 1).join('\n');
}

export function overlaps(one: TestSource, other: TestSource): boolean {
  return one.file === other.file && one.startRow <= other.endRow && other.startRow <= one.endRow;
}

/** In Go and Rust, a type's methods stand outside it. */
function withMethods(place: Place): Place[] {
  const { name } = place.definition;
  return [
    place,
    ...placesIn([place.file]).filter(({ definition }) => definition.symbol === `${name}.${definition.name}`),
  ];
}

function asSource({ file, definition: { startRow, endRow } }: Place): TestSource {
  return { file, startRow, endRow };
}

async function conftestsOf({ codebase }: Context, { path, language }: SourceFile): Promise<SourceFile[]> {
  if (language?.family !== 'python') return [];
  const paths = codebase.files
    .filter((one) => posix.basename(one) === 'conftest.py' && path.startsWith(one.replace(/conftest\.py$/, '')))
    .sort((a, b) => b.length - a.length);
  return (await Promise.all(paths.map((one) => codebase.file(one)))).filter((file) => file !== undefined);
}

/** Those of its class, of the classes that this one extends, and of its file. */
function hooksOf({ file, endRow }: TestSource, shared: SourceFile[]): Place[] {
  const own = definitionAt(file.definitions, endRow);
  const bases = identifiersOf(own?.parent ? file.text.slice(own.parent.start, own.parent.bodyStart) : '');
  return placesIn([file, ...shared]).filter(({ file: home, definition }) => {
    const { name, parent, start, coreStart } = definition;
    const applies =
      !parent || (home === file && own !== undefined && (isInside(own, parent) || bases.has(parent.name)));
    return applies && (hookName.test(name) || hookMark.test(home.text.slice(start, coreStart)));
  });
}

/** pytest finds a fixture by a parameter's name, in the nearest file. */
function fixturesOf(code: string, files: SourceFile[]): Place[] {
  const names = identifiersOf([...code.matchAll(/(?:\bdef \w+|usefixtures)\(([^)]*)/g)].map(([, list]) => list).join());
  const fixtures = placesIn(files).filter(({ file, definition }) => /^@.*fixture/.test(sourceOf(file, definition)));
  return [...names].flatMap((name) => fixtures.find(({ definition }) => definition.name === name) ?? []);
}

function placesIn(files: SourceFile[]): Place[] {
  return files.flatMap((file) =>
    file.definitions.filter(({ kind }) => kind === 'function').map((definition) => ({ file, definition })),
  );
}

/** In JavaScript, the hooks of the suites around a test, and what those suites declare for it. */
async function aroundCallback(test: TestSource): Promise<TestSource[]> {
  const siblings = (await statementsAround(test)).flatMap((statement) => statement.siblings);
  const hooks = siblings.filter(({ head }) => hookCall.test(head)).map((rows) => ({ ...rows, file: test.file }));
  const used = identifiersOf([test, ...hooks].map(textOf).join('\n'));
  const declared = siblings.filter(({ head }) => {
    const name = /^(?:const|let|var|class|(?:async )?function) ([\w$]+)(?!.*\brequire\()/.exec(head)?.[1];
    return name !== undefined && used.has(name);
  });
  return [...hooks, ...declared].map(({ startRow, endRow }) => ({ file: test.file, startRow, endRow }));
}

type Statement = Rows & { head: string };

/** Innermost first. None but in JavaScript, where a test is a callback. */
async function statementsAround({
  file,
  startRow,
  endRow,
}: TestSource): Promise<(Statement & { siblings: Statement[] })[]> {
  if (file.language?.family !== 'javascript') return [];
  const read = ({ startPosition, endPosition }: SyntaxNode): Statement => ({
    startRow: startPosition.row,
    endRow: endPosition.row,
    head: file.lines[startPosition.row]?.trim() ?? '',
  });
  return withTree(file.language, file.text, (root) => {
    const around = [];
    const column = Math.max(0, (file.lines[startRow] ?? '').search(/\S/));
    for (let node = root.descendantForPosition({ row: startRow, column }); node?.parent; node = node.parent) {
      if (/_statement$|_declaration$/.test(node.type) && node.endPosition.row >= endRow)
        around.push({ ...read(node), siblings: namedChildren(node.parent).map(read) });
    }
    return around;
  });
}
