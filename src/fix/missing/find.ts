import { posix } from 'node:path';
import { isCode, languageOf, type Language } from '../../patch/languages.js';
import { definitionAt } from '../../patch/outline.js';
import type { Codebase, SourceFile } from '../codebase.js';
import { complaintsIn } from '../diagnose/errors/names/complaints.js';
import { Project, wordPattern } from '../diagnose/errors/names/project.js';
import { changedRows, workSince, type Work } from '../diagnose/work.js';
import type { Failure } from '../failure.js';
import { newFile } from '../guard/new-file.js';
import type { Frame } from '../locate/trace.js';
import type { Problem } from '../problem.js';
import { fromRoot } from '../repair.js';
import { identifiersOf } from '../words.js';
import { readDataNeeds } from './data.js';
import { readGoNeeds } from './go.js';
import type { Inquiry, Need, NeedReader } from './inquiry.js';
import { readJavaNeeds } from './java.js';
import { symbolOf, type Missing } from './missing.js';
import { readRustNeeds } from './rust.js';
import { readScriptNeeds } from './scripts.js';

/** The failures are those of `codebase`. `work` is what turned the targets red, if anything did. */
interface Leads {
  codebase: Codebase;
  failures: readonly Failure[];
  work: Work;
}

const readers: Record<Language['family'], NeedReader> = {
  python: readScriptNeeds,
  javascript: readScriptNeeds,
  go: readGoNeeds,
  rust: readRustNeeds,
  java: readJavaNeeds,
};

const notCode = /^\s*(\/\/|\/?\*|#(?!\[)).*|"[^"\n]*"|'[^'\n]*'/g;
/** Each is parsed. */
const mostAskers = 12;
/** A compiler names all at once, and one commit seldom adds more. */
const mostComplaints = 40;

/** What the failures say has yet to be written. What the work removed or renamed is not among it. */
export async function findMissing(problem: Problem, { codebase, failures, work }: Leads): Promise<Missing[]> {
  const { protection, repair } = problem;
  const askers = await askersOf(problem, codebase, failures);
  const family = askers[0]?.language?.family;
  if (!family) return [];
  const { files = [], selection } = repair.request;
  const inquiry: Inquiry = {
    codebase,
    project: await Project.open(family, codebase, problem.work, protection.isTest),
    failures,
    said: failures.map(({ text }) => text).join('\n'),
    complaints: complaintsIn(failures, codebase.files, mostComplaints),
    askers: askers.filter(({ language }) => language?.family === family),
    pointed: [...files, ...(selection ? [selection.path] : [])].map((path) => fromRoot(repair, path)),
  };
  const needs = [...(await readers[family](inquiry)), ...(work.length === 0 ? readDataNeeds(inquiry) : [])];

  const patch = await patchOf(codebase);
  const found = new Map<string, Missing>();
  for (const need of needs) {
    const { path, asker, alias, ...wanted } = need;
    if (protection.reasonFor(path) || wasThere(need, [...work, ...patch]) || !isAsked(need, inquiry, problem, patch))
      continue;
    const existing = await codebase.file(path);
    const file = existing ?? (await newFile(path, new Map(), codebase, repair.root));
    if (!file || (existing && !need.isOverload && defines(existing, need))) continue;
    const key = `${path} ${symbolOf(need)}`;
    const uses = [
      ...(found.get(key)?.uses ?? []),
      ...usesOf(asker, alias ?? (need.name || posix.parse(path).name), !need.name),
    ];
    found.set(key, { ...wanted, file, isNewFile: !existing, isSure: isSure(need, inquiry), ...found.get(key), uses });
  }
  const all = [...found.values()];
  return all.filter(({ name, file }) => name || !all.some((other) => other.name && other.file.path === file.path));
}

/** What the search has kept so far. */
async function patchOf(codebase: Codebase): Promise<Work> {
  const olds = new Map<string, string | null>();
  for (const path of codebase.kept.keys()) olds.set(path, (await codebase.original(path))?.text ?? null);
  return workSince(olds, codebase);
}

async function askersOf(
  { testFiles }: Problem,
  codebase: Codebase,
  failures: readonly Failure[],
): Promise<SourceFile[]> {
  const named = failures.flatMap(({ frames, test }) =>
    [...(test ? [test.file] : []), ...frames].map(({ path }) => path),
  );
  const paths = [...new Set([...named, ...testFiles, ...codebase.kept.keys()])].filter(languageOf).slice(0, mostAskers);
  const files = await Promise.all(paths.map((path) => codebase.file(path)));
  return files.filter((file) => file !== undefined);
}

/**
 * Tests ask for anything, and so does the code that the search has written. Where the user's own source misses a name,
 * that is as likely a slip, unless it has just begun to import a module.
 */
function isAsked(
  { asker, name, alias = name, path }: Need,
  { codebase, failures }: Inquiry,
  problem: Problem,
  patch: Work,
): boolean {
  const isInPatch = [...changedRows(patch, asker.path)].some((row) => asker.lines[row]?.includes(alias));
  if (problem.protection.isTest(asker.path) || isInPatch) return true;
  const isNewImport = !codebase.files.includes(path) && changedRows(problem.work, asker.path).size > 0;
  const failsInTest = failures.some(({ frames }) =>
    frames.some(
      ({ path: at, row }) =>
        at === asker.path && definitionAt(asker.definitions, row)?.isTest && asker.lines[row]?.includes(alias),
    ),
  );
  return isNewImport || failsInTest || (!isCode(path) && !name);
}

function wasThere({ name, path, isOverload }: Need, work: Work): boolean {
  return work.some(({ path: changed, old, file, hunks }) => {
    if (old === undefined) return false;
    if (!file && changed === path) return true;
    const lines = old.split('\n');
    const removed = file ? hunks.flatMap(({ start, end }) => lines.slice(start, end)) : lines;
    return (
      identifiersOf(removed.join('\n')).has(name) && (isOverload || changed === path || !file?.text.includes(name))
    );
  });
}

function defines({ definitions }: SourceFile, need: Need): boolean {
  const symbol = symbolOf(need);
  return definitions.some(
    (one) =>
      !one.isTest &&
      (need.kind !== 'method' || one.kind === 'function') &&
      (one.symbol === symbol || (need.owner && one.symbol.endsWith(`.${symbol}`))),
  );
}

/** A member that another type has may be asked of the wrong value, and new code may have made a name up. */
function isSure({ asker, name, owner, isOverload, path }: Need, { project, codebase }: Inquiry): boolean {
  if (isOverload || codebase.kept.has(asker.path) || !isCode(path)) return false;
  const isCheckedLate = project.family === 'python' || project.family === 'javascript';
  return !owner || !isCheckedLate || project.holding(name).every(project.isTest);
}

/** A test's title or a comment is no use. A file is named in quotes. */
function usesOf({ path, lines }: SourceFile, word: string, isFile: boolean): Frame[] {
  const isUse = (line: string): boolean => wordPattern(word).test(isFile ? line : line.replace(notCode, ''));
  return lines.flatMap((line, row) => (line.includes(word) && isUse(line) ? { path, row } : []));
}
