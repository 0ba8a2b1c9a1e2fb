import { insertion, type Splice } from '../../../patch/splices.js';
import { descendants, isComment, namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { contains } from '../../../sandbox/doubts/checks.js';
import { valueOf } from './expectations.js';

/** A table that a Go test ranges over, and the field of its rows that an operand reads. */
export interface GoTable {
  /** The loop's name for the row's index, or for its key in a map. It may be `_`. */
  counter: SyntaxNode;
  body: SyntaxNode;
  rows: SyntaxNode[];
  isMap: boolean;
  /** Empty where the row is the value, or an array. */
  field: string;
  /** The field's place in a row that names no fields, if the file declares the row's type. */
  index?: number;
}

export function goTableOf(operand: SyntaxNode | undefined, scope: SyntaxNode): GoTable | undefined {
  const [, name, field = '', place] = /^(\w+)(?:\.(\w+)|\[(\d+)\])?$/.exec(operand?.text ?? '') ?? [];
  const namesOf = (clause: SyntaxNode): SyntaxNode[] => namedChildren(clause.childForFieldName('left'));
  const clause = descendants(scope, ['range_clause']).findLast(
    (one) => name && namesOf(one)[1]?.text === name && operand && one.parent && contains(one.parent, operand),
  );
  const [over, body] = [clause?.childForFieldName('right'), clause?.parent?.childForFieldName('body')];
  const [counter] = clause ? namesOf(clause) : [];
  const table = over?.type === 'identifier' ? valueOf(over.text, over, scope) : over;
  const type = table?.type === 'composite_literal' ? table.childForFieldName('type') : undefined;
  if (!counter || !body || !table || !type) return undefined;
  const index = place ? Number(place) : fieldsOf(type).indexOf(field);
  const rows = itemsOf(table);
  return { counter, body, rows, isMap: type.type === 'map_type', field, ...(index >= 0 && { index }) };
}

/** The row of an index or a key, as Go prints it. */
export function rowOf({ rows, isMap }: GoTable, label: string): SyntaxNode | undefined {
  const row = isMap ? rows.find((one) => one.firstNamedChild?.text === label) : rows[Number(label)];
  return row && valueIn(row);
}

/** Nothing, where the row leaves the field at its zero. */
export function cellOf({ field, index }: GoTable, row: SyntaxNode): SyntaxNode | undefined {
  if (!field && index === undefined) return row;
  const items = itemsOf(row);
  const item = isKeyed(items) ? items.find((one) => one.firstNamedChild?.text === field) : items[index ?? -1];
  return item && valueIn(item);
}

/** Gives a row the field that it left out. */
export function withCell({ field }: GoTable, row: SyntaxNode, code: string, text: string): Splice[][] {
  const items = itemsOf(row);
  const last = items.at(-1);
  if (!field || !last || !isKeyed(items)) return [];
  const [lineStart] = /\n\s*$/.exec(text.slice(0, last.startIndex)) ?? [];
  if (!lineStart) return [[insertion(last.endIndex, `, ${field}: ${code}`)]];
  // gofmt lines the values up, so a longer name moves the others.
  const lined = items.slice(items.findLastIndex((one) => one.text.includes('\n')) + 1);
  const width = Math.max(field.length, ...lined.map((one) => one.firstNamedChild?.text.length ?? 0));
  const colon = (name: string): string => ':'.padEnd(width - name.length + 2);
  const moved = lined.flatMap(({ firstNamedChild: key, lastNamedChild: value }) =>
    key && value ? { start: key.endIndex, end: value.startIndex, text: colon(key.text) } : [],
  );
  return [[...moved, insertion(text.indexOf('\n', last.endIndex), `${lineStart}${field}${colon(field)}${code},`)]];
}

function fieldsOf(tableType: SyntaxNode): string[] {
  const rowType = tableType.childForFieldName('element') ?? tableType.childForFieldName('value');
  const declared = descendants(tableType.tree.rootNode, ['type_spec']).filter(
    (one) => one.childForFieldName('name')?.text === rowType?.text.replace('*', ''),
  );
  const holder = declared.findLast((one) => one.startIndex < tableType.startIndex) ?? declared[0] ?? rowType;
  const [list] = holder ? descendants(holder, ['field_declaration_list']) : [];
  return namedChildren(list)
    .filter((one) => !isComment(one))
    .flatMap((one) => {
      const names = namedChildren(one).filter(({ type }) => type === 'field_identifier');
      return names.length > 0 ? names.map(({ text }) => text) : [one.text];
    });
}

function itemsOf(literal: SyntaxNode): SyntaxNode[] {
  return namedChildren(descendants(literal, ['literal_value'])[0]).filter((one) => !isComment(one));
}

function isKeyed(items: SyntaxNode[]): boolean {
  return items[0]?.type === 'keyed_element';
}

function valueIn(item: SyntaxNode): SyntaxNode {
  return (item.type === 'keyed_element' && item.lastNamedChild) || item;
}
