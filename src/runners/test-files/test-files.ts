import { isCode, languageOf } from '../../patch/languages.js';
import { decodeText } from '../../workspace/decode.js';
import { pause } from '../../workspace/pause.js';
import { upwards } from '../folder.js';
import { isAsidePath, isHelperPath, isRunnerConfiguration, isTestPath } from '../test-paths.js';
import type { TestResult, TestRun } from '../test-run.js';
import { Links } from './links.js';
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

/**
 * A file is a test if the runner took tests from it. Otherwise its name decides, unless the product imports it or it is
 * the subject of a red test. `scripts` are the files that the test command starts.
 */
export async function tellTests(
  project: Project,
  run: TestRun,
  scripts: readonly string[],
  targets: readonly TestResult[] = run.tests.filter(({ status }) => status === 'failed'),
): Promise<IsTest> {
  const links = new Links(project.files, async (file) => {
    await pause();
    return decodeText((await project.read(file)) ?? Buffer.alloc(0));
  });
  const collected = await collectedIn(run, links);
  const named = new Set(project.files.filter(isTestPath));
  const doubtful = await withoutSureTests(named, collected, links);
  const isTest = (file: string): boolean => collected.has(file) || named.has(file);
  let used = new Set<string>();

  if (doubtful.size > 0) {
    const others = project.files.filter((file) => !isTest(file) && !scripts.includes(file));
    const product = new Set(others.filter((file) => isCode(file) && !isBesideProduct(file)));
    const manifests = others.filter((file) => /(^|\/)package\.json$/.test(file) && !isAsidePath(file));
    // A file with a helper's name speaks for what it imports only once the product is seen to import it.
    const unproved = new Set([...doubtful, ...[...product].filter(isHelperPath)]);
    const starts = [...manifests, ...[...product].filter((file) => languageOf(file) && !unproved.has(file))];
    const subjects: string[] = [];
    for (const test of redFiles(run, targets, named).filter((file) => !doubtful.has(file))) {
      subjects.push(...(await subjectsOf(test, doubtful, product, links)));
    }
    used = await reachedFrom(starts, subjects, unproved, links);
  }
  return (file) => !used.has(file) && (isTest(file) || isTestPath(file));
}

/** Rust's tests, and doctests, share their file with the code that they test, so that file is source. */
async function collectedIn({ tests }: TestRun, links: Links): Promise<Set<string>> {
  // node:test starts every file with a test's name, and reports one that holds no test as a test of that name.
  const real = tests.filter(
    ({ file = '', name }) => !(isTestPath(file) && isCode(name) && name.endsWith(baseOf(file))),
  );
  const collected = new Set<string>();
  for (const file of new Set(real.flatMap((test) => test.file ?? []))) {
    if (!file.endsWith('.rs') && !inlineTests.test(await links.textOf(file))) collected.add(file);
  }
  return collected;
}

/** Leaves the code that only its name makes a test. All that lies with tests in a `test` folder is theirs. */
async function withoutSureTests(named: Set<string>, collected: Set<string>, links: Links): Promise<Set<string>> {
  const foldersOfTests = new Set<string>();
  const liesWithTests = (file: string): boolean => upwards(file).some((folder) => foldersOfTests.has(folder));
  const doubtful: string[] = [];
  for (const file of [...named].filter(languageOf)) {
    if (liesWithTests(file)) continue;
    if (collected.has(file) || holdsTests(file, await links.textOf(file))) {
      const folder = upwards(file).find((one) => testFolder.test(one));
      if (folder) foldersOfTests.add(folder);
    } else if (!reserved.test(file)) {
      doubtful.push(file);
    }
  }
  return new Set(doubtful.filter((file) => !liesWithTests(file)));
}

/** For a file that this run did not collect, because it was narrowed or the file did not load. */
function holdsTests(file: string, text: string): boolean {
  switch (languageOf(file)?.family) {
    case 'python': {
      const isCollectable =
        /(^|\/)(test[^/]*|[^/]*_test)\.py$/.test(file) && /^((async )?def test|class (Test|.*\(.*Test))/m.test(text);
      const definesTest =
        /^\s*(async )?def test/m.test(text) && (isCollectable || /\.assert[A-Z]|^\s*assert /m.test(text));
      return definesTest || /^assert /m.test(text);
    }
    case 'javascript':
      return /(?<![\w$.])[fx]?(describe|suite|context|it|test|specify)(\.\w+)*\(\s*['"`[]|^(assert|expect)[.(]/m.test(
        text,
      );
    case 'go':
      return /^\s*(import )?"testing"/m.test(text);
    case 'rust':
      return /^#(!\[cfg\(test|\[(\w+::)*test\b)/m.test(text);
    default:
      return false;
  }
}

function isBesideProduct(file: string): boolean {
  return isAsidePath(file) || scriptFolder.test(file) || isRunnerConfiguration(file);
}

function redFiles(run: TestRun, targets: readonly TestResult[], named: Set<string>): string[] {
  if (run.evidence === 'exit-code') return [...named].filter((file) => run.output.includes(file));
  return [...new Set([...targets, ...run.loadErrors].flatMap(({ file }) => file ?? []))];
}

/** The `subjects`, and those of `unproved` that they or the `starts` import, directly or through each other. */
async function reachedFrom(
  starts: string[],
  subjects: string[],
  unproved: Set<string>,
  links: Links,
): Promise<Set<string>> {
  const reached = new Set(subjects);
  const importedBy = (file: string): Promise<string[]> => links.from(file, (one) => unproved.has(one));
  for (const file of starts) {
    const imported = await importedBy(file);
    if (imported.length === 0 || (isCode(file) && importsFramework.test(await links.textOf(file)))) continue;
    for (const one of imported) reached.add(one);
  }
  for (const file of reached) for (const one of await importedBy(file)) reached.add(one);
  return reached;
}

function baseOf(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1);
}
