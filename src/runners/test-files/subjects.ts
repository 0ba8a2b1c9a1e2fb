import path from 'node:path';
import { isHelperPath, isTestPath } from '../test-paths.js';
import type { Links } from './links.js';
import { isPackageIndex } from './modules.js';

/** Code that tries a program from outside, so that what it tests is not among its imports. */
const drivesProgram = /\b(subprocess|child_process|execa|os\/exec|playwright|puppeteer|selenium|cypress)\b/;
const checksResults = /\b(assert|expect\(|pytest|unittest)/;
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
  if (drivesProgram.test(await links.textOf(test))) return [];
  const imported = await links.from(test);
  const rivals: string[] = [];
  const modules = imported.filter((file) => doubtful.has(file));
  for (const file of imported) {
    if (product.has(file) && (await links.textOf(file)).trim() !== '') rivals.push(file);
    if (doubtful.has(file) && isPackageIndex(file))
      modules.push(...(await links.from(file, (one) => doubtful.has(one))));
  }

  const topic = topicOf(test);
  const isNamesake = (file: string): boolean => nameOf(file) === topic;
  /** `test_ab.py` imports `ab_test.py`, and nothing else is there for it to test. */
  const isAllItTests = async (file: string): Promise<boolean> => {
    const text = await links.textOf(file);
    const names = [nameOf(file), nameOf(file).replace(testAffix, ''), folderNameOf(file)];
    const isMeant = product.size === 0 || (names.includes(topic) && ![...product].some(isNamesake));
    return (
      rivals.length === 0 && isMeant && !isHelperPath(file) && !drivesProgram.test(text) && !checksResults.test(text)
    );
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
