import { posix } from 'node:path';
import { isPackageIndex, specifiersIn } from '../../runners/test-files/modules.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Project } from '../diagnose/errors/names/project.js';
import { isNewTest, likeliestHome, subjectOf, topDefinitions } from './homes.js';
import type { Inquiry, Need } from './inquiry.js';

/** Fewer files than this show no habit. */
const leastForHabit = 2;

/** The file for a name that is asked of a module. A barrel, which only hands on what others define, is not that file. */
export async function homeBehind(
  inquiry: Inquiry,
  module: string,
  name: string,
  asker: SourceFile,
): Promise<Pick<Need, 'path' | 'mayMove'>> {
  const { codebase, project } = inquiry;
  const barrels = new Set<string>();
  const leaves: string[] = [];
  const reached = new Set([module]);
  for (const path of reached) {
    const file = await codebase.file(path);
    if (!file || !isPackageIndex(path) || !isBarrel(file)) leaves.push(path);
    else {
      barrels.add(path);
      for (const next of handedOnBy(project, path)) reached.add(next);
    }
  }
  if (leaves.length === 0 || barrels.size === 0) return { path: module, mayMove: isPackageIndex(module) };
  const likeliest = (await likeliestHome(inquiry, leaves, name, asker)) ?? module;
  const isChosen = inquiry.pointed.includes(likeliest) || subjectOf(likeliest) === subjectOf(asker.path);
  if (isChosen) return { path: likeliest, mayMove: true };
  const own = fileOfTest(inquiry, leaves, likeliest, asker) ?? (await fileOfItsOwn(inquiry, leaves, likeliest, name));
  return { path: own ?? likeliest, mayMove: true };
}

/** The modules in and below an index's folder that it imports. */
export function handedOnBy(project: Project, index: string): string[] {
  const text = project.texts.get(index) ?? '';
  const specifiers =
    project.family === 'python' ? (text.match(/(?<=^from )\S+(?= import)/gm) ?? []) : specifiersIn(index, text);
  const folder = posix.join(index, '..', '/').replace(/^\.\//, '');
  const files = specifiers.flatMap((specifier) => project.resolve(index, specifier));
  return [...new Set(files)].filter((path) => path !== index && path.startsWith(folder) && !project.isTest(path));
}

function isBarrel(file: SourceFile): boolean {
  const code = topDefinitions(file).filter(({ kind }) => kind !== 'statement');
  return 2 * code.reduce((sum, definition) => sum + sourceOf(file, definition).length, 0) < file.text.length;
}

/** Where most modules have a test that is named after them, a new test asks for a module of its name. */
function fileOfTest({ project }: Inquiry, leaves: string[], beside: string, asker: SourceFile): string | undefined {
  const subjects = new Set([...project.texts.keys()].filter(project.isTest).map(subjectOf));
  const tested = leaves.filter((path) => subjects.has(subjectOf(path)));
  if (!isNewTest(project, asker) || tested.length < leastForHabit || 2 * tested.length <= leaves.length)
    return undefined;
  const { dir, ext } = posix.parse(beside);
  return posix.join(dir, posix.parse(asker.path).name.replace(/^test[-_]|[-_.](tests?|spec)$/g, '') + ext);
}

/** Where most modules are named after the one thing that they export, a new one gets its own, spelt as theirs are. */
async function fileOfItsOwn(
  { codebase }: Inquiry,
  leaves: string[],
  beside: string,
  name: string,
): Promise<string | undefined> {
  const { dir, ext } = posix.parse(beside);
  const siblings = leaves.filter((path) => posix.dirname(path) === (dir || '.'));
  const stems: string[] = [];
  for (const path of siblings) {
    const names = topDefinitions(await codebase.file(path)).map((one) => subjectOf(one.name));
    if (names.includes(subjectOf(path))) stems.push(posix.parse(path).name);
  }
  if (stems.length < leastForHabit || 2 * stems.length <= siblings.length) return undefined;
  const joiner = ext === '.py' ? '_' : stems.map((stem) => /[-_]/.exec(stem)?.[0]).find(Boolean);
  const stem = joiner ? name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=.)_/g, joiner).toLowerCase() : name;
  return posix.join(dir, stem + ext);
}
