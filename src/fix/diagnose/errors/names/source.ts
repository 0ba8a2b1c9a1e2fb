import { readBindings, type Binding } from '../../../../patch/bindings.js';
import type { Language } from '../../../../patch/languages.js';
import { withTree } from '../../../../patch/syntax.js';
import { around, child, copyTree, holds, isClass, isFunction, lastWord, scopeOf, type Node } from './tree.js';

export type Family = Language['family'];

/** One place where a name is written. */
export interface Name {
  text: string;
  node: Node;
  source: Source;
  /** A `key` is in quotes. A `path` is a word of an import that the file does not get as a name. */
  role: 'variable' | 'member' | 'keyword' | 'key' | 'path';
  /** It defines, assigns or imports the name. */
  binds: boolean;
  scope: Node;
  /** What stands before a member's dot, or the function that a keyword is passed to. */
  owner?: Node;
  /** The module that it is imported from, as the import spells it. */
  from?: string;
  /** What that module calls it. Absent for the module itself. */
  item?: string;
}

/** A file, with every name in it. */
export interface Source {
  path: string;
  text: string;
  family: Family;
  root: Node;
  nodes: Node[];
  names: Name[];
  spelt: Map<string, Name[]>;
  imports: Binding[];
}

const patterns = /^(?!as_pattern$).*pattern(_list|_target)?$|^(expression_list|typed_parameter)$/;
const nameIsUse =
  /^(keyword_argument|scoped_\w+|qualified_type|export_specifier|jsx_\w+|generic_type|nested_\w+|struct_expression|method_invocation)$/;
const leftIsBound = /^(assignment|for_\w+|short_var_declaration|range_clause|receive_statement)$/;

/** `code` is what is parsed, where only some of the text is code. It has the same offsets. */
export function readSource(path: string, text: string, language: Language, code = text): Promise<Source> {
  return withTree(language, code, (tree) => {
    const nodes = copyTree(tree, text);
    const imports = readBindings(tree, text, language);
    const { family } = language;
    const source: Source = { path, text, family, root: nodes[0], nodes, names: [], spelt: new Map(), imports };
    source.names = nodes.flatMap((node) => (node.children.length === 0 && nameAt(node, source)) || []);
    markImports(source);
    for (const name of source.names) {
      const namesakes = source.spelt.get(name.text);
      if (namesakes) namesakes.push(name);
      else source.spelt.set(name.text, [name]);
    }
    if (family === 'python') markPythonScopes(source);
    return source;
  });
}

export function named(source: Source, text: string): Name[] {
  return source.spelt.get(text) ?? [];
}

/** The variables that code at a node can see, the innermost first. */
export function visibleAt(source: Source, node: Node, among: Name[] = source.names): Name[] {
  return among
    .filter(({ binds, role, scope }) => binds && role === 'variable' && holds(scope, node))
    .sort((a, b) => a.scope.text.length - b.scope.text.length);
}

/** Where the file binds the variable that `text` would mean at a node. */
export function lookUp(source: Source, text: string, node: Node): Name | undefined {
  return visibleAt(source, node, named(source, text))[0];
}

/** What a file defines at its top, itself or by an import. */
export function topNames(source: Source): Name[] {
  return source.names.filter(({ binds, role, scope }) => binds && role === 'variable' && scope === source.root);
}

export function isUnused({ source, text, scope }: Name): boolean {
  return !named(source, text).some((use) => !use.binds && use.role === 'variable' && holds(scope, use.node));
}

/** As in `{ total }`, where one word is both the key and the variable. */
export function isShorthand({ node }: Name): boolean {
  return node.type.startsWith('shorthand_') || node.parent?.type === 'shorthand_field_initializer';
}

export function isOfSelf({ source, node, owner }: Name): boolean {
  return owner !== undefined && owner.text === selfAt(source, node);
}

/** What code at a node calls the object whose method it is part of. */
export function selfAt({ family }: Source, node: Node): string | undefined {
  if (family === 'javascript')
    return around(node, (outer) => isClass(outer) || outer.type === 'method_definition') && 'this';
  const method = around(
    node,
    (outer) => isFunction(outer) && (!!child(outer, 'receiver') || isClass(scopeOf(outer) ?? outer)),
  );
  const first = (child(method, 'receiver') ?? child(method, 'parameters'))?.children[0];
  return family === 'go' ? child(first, 'name')?.text : /\b(self|cls)\b/.exec(first?.text ?? '')?.[0];
}

function nameAt(node: Node, source: Source): Name | undefined {
  const isString = /^string_(content|fragment)$/.test(node.type);
  if (!isString && !node.type.includes('identifier')) return undefined;
  const { parent = node, text } = node;
  const isTitle = node.field === 'name' && (isFunction(parent) || isClass(parent));
  const scope = scopeOf(isTitle ? parent : node) ?? source.root;
  const name: Name = { text, node, source, role: 'variable', binds: false, scope };
  if (isString) return /^[\w$-]+$/.test(text) ? quotedName(name, parent) : undefined;
  if (parent.type === 'keyword_argument' && node.field === 'name')
    return { ...name, role: 'keyword', owner: child(parent.parent?.parent, 'function') };
  const owner = parent.children.findLast((one) => one.end <= node.start && one.type !== 'optional_chain');
  if (owner && /(^|\s)(\??\.|::)\s*$/.test(source.text.slice(owner.end, node.start))) {
    const isAssigned = parent.field === 'left' && /^assignment(_expression)?$/.test(parent.parent?.type ?? '');
    return { ...name, role: 'member', owner, binds: isAssigned };
  }
  if (parent.parent?.type === 'keyed_element' && parent.parent.children[0] === parent)
    return { ...name, role: 'member', owner: child(parent.parent.parent?.parent, 'type') };
  if (/^(private_)?(property|field)_identifier$/.test(node.type))
    return {
      ...name,
      role: 'member',
      binds: /^(pair|\w+_(definition|declaration|signature|elem)|enum_\w+)$/.test(parent.type),
    };
  const binds = isBound(node);
  return { ...name, binds, role: binds && isClass(scope) && !/^type_param/.test(parent.type) ? 'member' : 'variable' };
}

function quotedName(name: Name, string: Node): Name | undefined {
  const holder = string.parent;
  if (!holder || string.text.length > name.text.length + 2) return undefined;
  if (/^__all__\b/.test(holder.parent?.text ?? '')) return name;
  const isAskedFor =
    holder.children[0] === string && /\.(get|pop|setdefault)$/.test(child(holder.parent, 'function')?.text ?? '');
  if (!isAskedFor && !/^(key|subscript|index)$/.test(string.field)) return undefined;
  return { ...name, role: 'key', binds: string.field === 'key' || holder.field === 'left' };
}

function isBound(name: Node): boolean {
  let node = name;
  while (node.parent && patterns.test(node.parent.type) && !/^(type|key|right|condition)$/.test(node.field))
    node = node.parent;
  const holder = node.parent?.type ?? '';
  if (node.field === 'name') return !nameIsUse.test(holder);
  if (node.field === 'left') return leftIsBound.test(holder);
  return /^(pattern|parameter|alias)$/.test(node.field) ? holder !== 'export_specifier' : holder.endsWith('parameters');
}

function markImports(source: Source): void {
  const { names, imports, family } = source;
  const end = Math.max(0, ...imports.map(({ statement }) => statement.end));
  const head = names.filter(({ node }) => node.start < end);
  for (const name of head)
    if (imports.some(({ statement }) => holds(statement, name.node)))
      Object.assign(name, { role: 'path', binds: false });
  for (const binding of imports.filter(({ name }) => name)) {
    const inside = head.filter(({ node }) => holds(binding, node));
    const from = moduleOf(source, binding);
    const local = inside.findLast(({ text }) => text === binding.name) ?? inside[0];
    const item = family === 'rust' ? inside.findLast(({ node }) => node.field !== 'alias') : binding.list && inside[0];
    if (item) Object.assign(item, { from, item: item.text });
    if (local) Object.assign(local, { role: 'variable', binds: true, from, item: item ? item.text : undefined });
    const node = local ? undefined : source.nodes.find((one) => holds(binding, one));
    if (node) names.push({ text: binding.name, node, source, role: 'variable', binds: true, scope: source.root, from });
  }
  for (const name of names.filter(({ node }) => node.parent?.type === 'export_specifier')) {
    const from = child(name.node.parent?.parent?.parent, 'source')?.text.slice(1, -1);
    if (name.node.field === 'alias') name.role = 'path';
    else if (from) Object.assign(name, { role: 'path', from, item: name.text });
  }
}

function moduleOf({ text, family }: Source, binding: Binding): string {
  const own = text.slice(binding.start, binding.end);
  if (family === 'python') return binding.list ?? own.replace(/\s.*/s, '');
  if (family === 'rust') return `${binding.list ?? ''}${own}`.replace(/(::)?\w+( as \w+)?$/, '');
  const code = family === 'go' ? own : text.slice(binding.statement.start, binding.statement.end);
  return /['"]([^'"]+)['"]/.exec(code)?.[1] ?? lastWord(code);
}

/** A class's body sees its members by their bare names, and `global` keeps an assignment from binding. */
function markPythonScopes(source: Source): void {
  for (const name of source.names.filter(({ role }) => role === 'variable')) {
    const isShared = /^(global|nonlocal)_statement$/.test(name.node.parent?.type ?? '');
    if (!isShared && !isClass(name.scope)) continue;
    const beside = named(source, name.text).filter(({ scope, binds }) => binds && scope === name.scope);
    if (isShared) for (const other of beside) other.binds = false;
    else if (beside.some(({ node }) => node.start < name.node.start && node.row !== name.node.row))
      name.role = 'member';
  }
}
