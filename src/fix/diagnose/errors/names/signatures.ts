import { escapeRegExp } from '../../../../workspace/text.js';
import type { Project } from './project.js';
import { ownerFiles } from './sites.js';
import { lookUp, named, selfAt, type Name, type Source } from './source.js';
import { child, classOf, holds, isClass, isFunction, lastWord, scopeOf, titleOf, type Node } from './tree.js';

export interface Parameter {
  /** Absent for a pattern. */
  name?: Name;
  isOptional: boolean;
  isKeywordOnly: boolean;
}

/** A function of the project, as its callers see it. */
export interface Signature {
  source: Source;
  node: Node;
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
  const word = escapeRegExp(text);
  const defining = new RegExp(
    `(\\b(def|function\\*?|func|fn|class|const|let|async|static|get)|^func \\(.*\\)) ${word}\\b|^\\s*${word}(\\(.*\\{$|: | = )|exports\\.${word} =`,
    'm',
  );
  const isMethod = use.role === 'member' && ownerFiles(project, use).length === 0;
  const definitions = (await project.sources(project.holding(defining)))
    .flatMap((one) => named(one, text))
    .filter(
      (name) => name.binds && !name.from && (isMethod ? name.role === 'member' : name.scope === name.source.root),
    );
  const files = bound
    ? project.resolve(source.path, bound.from ?? '')
    : use.owner
      ? ownerFiles(project, use)
      : project.unitOf(source.path);
  const isOfSelf = use.owner !== undefined && use.owner.text === selfAt(source, use.node);
  const nearest = definitions.filter((name) =>
    isOfSelf ? classOf(name.node) === classOf(use.node) : files.includes(name.source.path),
  );
  const found = (nearest.length > 0 || (!bound && !use.owner) ? nearest : definitions).flatMap(signatureAt);
  return found.length > mostNamesakes ? [] : found;
}

function signatureOf(source: Source, node: Node): Signature {
  const list = child(node, 'parameters')?.children ?? node.children.filter(({ field }) => field === 'parameter');
  const parameters: Parameter[] = [];
  let isKeywordOnly = false;
  for (const item of list) {
    isKeywordOnly ||= item.text.startsWith('*');
    if (/^(\*|\.\.\.|\/|(&(mut )?)?(self|cls|this)\b)|^\w+ \.\.\./.test(item.text)) continue;
    const isOptional = /default|optional|assignment_pattern/.test(item.type) || child(item, 'value') !== undefined;
    const names = /^[{[]/.test(item.text)
      ? []
      : [item, ...item.children].flatMap((one) =>
          named(source, one.text).filter((name) => name.node === one && name.binds),
        );
    for (const name of names.length > 0 ? names : [undefined]) parameters.push({ name, isOptional, isKeywordOnly });
  }
  return { source, node, parameters };
}

export function isAsync(node: Node): boolean {
  return /^((public|private|protected|static|override|pub)\s+)*async\b/.test(node.text);
}

function signatureAt({ source, node }: Name): Signature[] {
  const holder = node.field === 'name' || node.field === 'key' ? node.parent : node.parent?.parent;
  const value = [node.parent, child(holder, 'value'), child(holder, 'right')].find(
    (one) => one && (isFunction(one) || isClass(one)),
  );
  if (!value || (value === node.parent && node.field !== 'name')) return [];
  const isConstructor = (one: Node): boolean =>
    holds(value, one) && isFunction(one) && /^(__init__|constructor)$/.test(titleOf(one)) && scopeOf(one) === value;
  const callable = isClass(value) ? source.nodes.find(isConstructor) : value;
  return callable ? [signatureOf(source, callable)] : [];
}
