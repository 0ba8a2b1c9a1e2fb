import path from 'node:path';
import { kinOf, showsClass } from '../diagnose/errors/names/member-sites.js';
import { wordPattern, type Project } from '../diagnose/errors/names/project.js';
import { sitesOf } from '../diagnose/errors/names/sites.js';
import { isOfSelf, lookUp, named, type Name, type Source } from '../diagnose/errors/names/source.js';
import {
  around,
  child,
  classOf,
  isClass,
  isConstructor,
  lastWord,
  titleOf,
  type Node,
} from '../diagnose/errors/names/tree.js';
import { builtInMembers } from '../diagnose/errors/names/vocabulary.js';
import type { SignatureChange } from './changes.js';
import { namesReceiver } from './parameters.js';

export interface CallSite {
  source: Source;
  call: Node;
  /** The brackets, with the arguments. */
  list: Node;
  /** Without a receiver that is passed as one. */
  args: Node[];
  /** Whether the names alone show that it calls this function. Types are not known. */
  isSure: boolean;
}

/** Whether a call that is not sure is still worth a look by the user. */
export function isLikely({ source, call, list }: CallSite): boolean {
  return compound.test(/\.([\w$]+)$/.exec(source.text.slice(call.start, list.start))?.[1] ?? '');
}

/** As `applyDiscount` and `apply_discount` are. Another library's object is unlikely to have such a method too. */
const compound = /[a-z\d][A-Z]|[a-z\d]_[a-z]/;

/** Every call that may be of the function, in tests too. */
export async function callSitesOf(project: Project, change: SignatureChange): Promise<CallSite[]> {
  const { source, node } = change;
  const isMaker = isConstructor(node) || /^(constructor|record)_declaration$/.test(node.type);
  const declaration = isMaker && !isClass(node) ? around(node, isClass) : node;
  const title = titleOf(declaration);
  const definition = named(source, title).find(
    ({ node: { parent } }) => parent && [parent, parent.parent].some((one) => holdsAsValue(one, declaration)),
  );
  const sure = new Set([
    ...(definition ? await usesOf(project, definition, isMaker) : []),
    ...(await defaultImportUses(project, source, declaration)),
  ]);
  const namesakes = (await project.sources(project.holding(title))).flatMap((one) => named(one, title));
  const sites = [...new Set([...sure, ...namesakes])].flatMap((name) => {
    const site = callAt(name.source, name.node);
    const isUnbound = namesReceiver(node) && name.owner?.text === classOf(node) && !/^\(\s*cls\b/.test(listText(node));
    return site ? { ...site, args: site.args.slice(Number(isUnbound)), isSure: sure.has(name) } : [];
  });
  return isMaker ? [...sites, ...(await callsOfBase(project, title))] : sites;
}

function listText(node: Node): string {
  return child(node, 'parameters')?.text ?? '';
}

function holdsAsValue(holder: Node | undefined, declaration: Node | undefined): boolean {
  return holder === declaration || (holder === declaration?.parent && /^(value|right)$/.test(declaration?.field ?? ''));
}

async function usesOf(project: Project, definition: Name, isMaker: boolean): Promise<Name[]> {
  const { text, role, node, source } = definition;
  const holders = await project.sources(project.holding(text));
  const namesakes = holders.flatMap((one) => named(one, text));
  if (project.family === 'java' && isMaker)
    return namesakes.filter((name) => name.source === source || !declares(name.source, text));
  if (role === 'member' && classOf(node)) return methodUses(project, definition, namesakes);
  const direct = await sitesOf(project, definition, text);
  // A package of the workspace, or a path's alias, is known only to the project's own tools.
  const stem = path.posix.parse(source.path).name;
  const isAliased = ({ item, from = '', source: user }: Name): boolean =>
    item === text &&
    project.resolve(user.path, from).length === 0 &&
    (from.endsWith(`/${stem}`) || project.namesPackageOf(from, source.path));
  const imports = [...direct.filter(({ item }) => item === text), ...namesakes.filter(isAliased)];
  const locals = imports.flatMap(({ source: user, from }) =>
    user.names.filter((name) => name.binds && name.item === text && name.from === from),
  );
  return [...direct, ...locals.flatMap(usesOfVariable)];
}

function declares(source: Source, title: string): boolean {
  return named(source, title).some(({ node }) => node.field === 'name' && !!node.parent && isClass(node.parent));
}

function usesOfVariable(variable: Name): Name[] {
  const { source, text } = variable;
  return named(source, text).filter(({ role, node }) => role === 'variable' && lookUp(source, text, node) === variable);
}

function methodUses(project: Project, definition: Name, namesakes: Name[]): Name[] {
  const { text, node } = definition;
  const kin = kinOf(project, classOf(node));
  const isCommon =
    builtInMembers[project.family]?.includes(text) ||
    namesakes.some((name) => name.binds && name.role === 'member' && !kin.has(classOf(name.node)));
  const knowsClass = ({ text: code }: Source): boolean => [...kin].some((title) => wordPattern(title).test(code));
  return namesakes.filter((name) => {
    const { source, owner } = name;
    const isInKin = kin.has(classOf(name.node));
    if (!owner) return project.family === 'java' && (isInKin || (knowsClass(source) && !isCommon));
    if (isOfSelf(name) || /^(this|super(\(\))?|Self)$/.test(owner.text)) return isInKin;
    return showsClass(name, owner, kin) || (!isCommon && compound.test(text) && knowsClass(source));
  });
}

/** An importer gives a default export a name of its own. */
async function defaultImportUses(project: Project, home: Source, declaration: Node | undefined): Promise<Name[]> {
  const exported = /^(?:export default|module\.exports =) ([\w$]+);?$/m.exec(home.text)?.[1];
  const isDefault = /^(export default|module\.exports =) /.test(declaration?.parent?.text ?? '');
  if (!isDefault && exported !== titleOf(declaration)) return [];
  const { name, dir } = path.posix.parse(home.path);
  const users = await project.sources(project.holding(name === 'index' && dir ? path.posix.basename(dir) : name));
  return users
    .flatMap(({ names }) => names)
    .filter((one) => one.binds && one.node.parent?.type !== 'namespace_import')
    .filter((one) => project.moduleFiles(one).includes(home.path))
    .flatMap(usesOfVariable);
}

/** `super(…)` in the classes that derive from this one, and Java's `this(…)` in itself. */
async function callsOfBase(project: Project, title: string): Promise<CallSite[]> {
  const derives = (one: Node | undefined): boolean =>
    !!one?.children.some(({ type, field, text }) => {
      const isBase = field.startsWith('superclass') || type === 'class_heritage';
      return isBase && /^\(?(?:extends )?(?:\w+\.)*(\w+)/.exec(text)?.[1] === title;
    });
  return (await project.sources(project.holding(title))).flatMap((source) =>
    source.nodes.flatMap((node) => {
      const isOfBase = node.type === 'super' || (node.type === 'attribute' && node.text === 'super().__init__');
      const isOwn = node.type === 'this' && node.field === 'constructor' && classOf(node) === title;
      const site = (isOwn || (isOfBase && derives(around(node, isClass)))) && callOf(source, node);
      return site ? { ...site, isSure: true } : [];
    }),
  );
}

/** The call that a name is the callee of, or the end of the callee. */
function callAt(source: Source, name: Node): Omit<CallSite, 'isSure'> | undefined {
  if (name.parent?.type === 'token_tree') return macroCallAt(source, name, name.parent);
  let callee = name;
  const isPartOfCallee = ({ type, text }: Node): boolean =>
    /^(member_expression|attribute|selector_expression|field_expression|scoped_\w+)$/.test(type)
      ? lastWord(text) === name.text && callee.end === callee.parent?.end
      : /^generic_(function|type)$/.test(type);
  while (callee.parent && isPartOfCallee(callee.parent)) callee = callee.parent;
  return callOf(source, callee);
}

function callOf(source: Source, { parent: call, field }: Node): Omit<CallSite, 'isSure'> | undefined {
  const list = child(call, 'arguments');
  if (!call || !list?.type.startsWith('argument') || !/^(function|constructor|name|type)$/.test(field))
    return undefined;
  return { source, call, list, args: list.children };
}

/** What a Rust macro is given is not parsed, so the arguments are what lies between the commas. */
function macroCallAt(source: Source, name: Node, tokens: Node): Omit<CallSite, 'isSure'> | undefined {
  const list = tokens.children.find(({ start, text }) => start === name.end && text.startsWith('('));
  if (!list) return undefined;
  const stretch = (start: number, end: number): Node => {
    return { ...list, type: 'tokens', text: source.text.slice(start, end), start, end, children: [] };
  };
  const bare = list.children.reduce(
    (text, { start, end }) =>
      text.slice(0, start - list.start) + '_'.repeat(end - start) + text.slice(end - list.start),
    list.text,
  );
  const args = [...bare.slice(1, -1).matchAll(/[^,\s](?:[^,]*[^,\s])?/g)].map(({ index, 0: { length } }) =>
    stretch(list.start + 1 + index, list.start + 1 + index + length),
  );
  return { source, call: stretch(name.start, list.end), list, args };
}
