import { posix } from 'node:path';
import { isCode, languageOf } from '../../patch/languages.js';
import { decodeText } from '../../workspace/decode.js';
import { pause } from '../../workspace/pause.js';
import { upwards } from '../folder.js';
import { isAsidePath, isHelperPath, isRunnerConfiguration, isTestPath } from '../test-paths.js';
import { isRed, type TestResult, type TestRun } from '../test-run.js';
import { Links, type TextOf } from './links.js';
import { subjectsOf } from './subjects.js';

/** Whether a file is a test, or something that only tests use. */
export type IsTest = (file: string) => boolean;

/** The files without any patch, so that a patch cannot make product of a test by importing it. */
interface Project {
  files: readonly string[];
  read(file: string): Promise<Buffer | undefined>;
}

/** Names to which a runner or a compiler gives a meaning. */
const reserved = /(^|\/)(__(tests|mocks|fixtures|snapshots)__|testdata|snapshots)\/|(^|\/)conftest\.py$|_test\.go$/i;
const testFolder = /(^|\/)tests?$/i;
const scriptFolder = /(^|\/)(scripts?|tools?|ci|hack|cypress)\//;
const inlineTests = /^\s*>>> |import\.meta\.vitest/m;
const importsFramework =
  /^(import|from) (pytest|unittest)\b|['"](node:test|vitest|mocha|chai|sinon|msw|testing|@(jest|testing-library|playwright)\/[\w-]+)['"]/m;
/** A file holds tests if it has all the signs of one row. Imports are not followed in other languages. */
const signsOfTests: Record<string, RegExp[][]> = {
  python: [
    [/^((async )?def test|assert )/m],
    [/^\s+(async )?def test/m, /^class (Test|.*\(.*Test)|\.assert[A-Z]|^\s+assert /m],
  ],
  javascript: [
    [/(?<![\w$.])[fx]?(describe|suite|context|it|test|specify)(\.\w+)*\(\s*['"`[]/],
    [/^(assert|expect)[.(]/m],
  ],
  go: [[/^\s*(import )?"testing"/m]],
  rust: [[/^#(!\[cfg\(test|\[(\w+::)*test\b)/m]],
};

/**
 * A file is a test if the runner took tests from it. Otherwise its name decides, unless the product imports it or it is
 * the subject of a red test. `scripts` are the files that the test command starts.
 */
export async function tellTests(
  project: Project,
  run: TestRun,
  scripts: readonly string[],
  targets: readonly TestResult[] = run.tests.filter(isRed),
): Promise<IsTest> {
  const textOf: TextOf = async (file) => {
    await pause();
    return decodeText((await project.read(file)) ?? Buffer.alloc(0));
  };
  const collected = await collectedIn(run, textOf);
  const named = new Set(project.files.filter(isTestPath));
  const doubtful = await withoutSureTests(named, collected, textOf);
  const others = project.files.filter((file) => !collected.has(file) && !named.has(file) && !scripts.includes(file));
  const red = redFiles(run, targets, named).filter((file) => !doubtful.has(file));
  const used = doubtful.size > 0 ? await findUsed(doubtful, others, red, new Links(project.files, textOf)) : new Set();
  // Without a grammar or a usual name, a helper cannot be told from source, so all that lies with such tests is theirs.
  const unusual = [...collected].filter((file) => !languageOf(file) && !named.has(file));
  const folders = [...new Set(unusual.map((file) => posix.dirname(file)))];
  const liesWithTests = (file: string): boolean => folders.some((folder) => file.startsWith(`${folder}/`));
  return (file) => collected.has(file) || liesWithTests(file) || (isTestPath(file) && !used.has(file));
}

/** Rust's tests, and doctests, share their file with the code that they test, so that file is source. */
async function collectedIn({ tests }: TestRun, textOf: TextOf): Promise<Set<string>> {
  // node:test starts every file with a test's name, and reports one that holds no test as a test of that name.
  const real = tests.filter(({ file, name }) => !(file && name.endsWith(posix.basename(file)) && isTestPath(file)));
  const collected = new Set<string>();
  for (const file of new Set(real.flatMap((test) => test.file ?? []))) {
    if (!file.endsWith('.rs') && !inlineTests.test(await textOf(file))) collected.add(file);
  }
  return collected;
}

/** Leaves the code that only its name makes a test. All that lies with tests in a `test` folder is theirs. */
async function withoutSureTests(named: Set<string>, collected: Set<string>, textOf: TextOf): Promise<Set<string>> {
  const foldersOfTests = new Set<string>();
  const liesWithTests = (file: string): boolean => upwards(file).some((folder) => foldersOfTests.has(folder));
  const doubtful: string[] = [];
  for (const file of [...named].filter(languageOf)) {
    if (liesWithTests(file)) continue;
    const isSure = collected.has(file) || holdsTests(file, await textOf(file));
    if (!isSure && !reserved.test(file)) doubtful.push(file);
    // Python's runners go by a file's own name. A toolkit for tests defines `test` methods under other names.
    const wouldRun = isSure && (collected.has(file) || !file.endsWith('.py') || isTestPath(posix.basename(file)));
    const folder = upwards(file).find((one) => testFolder.test(one));
    if (wouldRun && folder) foldersOfTests.add(folder);
  }
  return new Set(doubtful.filter((file) => !liesWithTests(file)));
}

/** For a file that this run did not collect, because it was narrowed or the file did not load. */
export function holdsTests(file: string, text: string): boolean {
  return signsOfTests[languageOf(file)?.family ?? '']?.some((signs) => signs.every((sign) => sign.test(text))) ?? true;
}

function redFiles(run: TestRun, targets: readonly TestResult[], named: Set<string>): string[] {
  if (run.evidence === 'exit-code') return [...named].filter((file) => run.output.includes(file));
  return [...new Set([...targets, ...run.loadErrors].flatMap(({ file }) => file ?? []))];
}

/** What the product among the `others` imports, and the subjects of the `red` test files, with all that those import. */
async function findUsed(doubtful: Set<string>, others: string[], red: string[], links: Links): Promise<Set<string>> {
  const central = others.filter((file) => !isAsidePath(file) && !scriptFolder.test(file));
  const product = new Set(central.filter((file) => isCode(file) && !isRunnerConfiguration(file)));
  // A file with a helper's name speaks for what it imports only once the product is seen to import it.
  const unproved = new Set([...doubtful, ...[...product].filter(isHelperPath)]);
  const importedBy = (file: string): Promise<string[]> => links.from(file, 'sure', (one) => unproved.has(one));

  const found: string[] = [];
  for (const test of red) found.push(...(await subjectsOf(test, doubtful, product, links)));
  for (const manifest of central.filter((file) => posix.basename(file) === 'package.json'))
    found.push(...(await importedBy(manifest)));
  for (const file of [...product].filter((one) => languageOf(one) && !unproved.has(one))) {
    const imported = await importedBy(file);
    if (imported.length > 0 && !importsFramework.test(await links.textOf(file))) found.push(...imported);
  }
  const used = new Set(found);
  for (const file of used) {
    const ownPackage = posix.join(file, '../__init__.py');
    if (file.endsWith('.py') && unproved.has(ownPackage)) used.add(ownPackage);
    for (const one of await importedBy(file)) used.add(one);
  }
  return used;
}
