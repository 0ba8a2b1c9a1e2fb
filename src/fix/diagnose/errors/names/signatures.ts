import { escapeRegExp } from '../../../../workspace/text.js';
import { parametersOf, type Parameter } from '../../../signatures/parameters.js';
import type { Project } from './project.js';
import { isOfSelf, lookUp, named, type Name, type Source } from './source.js';
import {
  child,
  classOf,
  holds,
  isClass,
  isConstructor,
  isFunction,
  lastWord,
  scopeOf,
  titleOf,
  type Node,
} from './tree.js';
import { builtInMembers } from './vocabulary.js';

/** A function of the project, as its callers see it. */
export interface Signature {
  source: Source;
  node: Node;
  title: string;
  /** Without the receiver, and those that gather the rest. */
  parameters: Parameter[];
}

/** A name that more functions have does not say which is called. */
const mostNamesakes = 3;

/** The functions that a callee may be. For a class, its constructor. */
export async function signaturesOf(project: Project, source: Source, callee: Node | undefined): Promise<Signature[]> {
  const use = callee && named(source, lastWord(callee.text)).find(({ node }) => node.end === callee.end);
  if (!use) return [];
  const bound = use.role === 'variable' ? lookUp(source, use.text, use.node) : undefined;
  if (bound && bound.from === undefined) return signatureAt(bound);
  const origin = bound ?? (use.owner && lookUp(source, use.owner.text, use.node));
  if (origin?.from !== undefined && project.resolve(source.path, origin.from).length === 0) return [];
  const text = bound?.item ?? use.text;
  const modules = use.owner
    ? project.ownerFiles(use)
    : bound
      ? project.resolve(source.path, bound.from ?? '')
      : project.unitOf(source.path);
  const isMethod = use.role === 'member' && modules.length === 0;
  const definitionsIn = async (files: string[]): Promise<Name[]> =>
    (await project.sources(files))
      .flatMap((one) => named(one, text))
      .filter(
        (name) => name.binds && !name.from && (isMethod ? name.role === 'member' : name.scope === name.source.root),
      );

  const word = escapeRegExp(text);
  const defining = new RegExp(
    `(def|function\\*?|func|fn|class|const|let|async|get|\\)) ${word}\\b|\\b${word}(\\(.*\\{$|(:| =) (async|function|\\())`,
    'm',
  );
  const homes = project.holding(text, defining).filter((file) => !project.isTest(file));
  const own = isOfSelf(use)
    ? (await definitionsIn([source.path])).filter(({ node }) => classOf(node) === classOf(use.node))
    : [];
  const nearest = [...own, ...(await definitionsIn(homes.filter((file) => modules.includes(file))))];
  // The built-in types have methods of such a name too, so only this file's own count.
  const isAnyones = isMethod && !isOfSelf(use) && builtInMembers[source.family]?.includes(text);
  const further = homes.filter((file) => (bound || use.owner) && (!isAnyones || file === source.path));
  const looksFurther = nearest.length === 0 && further.length <= mostNamesakes;
  const found = (looksFurther ? await definitionsIn(further) : nearest).flatMap(signatureAt);
  return found.length > mostNamesakes ? [] : found;
}

function signatureAt({ source, node }: Name): Signature[] {
  const holder = node.field === 'name' || node.field === 'key' ? node.parent : node.parent?.parent;
  const value = [node.parent, child(holder, 'value'), child(holder, 'right')].find(
    (one) => one && (isFunction(one) || isClass(one)),
  );
  if (!value || (value === node.parent && node.field !== 'name')) return [];
  const callable = isClass(value)
    ? source.nodes.find((one) => holds(value, one) && isConstructor(one) && scopeOf(one) === value)
    : value;
  if (!callable) return [];
  const parameters = parametersOf(callable).filter(({ isRest }) => !isRest);
  return [{ source, node: callable, title: titleOf(callable), parameters }];
}
