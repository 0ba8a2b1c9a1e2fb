import { posix } from 'node:path';
import type { Definition } from '../../patch/outline.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { SourceFile } from '../codebase.js';
import { identifiersOf, similarity, stemsOf } from '../words.js';
import type { Inquiry } from './inquiry.js';

/** Each is parsed. */
const mostCandidates = 60;
/** The user's word decides. Then a test is named after its source, and a file and its definitions after their topic. */
const weights = { pointed: 100, testsName: 3, siblingName: 2.5, usedByTest: 2, ownName: 1.5, testsFolder: 1.5 };

/** Of several files that could hold a new top-level name, the one in which the project would put it. */
export async function likeliestHome(
  { codebase, pointed }: Inquiry,
  paths: readonly string[],
  name: string,
  asker: SourceFile,
): Promise<string | undefined> {
  const used = identifiersOf(asker.text);
  const alike = (other: string): number => similarity(name, other, (text) => [...stemsOf(text)]);
  const byPath = (path: string): number =>
    weights.pointed * Number(pointed.includes(path)) +
    weights.testsName * Number(subjectOf(asker.path) === subjectOf(path)) +
    weights.testsFolder * Number(folderName(asker.path) === folderName(path)) +
    weights.ownName * alike(posix.parse(path).name);
  const scored: { path: string; score: number }[] = [];
  for (const path of paths.toSorted((a, b) => byPath(b) - byPath(a)).slice(0, mostCandidates)) {
    const names = topDefinitions(await codebase.file(path)).map((definition) => definition.name);
    const usedNames = names.filter((one) => used.has(one)).length;
    const score =
      byPath(path) +
      weights.siblingName * Math.max(0, ...names.map(alike)) +
      (weights.usedByTest * usedNames) / (usedNames + 1);
    scored.push({ path, score });
  }
  return scored.sort((a, b) => b.score - a.score)[0]?.path;
}

function folderName(path: string): string {
  return posix.basename(posix.dirname(path));
}

/** The source file that declares a type. Of namesakes, the one that the asker names or lies nearest to. */
export async function homeOfType(
  { codebase, project }: Inquiry,
  type: string,
  asker: SourceFile,
): Promise<SourceFile | undefined> {
  const declaring = new RegExp(
    `(\\b(class|interface|enum|record|struct|trait|type|const|let|var) |^\\t)${escapeRegExp(type)}(?![\\w$])`,
    'm',
  );
  const words = identifiersOf(asker.text);
  const nearness = (path: string): number =>
    (path === asker.path ? Infinity : 0) +
    Number(posix.dirname(path) === posix.dirname(asker.path)) +
    path.split(/[/.]/).filter((part) => words.has(part)).length;
  for (const path of project.holding(type, declaring).sort((a, b) => nearness(b) - nearness(a))) {
    const file = await codebase.file(path);
    const declared = file && declarationOf(file, type);
    const isInGroup =
      file?.language?.family === 'go' && new RegExp(`^\\t${type} (struct|interface)`, 'm').test(file.text);
    // A test's own fake is the test's to complete.
    if (path === asker.path && (declared?.isTest || (declared && project.isTest(path)))) return undefined;
    if ((declared || isInGroup) && !project.isTest(path)) return file;
  }
  return undefined;
}

/** A class, or a type or an object that is one statement. */
export function declarationOf({ definitions }: SourceFile, type: string): Definition | undefined {
  const named = definitions.filter(
    ({ name, kind, parent }) => name === type && kind !== 'function' && parent?.kind !== 'function',
  );
  return named.find(({ kind }) => kind === 'statement') ?? named[0];
}

/** Whether the user has just made the file, and it is about one topic. */
export function isNewTest({ work }: Inquiry['project'], { path }: SourceFile): boolean {
  return !/\bexamples?_/.test(path) && work.some((changed) => changed.path === path && changed.old === undefined);
}

export function topDefinitions(file: SourceFile | undefined): Definition[] {
  return file?.definitions.filter(({ name, parent, isTest }) => name && !parent && !isTest) ?? [];
}

/** What a file is about: its name without the marks of a test. */
export function subjectOf(path: string): string {
  const name = posix.basename(path).replace(/\.\w+$/, '');
  return name
    .replace(/^test[-_]|[-_.]?(tests?|spec)$/gi, '')
    .replace(/[-_]/g, '')
    .toLowerCase();
}
