import { indentOf } from './code-lines.js';
import type { Language } from './languages.js';
import { descendants, namedChildren, present, type SyntaxNode } from './syntax.js';

export interface Range {
  start: number;
  end: number;
}

/** One thing that an import statement brings in. */
export interface Binding extends Range {
  /** Empty for a wildcard, and for an import that is there for its effect. */
  name: string;
  /** The module and the item. Equal for two imports of the same thing under the same name. */
  key: string;
  /** Equal for the items that one list can hold, as after `from math import`. */
  list?: string;
  statement: Range;
  /** What goes if the binding goes: it and a comma, or its whole statement. */
  removal: Range;
  /** Its statement is all that a block holds, or tries whether a module is there. */
  isFixed: boolean;
  isTopLevel: boolean;
}

interface Item {
  node: SyntaxNode;
  name: string;
  module: string;
  isListed?: boolean;
}

const statementTypes = [
  'import_statement',
  'import_from_statement',
  'future_import_statement',
  'import_declaration',
  'use_declaration',
  'lexical_declaration',
  'variable_declaration',
];

/** Of every import in the text, at any depth. */
export function readBindings(root: SyntaxNode, text: string, { family }: Language): Binding[] {
  return descendants(root, statementTypes).flatMap((statement) => {
    const items = itemsOf[family](statement);
    if (items.length === 0) return [];
    const block = statement.parent;
    const isTopLevel = block?.equals(root) ?? true;
    const isFixed =
      !isTopLevel && family === 'python' && (block?.namedChildCount === 1 || block?.parent?.type === 'try_statement');
    return items.map(({ node, name, module, isListed }) => ({
      ...rangeOf(node),
      name,
      key: `${module} ${node.text}`.replace(/[\s'";]+/g, ' '),
      list: isListed ? module.replace(/['"]/g, '') : undefined,
      statement: rangeOf(statement),
      removal: removalOf(node, statement, items, text),
      isFixed,
      isTopLevel,
    }));
  });
}

/** What to insert at the end of a list's last item so that `item` follows it, on a line of its own if that one is. */
export function nextItem(text: string, last: Range, item: string): string {
  const lead = text.slice(text.lastIndexOf('\n', last.start) + 1, last.start);
  return lead.trim() ? `, ${item}` : `,\n${indentOf(lead)}${item}`;
}

export function without(text: string, { removal }: Binding): string {
  return text.slice(0, removal.start) + text.slice(removal.end);
}

const fieldOf = (node: SyntaxNode, field: string): string | undefined => node.childForFieldName(field)?.text;

const itemsOf: Record<Language['family'], (statement: SyntaxNode) => Item[]> = {
  python(statement) {
    const module = fieldOf(statement, 'module_name') ?? '';
    const named = present(statement.childrenForFieldName('name'));
    if (named.length === 0 || statement.type === 'future_import_statement')
      return [{ node: statement, name: '', module }];
    return named.map((node) => ({ node, name: fieldOf(node, 'alias') ?? node.text, module, isListed: module !== '' }));
  },
  javascript(statement) {
    if (statement.type !== 'import_statement') return requiredBy(statement);
    const module = fieldOf(statement, 'source') ?? '';
    const kind = /^import\s+type\b/.test(statement.text) ? 'type' : 'import';
    const parts = namedChildren(namedChildren(statement).find(({ type }) => type === 'import_clause'));
    const items = parts.flatMap((node): Item[] =>
      node.type === 'named_imports'
        ? namedChildren(node).map((one) => ({
            node: one,
            name: lastWord(one.text),
            module: `${kind} ${module}`,
            isListed: true,
          }))
        : [{ node, name: lastWord(node.text), module }],
    );
    if (items.length > 0) return items;
    return [{ node: statement, name: /^import (\w+) =/.exec(statement.text)?.[1] ?? '', module }];
  },
  go: (statement) =>
    descendants(statement, ['import_spec']).map((node) => {
      // A package is named after its folder, without a version or a `go-` before it.
      const folder = (fieldOf(node, 'path') ?? '').replace(/[./]v\d+"$|[.-]go"$|"$/, '');
      return { node, name: (fieldOf(node, 'name') ?? lastWord(folder)).replace(/^[_.]$/, ''), module: '' };
    }),
  rust: (statement) => usedPaths(statement.childForFieldName('argument'), ''),
  java: (statement) =>
    statement.type === 'import_declaration'
      ? [{ node: statement, name: statement.text.includes('*') ? '' : lastWord(statement.text), module: '' }]
      : [],
};

function requiredBy(statement: SyntaxNode): Item[] {
  const [declarator, another] = namedChildren(statement);
  const module = (declarator && !another && fieldOf(declarator, 'value')) || '';
  const pattern = declarator?.childForFieldName('name');
  if (!pattern || !/^require\([^)]*\)[\w.]*$/.test(module)) return [];
  if (pattern.type !== 'object_pattern') return [{ node: pattern, name: pattern.text, module }];
  return namedChildren(pattern).map((node) => ({
    node,
    name: lastWord(node.text.replace(/=.*/s, '')),
    module,
    isListed: true,
  }));
}

function usedPaths(node: SyntaxNode | null, module: string): Item[] {
  if (!node) return [];
  if (node.type === 'use_list') return namedChildren(node).flatMap((one) => usedPaths(one, module));
  if (node.type === 'scoped_use_list')
    return usedPaths(node.childForFieldName('list'), `${module}${fieldOf(node, 'path') ?? ''}::`);
  const name = node.type === 'use_wildcard' ? '' : lastWord(node.type === 'self' ? module : node.text);
  return [{ node, name: name === '_' ? '' : name, module, isListed: module !== '' }];
}

/** The largest node that holds no other item. */
function removalOf(item: SyntaxNode, statement: SyntaxNode, items: Item[], text: string): Range {
  const index = items.findIndex(({ node }) => node === item);
  const [before, after] = [items[index - 1]?.node.endIndex ?? -1, items[index + 1]?.node.startIndex ?? Infinity];
  let node = item;
  for (let outer = node.parent; outer && !node.equals(statement); outer = node.parent) {
    if (outer.startIndex < before || outer.endIndex > after) break;
    node = outer;
  }
  const { start, end } = rangeOf(node);
  const [next, previous] = [node.nextSibling, node.previousSibling];
  if (!node.equals(statement) && previous?.type === ',') return { start: previous.startIndex, end };
  if (!node.equals(statement) && next?.type === ',')
    return { start, end: next.nextSibling?.startIndex ?? next.endIndex };
  const lineStart = text.lastIndexOf('\n', start) + 1;
  const rest = /^[ \t]*(;[ \t]*)?((#|\/\/).*)?\n?/.exec(text.slice(end))?.[0] ?? '';
  const isAlone = !text.slice(lineStart, start).trim() && rest.endsWith('\n');
  return isAlone ? { start: lineStart, end: end + rest.length } : { start, end: end + rest.trimEnd().length };
}

function rangeOf(node: SyntaxNode): Range {
  return { start: node.startIndex, end: node.endIndex };
}

function lastWord(code: string): string {
  return code.match(/[\p{L}\d_$]+/gu)?.at(-1) ?? '';
}
