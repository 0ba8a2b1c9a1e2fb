import { hunksBetween } from '../../../../patch/line-hunks.js';
import type { Mend } from '../mend.js';
import { isMisspelt } from './misspelt.js';
import type { Project } from './project.js';
import type { Scene } from './scene.js';
import { respelt, sitesOf } from './sites.js';
import { lookUp, named, type Name, type Source } from './source.js';
import { around, classOf, isClass, isFunction, titleOf } from './tree.js';

export interface Rename {
  from: string;
  to: string;
  /** Under either name, for the work may have renamed the uses and not this. */
  definition: Name;
  /** Nothing binds the old name there any more. If something does, the work may have meant to have both. */
  isCertain: boolean;
}

/** More than these are a rewrite, in which names only happen to stand where others stood. */
const mostRenames = 40;

export async function finishRenames({ project, protection, complaints }: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { from, to, definition, isCertain } of await renamesIn(
    project,
    new Set(complaints.map(({ name }) => name)),
  )) {
    const complaint = complaints.find(({ name }) => name === from || (name === to && !isCertain));
    if (!isCertain && !complaint) continue;
    const sites = await sitesOf(project, definition, from);
    const failed = complaint?.site;
    if (failed?.text === from && failed.role === 'member' && definition.role === 'member') sites.push(failed);
    const open = sites.filter(({ source }) => !protection.reasonFor(source.path));
    const first = open.find((site) => site === failed) ?? open[0];
    if (!first) continue;
    const isSlip =
      definition.text === to
        ? isMisspelt(project, definition, first)
        : complaint?.site && isMisspelt(project, complaint.site, definition);
    mends.push({
      texts: respelt(open, to, definition.role),
      why: `\`${from}\` was renamed to \`${to}\`, but not everywhere`,
      at: { path: first.source.path, row: first.node.row },
      cost: (complaint ? 0.9 : 1.9) + (isCertain ? 0 : 0.7) + (isSlip ? 1 : 0),
    });
  }
  return mends;
}

/** The names that the work put in the place of others, where the new one is new to its scope, or `wanted` by an error. */
export async function renamesIn(project: Project, wanted: ReadonlySet<string> = new Set()): Promise<Rename[]> {
  const renames = new Map<string, Rename>();
  for (const { path, hunks } of project.work) {
    if (hunks.every(({ start, end }) => start === end) || project.isTest(path)) continue;
    const [old, source] = [await project.oldSource(path), await project.source(path)];
    if (!old || !source) continue;
    const swaps = hunks.flatMap(({ start, end, newStart, newEnd }) =>
      swapsBetween(namesIn(old, start, end), namesIn(source, newStart, newEnd)),
    );
    for (const [was, now] of swaps) {
      const rename = await renameOf(project, was, now, wanted);
      if (!rename) continue;
      const key = [rename.definition.source.path, homeOf(rename.definition), rename.from, rename.to].join(' ');
      if (!renames.get(key)?.isCertain) renames.set(key, rename);
    }
  }
  return [...renames.values()].slice(0, mostRenames);
}

function namesIn({ names }: Source, start: number, end: number): Name[] {
  return names.filter(({ node }) => start <= node.row && node.row < end);
}

function swapsBetween(before: Name[], after: Name[]): [Name, Name][] {
  const textsOf = (names: Name[]): string[] => names.map(({ text }) => text);
  return hunksBetween(textsOf(before), textsOf(after)).flatMap(({ start, end, newStart, newEnd }) => {
    const free = after.slice(newStart, newEnd);
    return before.slice(start, end).flatMap((was): [Name, Name][] => {
      const index = free.findIndex(
        (now) =>
          now.role === was.role &&
          now.binds === was.binds &&
          (now.node.parent?.type === was.node.parent?.type || /parameter/.test(`${now.node.parent?.type}`)),
      );
      return index < 0 ? [] : free.splice(index, 1).map((now) => [was, now]);
    });
  });
}

async function renameOf(
  project: Project,
  was: Name,
  now: Name,
  wanted: ReadonlySet<string>,
): Promise<Rename | undefined> {
  const [from, to] = [was.text, now.text];
  if (from === to || (now.role !== 'variable' && now.role !== 'member')) return undefined;
  const homes = [homeOf(was), homeOf(now)];
  const bindersOf = (source: Source, text: string): Name[] =>
    named(source, text).filter(({ binds, role }) => binds && role === now.role);
  if (now.binds && (now.item !== to || (await isDefined(project, to)))) {
    if (bindersOf(was.source, to).some((name) => homes.includes(homeOf(name)))) return undefined;
    // An import that gave way to another is a different thing, and a member that is set anew was moved.
    const isOtherImport = now.item === to || now.from !== was.from;
    const isStillBound = bindersOf(now.source, from).some(
      (name) =>
        homes.includes(homeOf(name)) || (name.role === 'member' && project.wrote(name.source.path, name.node.row)),
    );
    const outer = now.role === 'variable' ? lookUp(now.source, from, now.node) : undefined;
    const isMovedOut = outer !== undefined && project.wrote(outer.source.path, outer.node.row);
    return { from, to, definition: now, isCertain: !isOtherImport && !isStillBound && !isMovedOut };
  }
  // The uses were renamed first, so the definition still has the old name. A lone use is more likely a slip.
  if (!wanted.has(to) || project.usage(to) < 2 || (await isDefined(project, to))) return undefined;
  const local = now.role === 'variable' && !now.binds ? lookUp(now.source, from, now.node) : undefined;
  const definition = local && local.from === undefined ? local : await definitionOf(project, from);
  return definition && { from, to, definition, isCertain: false };
}

/** Or may be: a name that a file outside the work has is none that the work made up. */
async function isDefined(project: Project, text: string): Promise<boolean> {
  const files = project.holding(text).filter((file) => !project.isTest(file));
  if (files.some((file) => !project.work.some(({ path }) => path === file))) return true;
  const isAskedOfProject = ({ item, source, from = '' }: Name): boolean =>
    item === text && project.resolve(source.path, from).length > 0;
  return (await project.sources(files)).some((source) =>
    named(source, text).some((name) => name.binds && !isAskedOfProject(name)),
  );
}

async function definitionOf(project: Project, text: string): Promise<Name | undefined> {
  const names = (await project.sources(project.holding(text))).flatMap((source) => named(source, text));
  return names.find(
    ({ binds, from, role, scope, source }) => binds && !from && (role === 'member' || scope === source.root),
  );
}

/** Equal for two names of one scope, in the old text and the new. */
function homeOf({ role, node, scope }: Name): string {
  if (role === 'member') return classOf(node);
  const titles: string[] = [];
  for (let outer = scope.parent && scope; outer; outer = around(outer, (one) => isFunction(one) || isClass(one)))
    titles.push(titleOf(outer) || '?');
  return titles.join('.');
}
