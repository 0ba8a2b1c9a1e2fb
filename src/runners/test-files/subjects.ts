import path from 'node:path';
import { upwards } from '../folder.js';
import { isHelperPath, isTestPath } from '../test-paths.js';
import type { Links } from './links.js';
import { isPackageIndex } from './modules.js';

/** Code that tries a program from outside, so that what it tests is not among its imports. */
const drivesProgram = /\b(subprocess|child_process|execa|os\/exec|playwright|puppeteer|selenium|cypress)\b/;
const checksResults = /\b(assert|expect\(|pytest|unittest)/;
const takesFixture = /def test\w*\((?!(self)?\))/;
const testAffix = /^test[-_]|[-_.](tests?|spec)$/;

/**
 * The subjects of a red test: those modules in `doubtful` that it was written to test. No product imports the outermost
 * module of a library, so only this tells it from a helper. Where the test may be about other code, it has none.
 */
export async function subjectsOf(
  test: string,
  doubtful: ReadonlySet<string>,
  product: ReadonlySet<string>,
  links: Links,
): Promise<string[]> {
  const testText = await links.textOf(test);
  if (drivesProgram.test(testText)) return [];
  const isDoubtful = (file: string): boolean => doubtful.has(file);
  const modules = await links.from(test, 'sure', isDoubtful);
  for (const index of modules.filter(isPackageIndex)) modules.push(...(await links.from(index, 'sure', isDoubtful)));

  // Rivals are the product that the test reaches without those modules: by itself, its helpers or its fixtures.
  const conftests = takesFixture.test(testText)
    ? upwards(test).map((folder) => path.posix.join(folder, 'conftest.py'))
    : [];
  const reached = new Set([test, ...conftests]);
  for (const file of reached) {
    if (!product.has(file))
      for (const one of await links.from(file, 'possible', (other) => !isDoubtful(other))) reached.add(one);
  }
  const rivals = [...reached].filter((file) => product.has(file));

  const topic = topicOf(test);
  const isNamesake = (file: string): boolean => nameOf(file) === topic;
  /** `test_ab.py` imports `ab_test.py`, and nothing else is there for it to test. */
  const isAllItTests = async (file: string): Promise<boolean> => {
    const text = await links.textOf(file);
    const names = [nameOf(file), nameOf(file).replace(testAffix, ''), folderNameOf(file)];
    const isMeant = product.size === 0 || (names.includes(topic) && ![...product].some(isNamesake));
    const servesTests = isHelperPath(file) || drivesProgram.test(text) || checksResults.test(text);
    return rivals.length === 0 && isMeant && !servesTests;
  };
  /** `test_ab_test.py` imports `ab_test.py`, or `test_client.py` imports `test/client.py` of a package that ships. */
  const bearsItsName = (file: string): boolean => {
    const isShipped = product.has(path.posix.join(file, '../../__init__.py'));
    return isNamesake(file) && !rivals.some(isNamesake) && (isTestPath(path.posix.basename(file)) || isShipped);
  };
  const subjects: string[] = [];
  for (const file of modules) if (bearsItsName(file) || (await isAllItTests(file))) subjects.push(file);
  return subjects;
}

/** What a test's name says that it tests. A plain `tests.py` leaves that to its folder. */
function topicOf(test: string): string {
  const name = nameOf(test);
  return (/^tests?$/.test(name) ? folderNameOf(test) : name).replace(testAffix, '');
}

function nameOf(file: string): string {
  return isPackageIndex(file) ? folderNameOf(file) : path.posix.parse(file).name;
}

function folderNameOf(file: string): string {
  return path.posix.basename(path.posix.dirname(file));
}
