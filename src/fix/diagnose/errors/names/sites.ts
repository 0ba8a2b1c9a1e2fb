import { spliced, type Splice } from '../../../../patch/splices.js';
import type { Texts } from '../../../codebase.js';
import { memberSites } from './member-sites.js';
import type { Project } from './project.js';
import { isShorthand, lookUp, named, type Name, type Source } from './source.js';
import { child, classOf, holds, isFunction, lastWord, titleOf, type Node } from './tree.js';
import { builtIns } from './vocabulary.js';

/** Every place that spells a name `text` and means by it what `definition` defines. */
export async function sitesOf(project: Project, definition: Name, text: string): Promise<Name[]> {
  const { source, scope, role } = definition;
  if (role === 'key') return named(source, text).filter((name) => name.role === 'key');
  if (role !== 'member' && (scope !== source.root || definition.from !== undefined))
    return [...variableSites(project, source, scope, text), ...(await keywordSites(project, definition, text))];
  const files = [source.path, ...project.holding(text)];
  if (role === 'member' && !isOfExports(definition)) {
    const namesakes = (await project.sources(files)).flatMap((one) => named(one, text));
    return memberSites(project, definition, namesakes);
  }
  const relays = project.holding(definition.text).filter((file) => !project.isTest(file));
  return moduleSites(project, definition, await project.sources([...files, ...relays]), text);
}

/** The files with each site spelt `to`. A shorthand is both a key and a variable, and only the one of `role` changes. */
export function respelt(sites: readonly Name[], to: string, role: Name['role']): Texts {
  const splices = new Map<Source, Splice[]>();
  for (const site of new Set(sites)) {
    const { start, end, parent } = site.node;
    const isExport = parent?.field === 'right' && /^module\.exports\s*=/.test(parent.parent?.text ?? '');
    const pair = role === 'member' ? `${to}: ${site.text}` : `${site.text}: ${to}`;
    const text = isShorthand(site) && !site.from && !isExport ? pair : to;
    splices.set(site.source, [...(splices.get(site.source) ?? []), { start, end, text }]);
  }
  return new Map([...splices].map(([source, own]) => [source.path, spliced(source.text, own)]));
}

function variableSites(project: Project, source: Source, scope: Node, text: string): Name[] {
  return named(source, text).filter(({ role, node }) => {
    if (role !== 'variable' || !holds(scope, node)) return false;
    const nearest = lookUp(source, text, node)?.scope;
    if (nearest && holds(scope, nearest)) return nearest === scope;
    // A name may have been given up so that the one which it hid can be used.
    const hidesAnother = nearest !== undefined || builtIns[source.family]?.includes(text);
    return !(hidesAnother && project.wrote(source.path, node.row));
  });
}

async function keywordSites(project: Project, { source, scope, node }: Name, text: string): Promise<Name[]> {
  const parameters = isFunction(scope) && child(scope, 'parameters');
  if (source.family !== 'python' || !parameters || !holds(parameters, node)) return [];
  const title = titleOf(scope) === '__init__' ? classOf(scope) : titleOf(scope);
  const callers = await project.sources(project.holding(title, new RegExp(`[(,]\\s*${text}=`)));
  return callers
    .flatMap((one) => named(one, text))
    .filter((name) => {
      const callee = name.owner?.text ?? '';
      const origin = lookUp(name.source, callee, name.node);
      const isNamesake = origin !== undefined && origin.from === undefined && name.source !== source;
      return name.role === 'keyword' && lastWord(callee) === title && !isNamesake;
    });
}

/** A top-level name spreads from its file to each that imports it, under either spelling, and on from there. */
function moduleSites(project: Project, definition: Name, sources: Source[], text: string): Name[] {
  const holders = new Set(project.unitOf(definition.source.path));
  const isHeld = (files: string[]): boolean => files.some((file) => holders.has(file));
  const importsIn = (source: Source): Name[] =>
    [...named(source, text), ...named(source, definition.text)].filter(
      (name) => name.item === name.text && isHeld(project.resolve(source.path, name.from ?? '')),
    );
  const hasNamesake = (source: Source): boolean => {
    const own = lookUp(source, text, source.root);
    return own !== undefined && source !== definition.source && !importsIn(source).includes(own);
  };
  const keepsName = ({ node }: Name): boolean => ![node.parent, node.parent?.parent].some((one) => child(one, 'alias'));
  for (let size = 0; size < holders.size;) {
    size = holders.size;
    for (const file of project.texts.keys()) if (isHeld(project.wildcardFiles(file))) holders.add(file);
    for (const source of sources) {
      if (importsIn(source).some((name) => name.scope === source.root && keepsName(name))) holders.add(source.path);
      if (hasNamesake(source)) holders.delete(source.path);
    }
  }
  const sites = sources.flatMap((source) => {
    const [imports, isHolder] = [importsIn(source), holders.has(source.path)];
    const inner = imports.filter(({ binds, scope }) => binds && scope !== source.root).map(({ scope }) => scope);
    // `exports.old = renamed` keeps the old name on purpose.
    const isOwnExport = (name: Name): boolean =>
      isHolder && isOfExports(name) && (!name.binds || child(name.node.parent?.parent, 'right')?.text === text);
    return [
      ...imports.filter((name) => name.text === text),
      ...[...inner, ...(isHolder ? [source.root] : [])].flatMap((scope) => variableSites(project, source, scope, text)),
      ...named(source, text).filter((name) => isOwnExport(name) || isHeld(project.ownerFiles(name))),
    ];
  });
  return [...new Set(sites)];
}

function isOfExports({ owner }: Name): boolean {
  return /^(module\.)?exports$/.test(owner?.text ?? '');
}
