import { wordPattern, type Project } from './project.js';
import { isOfSelf, isShorthand, lookUp, named, type Name } from './source.js';
import { around, child, classOf, holds, isClass, isFunction, lastWord, type Node } from './tree.js';
import { builtInMembers } from './vocabulary.js';

const subclass =
  /\bclass ([\w$]+)(?:\(([^)]*)\)|(?:<.*>)? (?:extends|implements) ([^{]*))|\bimpl(?:<.*?>)? (\w+).* for (\w+)/g;

/**
 * Those of `namesakes` that mean the member that `definition` defines. Types are not known. So where something else has a
 * member of the name, a site counts only if what stands before its dot shows the class.
 */
export function memberSites(project: Project, definition: Name, namesakes: Name[]): Name[] {
  const kin = kinOf(project, classOf(definition.node));
  // The keys of an object literal are the members of the interface that it fits.
  const isShape = definition.node.parent?.type.endsWith('_signature') ?? false;
  const isKey = (name: Name): boolean =>
    name.node.parent?.type === 'pair' || (name.node.parent?.type === 'object' && isShorthand(name));
  const members = namesakes.filter((name) => name.role === 'member' || (isShorthand(name) && !name.from));
  const isRival = (name: Name): boolean => {
    if (name.role !== 'member' || !name.binds) return false;
    if (isInClass(name)) return !kin.has(classOf(name.node));
    const value = child(name.node.parent, 'value') ?? name.node.parent;
    return kin.size > 0 && !isShape && !name.owner && isMethod(definition.node.parent) === isMethod(value);
  };
  const isShared = builtInMembers[project.family]?.includes(members[0]?.text ?? '') || members.some(isRival);
  return members.filter((name) => {
    if (isInClass(name)) return kin.has(classOf(name.node)) || (!isShared && name.owner !== undefined);
    if (isKey(name) && isShape) return !isShared && [...kin].some((title) => named(name.source, title).length > 0);
    if (isKey(name)) return kin.size === 0 && name.source === definition.source;
    const holder = name.node.parent?.parent;
    const owner = name.owner ?? child(holder, 'value') ?? child(holder?.parent, 'name');
    if (!owner) return kin.size === 0 && name.source === definition.source;
    if (showsClass(name, owner, kin)) return true;
    const from = lookUp(name.source, owner.text, owner)?.from;
    const isModule =
      from !== undefined && (project.ownerFiles(name).length > 0 || !project.resolve(name.source.path, from)[0]);
    return !isShared && (!isModule || (project.family === 'javascript' && from.startsWith('.')));
  });
}

/** A class, and all that derive from it. */
export function kinOf({ texts }: Project, title: string): Set<string> {
  const kin = new Set(title ? [title] : []);
  const heads = [...texts.values()].flatMap((text) => [...text.matchAll(subclass)]);
  for (const base of kin)
    for (const [, name, bases, parents, trait, implementer] of heads)
      if (wordPattern(base).test(bases ?? parents ?? trait ?? '')) kin.add(name ?? implementer ?? '');
  return kin;
}

function isMethod(node: Node | undefined): boolean {
  return node !== undefined && isFunction(node);
}

/** It is declared in a class's body, or asked of the object whose method it is in. */
function isInClass(name: Name): boolean {
  const { owner, scope, node } = name;
  if (owner) return isOfSelf(name) || /^super\b/.test(owner.text);
  return node.parent?.type === 'method_declaration' || (isClass(scope) && node.parent?.type !== 'pair');
}

/** By its own name, or by the statement or parameter that gave it its value. */
export function showsClass({ source, node }: Name, owner: Node, kin: Set<string>): boolean {
  const word = lastWord(owner.text.replace(/\(.*\)$/s, ''));
  const givers = named(source, word).filter((one) => one.binds && (one.role === 'member' || holds(one.scope, node)));
  const isGiving = ({ type }: Node): boolean => /assignment|declarator|_declaration$|parameter$|_spec$/.test(type);
  const shown = [
    word === 'this' || word === 'Self' ? classOf(node) : word,
    ...givers.map((one) => around(one.node, isGiving)?.text.split('\n')[0] ?? ''),
  ];
  return [...kin].some((title) => word === title.toLowerCase() || shown.some((code) => wordPattern(title).test(code)));
}
