import { spliced, type Splice } from '../../../../patch/splices.js';
import type { Texts } from '../../../codebase.js';
import { wordPattern, type Project } from './project.js';
import { lookUp, named, selfAt, type Name, type Source } from './source.js';
import { around, child, classOf, holds, isClass, isFunction, lastWord, titleOf } from './tree.js';
import { builtInMembers } from './vocabulary.js';

const wildcard =
  /^\s*from (\S+) import \*|(?:export \* from |(?:\.\.\.|exports = )require\()['"]([^'"]+)|\buse ([\w:]+)::\*/gm;

/** Every place that spells a name `text` and means by it what `definition` defines. */
export async function sitesOf(project: Project, definition: Name, text: string): Promise<Name[]> {
  const { source, scope, role } = definition;
  if (role === 'key') return named(source, text).filter((name) => name.role === 'key');
  const isShared = role === 'member' || (scope === source.root && definition.from === undefined);
  if (!isShared) return [...variableSites(source, scope, text), ...(await keywordSites(project, definition, text))];
  const sources = await project.sources([source.path, ...project.holding(text)]);
  const isExported = /^(module\.)?exports$/.test(definition.owner?.text ?? '');
  if (role === 'member' && !isExported)
    return memberSites(
      project,
      definition,
      sources.flatMap((one) => named(one, text)),
    );
  return moduleSites(project, source, sources, text);
}

/** The files with each site spelt `to`. A shorthand is both a key and a variable, and only the one of `role` changes. */
export function respelt(sites: readonly Name[], to: string, role: Name['role']): Texts {
  const splices = new Map<Source, Splice[]>();
  for (const site of new Set(sites)) {
    const { start, end } = site.node;
    const pair = role === 'member' ? `${to}: ${site.text}` : `${site.text}: ${to}`;
    const text = isShorthand(site) && !site.from && !isInExports(site) ? pair : to;
    splices.set(site.source, [...(splices.get(site.source) ?? []), { start, end, text }]);
  }
  return new Map([...splices].map(([source, own]) => [source.path, spliced(source.text, own)]));
}

/** The files whose every name this one takes in. */
export function wildcardFiles(project: Project, path: string): string[] {
  const matches = [...(project.texts.get(path) ?? '').matchAll(wildcard)];
  return matches.flatMap((match) => project.resolve(path, match[1] ?? match[2] ?? match[3] ?? ''));
}

/** The files of the module that stands before a member's dot, if it is one of the project's. */
export function ownerFiles(project: Project, { source, owner }: Name): string[] {
  if (!owner) return [];
  const required = /^require\(['"](.+)['"]\)$/.exec(owner.text)?.[1];
  if (required) return project.resolve(source.path, required);
  const imported = lookUp(source, owner.text, owner);
  if (imported?.from !== undefined && imported.from.split('.')[0] !== owner.text) return project.moduleFiles(imported);
  const isPath =
    source.family === 'rust'
      ? /^[a-z_:]+::$/.test(source.text.slice(owner.start, owner.end + 2))
      : source.family !== 'javascript' && lookUp(source, owner.text.replace(/\..*/s, ''), owner)?.from;
  return isPath ? project.resolve(source.path, owner.text) : [];
}

function isShorthand({ node }: Name): boolean {
  return node.type.startsWith('shorthand_') || node.parent?.type === 'shorthand_field_initializer';
}

function isInExports({ node }: Name): boolean {
  return node.parent?.field === 'right' && /^module\.exports\s*=/.test(node.parent.parent?.text ?? '');
}

function variableSites(source: Source, scope: Name['scope'], text: string): Name[] {
  return named(source, text).filter(({ role, node }) => {
    const nearest = role === 'variable' && holds(scope, node) && (lookUp(source, text, node)?.scope ?? source.root);
    return nearest && holds(nearest, scope);
  });
}

async function keywordSites(project: Project, { source, scope, node }: Name, text: string): Promise<Name[]> {
  const parameters = isFunction(scope) && child(scope, 'parameters');
  if (source.family !== 'python' || !parameters || !holds(parameters, node)) return [];
  const title = titleOf(scope) === '__init__' ? classOf(scope) : titleOf(scope);
  const sources = await project.sources(
    project.holding(title).filter((file) => project.texts.get(file)?.includes(text)),
  );
  const isOwn = ({ owner, source: other, node: at }: Name): boolean => {
    const callee = lookUp(other, owner?.text ?? '', at);
    return lastWord(owner?.text ?? '') === title && (!callee || other === source || callee.from !== undefined);
  };
  return sources.flatMap((one) => named(one, text)).filter((name) => name.role === 'keyword' && isOwn(name));
}

/** The name spreads from its file to each that imports it, and on from there. */
function moduleSites(project: Project, home: Source, sources: Source[], text: string): Name[] {
  const holders = new Set(project.unitOf(home.path));
  const isHeld = (files: string[]): boolean => files.some((file) => holders.has(file));
  const importsOf = (source: Source): Name[] =>
    named(source, text).filter(({ item, from = '' }) => item === text && isHeld(project.resolve(source.path, from)));
  const hasOwn = (source: Source): boolean =>
    lookUp(source, text, source.root) !== undefined && importsOf(source).length === 0;
  const spreaders = project
    .holding(wildcard)
    .filter((file) => !sources.some((one) => one.path === file && hasOwn(one)));
  for (let size = 0; size < holders.size;) {
    size = holders.size;
    for (const file of spreaders) if (isHeld(wildcardFiles(project, file))) holders.add(file);
    for (const source of sources)
      if (
        importsOf(source).some(
          ({ node, scope }) =>
            scope === source.root && !child(node.parent, 'alias') && !child(node.parent?.parent, 'alias'),
        )
      )
        holders.add(source.path);
  }
  return sources.flatMap((source) => {
    const imports = importsOf(source);
    const scopes = [
      ...(holders.has(source.path) && (source === home || !hasOwn(source)) ? [source.root] : []),
      ...imports.filter(({ binds }) => binds).map(({ scope }) => scope),
    ];
    const isOwnExport = (name: Name): boolean =>
      holders.has(source.path) && /^(module\.)?exports$/.test(name.owner?.text ?? '') && !name.binds;
    const dotted = named(source, text).filter((name) => isOwnExport(name) || isHeld(ownerFiles(project, name)));
    const exported = named(source, text).filter(
      ({ owner, binds, node }) =>
        holders.has(source.path) &&
        binds &&
        /^(module\.)?exports$/.test(owner?.text ?? '') &&
        child(node.parent?.parent, 'right')?.text === text,
    );
    return [
      ...new Set([
        ...imports,
        ...scopes.flatMap((scope) => variableSites(source, scope, text)),
        ...dotted,
        ...exported,
      ]),
    ];
  });
}

/** Types are not known. So where something else has a member of the name, a site counts only if its owner shows the class. */
function memberSites(project: Project, definition: Name, namesakes: Name[]): Name[] {
  const title = classOf(definition.node);
  const isKin = ({ node }: Name): boolean => {
    const outer = around(node, isClass);
    const head = outer?.text.slice(0, (child(outer, 'body')?.start ?? outer.end) - outer.start) ?? '';
    return title !== '' && (classOf(node) === title || wordPattern(title).test(head));
  };
  const isOfSelf = ({ owner, source, node }: Name): boolean =>
    owner
      ? owner.text === selfAt(source, node) || /^super\b/.test(owner.text)
      : isClass(
          around(
            node,
            (one) => isClass(one) || (/^(object|block|statement_block)$/.test(one.type) && !isClass(one.parent ?? one)),
          ) ?? node,
        ) || node.parent?.type === 'method_declaration';
  const members = namesakes.filter((name) => name.role === 'member' || (isShorthand(name) && name.binds && !name.from));
  const isShared =
    builtInMembers[project.family]?.includes(members[0]?.text ?? '') ||
    members.some(
      (name) => name.role === 'member' && name.binds && (isOfSelf(name) ? !isKin(name) : !name.owner && title !== ''),
    );
  return members.filter((name) => {
    if (isOfSelf(name)) return isKin(name) || (!isShared && name.owner !== undefined);
    const { source, node } = name;
    const owner =
      name.owner ??
      (isShorthand(name) ? child(node.parent?.parent, 'value') : child(node.parent?.parent?.parent, 'name'));
    if (!owner) return title === '' && name.source === definition.source;
    const origin = lookUp(source, /^[\w$]*/.exec(owner.text)?.[0] ?? '', node);
    if (origin?.from !== undefined && owner.text === origin.text && owner.text !== title) return false;
    if (!isShared || (owner.text === 'this' && isKin(name))) return true;
    const word = lastWord(owner.text.replace(/\(.*\)$/s, ''));
    const givers = named(source, word).filter((one) => one.binds && (one.role === 'member' || holds(one.scope, node)));
    const shown = [
      owner.text,
      ...givers.map(
        (one) => (around(one.node, (outer) => /assignment|declarat|parameter|spec/.test(outer.type)) ?? one.node).text,
      ),
    ];
    return (
      title !== '' &&
      (word.toLowerCase() === title.toLowerCase() || shown.some((code) => wordPattern(title).test(code)))
    );
  });
}
