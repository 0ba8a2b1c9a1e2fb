import { languageOf } from './languages.js';
import { descendants, namedChildren, withTree, type SyntaxNode } from './syntax.js';

/** A piece of a file that can be shown and replaced by itself. Rows count from 0, and `endRow` is its last. */
export interface Definition {
  kind: 'function' | 'class' | 'statement' | 'import' | 'window';
  /** Empty for a statement that binds nothing. */
  name: string;
  /** The name with those of the classes and functions around it. */
  symbol: string;
  start: number;
  /** Where it starts after its decorators, annotations, attributes and `export`. */
  coreStart: number;
  /** Where the signature ends. */
  bodyStart: number;
  end: number;
  startRow: number;
  endRow: number;
  parent?: Definition;
  /** A test that lives in a source file. */
  isTest: boolean;
}

const functionTypes = [
  ...['function_definition', 'function_declaration', 'generator_function_declaration', 'function_item'],
  ...['method_definition', 'method_declaration', 'constructor_declaration', 'compact_constructor_declaration'],
  ...['arrow_function', 'function_expression', 'generator_function'],
];
const classTypes = [
  ...['class_definition', 'class_declaration', 'abstract_class_declaration', 'class', 'internal_module'],
  ...['impl_item', 'trait_item', 'mod_item', 'record_declaration'],
];
/** In Java these hold code as a class does. In TypeScript they are plain statements. */
const typeTypes = ['interface_declaration', 'enum_declaration'];
const bindingFields: Record<string, string> = {
  variable_declarator: 'name',
  assignment: 'left',
  assignment_expression: 'left',
  pair: 'key',
  field_definition: 'property',
  public_field_definition: 'name',
};
const declarationTypes = /^(lexical_declaration|variable_declaration|expression_statement)$/;
const wrapperTypes = /^(decorated_definition|export_statement)$/;
const importTypes = /^(import_\w+|future_import_statement|use_declaration|package_clause|package_declaration)$/;
const testAnnotation = /@([\w.]+\.)?((Parameterized|Repeated)?Test|TestFactory|TestTemplate)\b/;
/** About one function, which a small model can rewrite whole. A window may end early, but not within its first rows. */
const windowRows = { most: 30, least: 5 };
/** The name in `const (a = …)` lies at most two nodes down. Deeper ones belong to something else. */
const deepestBinding = 2;
/** A test shows in its decorators and first line, so the patterns see no more. */
const headCharacters = 200;

/** In order of position, outer before inner. A file with no grammar is cut into windows of lines. */
export async function outline(path: string, text: string): Promise<Definition[]> {
  const language = languageOf(path);
  return language ? withTree(language, text, readOutline) : windowsOf(text);
}

export function readOutline(root: SyntaxNode): Definition[] {
  const found = new Map<number, Definition>();
  const statements = namedChildren(root);
  for (const node of descendants(root, [...functionTypes, ...classTypes, ...typeTypes])) {
    const { name, core } = bindingOf(node);
    const body = node.childForFieldName('body');
    if (!name || !body || (typeTypes.includes(node.type) && !holdsCode(body))) continue;
    const outer = core.parent && wrapperTypes.test(core.parent.type) ? core.parent : core;
    const kind = functionTypes.includes(node.type) ? 'function' : 'class';
    found.set(outer.id, define(kind, name, outer, core, body.startIndex));
    if (kind === 'class') for (const member of membersOf(body)) statements.push(member);
  }
  for (const node of statements) {
    if (found.has(node.id) || /attribute_item$|^(decorator|hash_bang_line|empty_statement)$/.test(node.type)) continue;
    const core = node.childForFieldName('declaration') ?? node;
    const isImport =
      importTypes.test(node.type) || /^(const|let|var)\b[^=]+=\s*require\([^)]*\)[\w.]*;?$/.test(node.text);
    const name = isImport ? '' : boundName(core);
    found.set(node.id, define(isImport ? 'import' : 'statement', name, node, core, node.startIndex));
  }
  return nest([...found.values()]);
}

/** The smallest definition that holds the row. `definitions` is a whole outline. */
export function definitionAt(definitions: readonly Definition[], row: number): Definition | undefined {
  let [low, high] = [0, definitions.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((definitions[middle]?.startRow ?? 0) <= row) low = middle + 1;
    else high = middle;
  }
  let found = definitions[low - 1];
  while (found && found.endRow < row) found = found.parent;
  return found;
}

/** A statement that only lists what a module offers. */
export function isExportList({ kind }: Definition, source: string): boolean {
  return kind === 'statement' && /^(__all__\b|export\s*[{*]|module\.exports\s*=[\s\w$,{}]*;?$)/.test(source);
}

export function isInside(inner: Definition, outer: Definition): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

function membersOf(body: SyntaxNode): SyntaxNode[] {
  return namedChildren(body).flatMap((node) => (node.type === 'enum_body_declarations' ? namedChildren(node) : node));
}

function holdsCode(body: SyntaxNode): boolean {
  return membersOf(body).some(({ type }) => /^(method|constructor)_declaration$/.test(type));
}

/** A function's name, and the node that declares it: for `const f = () => …` that is the whole statement. */
function bindingOf(node: SyntaxNode): { name: string; core: SyntaxNode } {
  const parent = node.parent;
  const field = parent && bindingFields[parent.type];
  if (parent && field) {
    const name = parent.childForFieldName(field)?.text ?? '';
    const statement = parent.parent;
    const alone = statement && declarationTypes.test(statement.type) && namedChildren(statement).length === 1;
    const own = name === 'module.exports' ? node.childForFieldName('name')?.text : undefined;
    return {
      name: own ?? name.replace(/^(module\.)?exports\.|^this\.|\bprototype\.|['"]/g, ''),
      core: alone ? statement : parent,
    };
  }
  const named = node.childForFieldName('name') ?? (node.type === 'impl_item' ? node.childForFieldName('type') : null);
  const own = named?.text.replace(/<.*/s, '') ?? (parent?.type === 'export_statement' ? 'default' : '');
  const receiver = node.childForFieldName('receiver');
  const owner = receiver && descendants(receiver, ['type_identifier'])[0]?.text;
  return { name: owner ? `${owner}.${own}` : own, core: node };
}

function boundName(node: SyntaxNode, depth = 0): string {
  const named = node.childForFieldName(bindingFields[node.type] ?? 'name');
  if (named) return named.text;
  const binds = /declaration$|^expression_statement$|_spec_list$/.test(node.type) && depth < deepestBinding;
  const first = node.childForFieldName('declarator') ?? namedChildren(node)[0];
  return binds && first ? boundName(first, depth + 1) : '';
}

function define(
  kind: Definition['kind'],
  name: string,
  outer: SyntaxNode,
  core: SyntaxNode,
  bodyStart: number,
): Definition {
  const endsAtLineStart = outer.endPosition.column === 0 && outer.endPosition.row > outer.startPosition.row;
  const first = attributesOf(outer)[0] ?? outer;
  return {
    kind,
    name: kind === 'function' && name !== 'module.exports' ? name.slice(name.lastIndexOf('.') + 1) : name,
    symbol: name,
    start: first.startIndex,
    coreStart: startAfterAnnotations(core),
    bodyStart,
    end: outer.endIndex - (endsAtLineStart ? 1 : 0),
    startRow: first.startPosition.row,
    endRow: outer.endPosition.row - (endsAtLineStart ? 1 : 0),
    isTest: isInlineTest(kind, outer),
  };
}

/** Java's annotations lie within what they annotate, before its other modifiers. */
function startAfterAnnotations(node: SyntaxNode): number {
  const modifiers = node.firstChild;
  if (modifiers?.type !== 'modifiers') return node.startIndex;
  const first = modifiers.children.find((child) => child && !/(annotation|comment)$/.test(child.type));
  return (first ?? modifiers.nextSibling ?? node).startIndex;
}

/** Whether JUnit or TestNG runs this Java method. */
export function isAnnotatedAsTest({ firstChild }: SyntaxNode): boolean {
  return firstChild?.type === 'modifiers' && testAnnotation.test(firstChild.text);
}

/** Rust's attributes stand beside the item that they belong to. */
function attributesOf(node: SyntaxNode): SyntaxNode[] {
  const attributes: SyntaxNode[] = [];
  let before = node.type.endsWith('_item') || node.type === 'use_declaration' ? node.previousNamedSibling : null;
  for (; before?.type === 'attribute_item'; before = before.previousNamedSibling) attributes.push(before);
  return attributes.reverse();
}

function isInlineTest(kind: Definition['kind'], node: SyntaxNode): boolean {
  if (attributesOf(node).some(({ text }) => /^#\[(cfg\((all\()?test\b|([\w:]*::)?(rs)?test\b)/.test(text))) return true;
  if (isAnnotatedAsTest(node)) return true;
  const head = node.text.slice(0, headCharacters);
  if (kind === 'statement') return /^if\s*\(import\.meta\.vitest\b|^(test|it|describe)(\.\w+)?\(\s*['"`]/.test(head);
  return /^(@.*\n\s*)*((async )?def test_\w*\((self)?\)|class \w+\([\w.]*TestCase\))/.test(head);
}

function nest(definitions: Definition[]): Definition[] {
  const open: Definition[] = [];
  for (const definition of definitions.sort((a, b) => a.start - b.start || b.end - a.end)) {
    while (open.length > 0 && (open.at(-1)?.end ?? 0) <= definition.start) open.pop();
    const parent = open.at(-1);
    const scope = open.findLast((outer) => outer.kind !== 'statement');
    definition.symbol = [scope?.symbol, definition.symbol].filter(Boolean).join('.') || 'module';
    definition.parent = parent;
    definition.isTest ||= parent?.isTest ?? false;
    open.push(definition);
  }
  return definitions;
}

/** Windows end at a blank line where there is one, so that few of them cut a function in two. */
function windowsOf(text: string): Definition[] {
  const lines = text.trimEnd().split('\n');
  const windows: Definition[] = [];
  for (let [startRow, start] = [0, 0]; startRow < lines.length;) {
    let rows = lines.slice(startRow, startRow + windowRows.most);
    const blank = rows.findLastIndex((line, index) => line.trim() === '' && /^\S/.test(rows[index + 1] ?? ''));
    if (startRow + windowRows.most < lines.length && blank >= windowRows.least) rows = rows.slice(0, blank + 1);
    const [end, endRow] = [start + rows.join('\n').length, startRow + rows.length - 1];
    const symbol = `lines ${startRow + 1}-${endRow + 1}`;
    const place = { start, coreStart: start, bodyStart: start, end, startRow, endRow };
    windows.push({ kind: 'window', name: '', symbol, ...place, isTest: false });
    [startRow, start] = [endRow + 1, end + 1];
  }
  return windows;
}
