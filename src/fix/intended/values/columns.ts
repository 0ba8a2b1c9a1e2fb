import { descendants, isComment, namedChildren, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, calleeOf, contains, type Family } from '../../../sandbox/doubts/checks.js';
import { goTableOf } from './go-tables.js';
import { isTemplateTable, substitutionsOf } from './literals.js';

/** Where a row of a table, or a call of a helper, has the value that a check expects. Its other cells are inputs. */
export interface Column {
  key?: string;
  index?: number;
}

const listsOfNames = [
  ...['parameters', 'formal_parameters', 'parameter_list'],
  ...['pattern_list', 'tuple_pattern', 'array_pattern', 'object_pattern'],
];
const pairs = /^(pair|keyword_argument|keyed_element)$/;
const lists = /^(list|tuple|array|argument_list|arguments|literal_value|array_initializer)$/;

/** Nothing, where the code does not show it. */
export function columnOf(operand: SyntaxNode, scope: SyntaxNode, family: Family): Column | undefined {
  const table = family === 'go' ? goTableOf(operand, scope) : undefined;
  if (table)
    return table.field && table.index === undefined ? undefined : { key: table.field, index: table.index ?? 1 };
  const [, place] = /^\w+\[(\d+)\]$/.exec(operand.text) ?? [];
  if (place) return { index: Number(place) };
  const name = operand.text;
  const namesIn = (list: SyntaxNode): string[] =>
    namedChildren(list)
      .flatMap((one) => (one.type === 'parameter_declaration' ? one.text.split(',') : one.text))
      .map((text) => (family === 'java' ? /\w+$/ : /[\w$]+/).exec(text)?.[0] ?? '')
      .filter((one) => one !== 'self');
  const holds = (list: SyntaxNode): boolean =>
    list.endIndex <= operand.startIndex && namesIn(list).includes(name) && contains(ownerOf(list), operand);
  const list = descendants(scope.tree.rootNode, listsOfNames).findLast(holds);
  if (!list) {
    const [, key] = /^\w+(?:\.|\[["'])(\w+)(?:["']\])?$/.exec(name) ?? [];
    return key && family !== 'go' && family !== 'java' ? { key } : undefined;
  }
  if (list.type === 'object_pattern') return { key: name };
  const owner = ownerOf(list);
  // Such calls deal the cells anew.
  if (/^(zip|enumerate|product|itertools)\b/.test(owner.childForFieldName('right')?.text ?? '')) return undefined;
  if (list.type === 'formal_parameters' && /\.(forEach|map)$/.test(calleeOf(owner.parent?.parent ?? null)))
    return undefined;
  const isPytest = family === 'python' && /^test/.test(owner.childForFieldName('name')?.text ?? '');
  const names = isPytest ? parametrised(owner, name) : namesIn(list);
  return names.length > 1 ? { key: name, index: names.indexOf(name) } : undefined;
}

/** Whether a value may be in the column. One that is in no row at all may be, as a variable may carry it there. */
export function isInColumn(value: SyntaxNode, column: Column): boolean {
  const { parent } = value;
  if (!parent || /statement|declarat|assignment|annotation/.test(parent.type)) return true;
  if (isTemplateTable(parent)) {
    const names = parent.text.slice(0, parent.text.indexOf('${')).match(/\w+/g) ?? [];
    return names[substitutionsOf(parent).findIndex(({ id }) => id === value.id) % names.length] === column.key;
  }
  if (pairs.test(parent.type)) {
    const key = parent.firstNamedChild;
    if (key?.id === value.id) return false;
    // The entries of a map are rows of two cells.
    const isEntry = column.index === 1 && (column.key === '' || parent.type === 'pair');
    return isEntry || key?.text.replace(/["']/g, '') === column.key;
  }
  if (!lists.test(parent.type)) return isInColumn(parent, column);
  const items = namedChildren(parent).filter((one) => !isComment(one));
  if (items.length === 1) return isInColumn(parent, column);
  // A named tuple or a class gives names to the places of a call.
  if (column.index === undefined) return parent.type.startsWith('argument');
  return items[column.index]?.id === value.id;
}

/** The function or loop whose names these are. */
function ownerOf(list: SyntaxNode): SyntaxNode {
  const { parent } = list;
  if (!parent) return list;
  return parent.childForFieldName('body') || /block$/.test(parent.type) ? parent : ownerOf(parent);
}

/** The names of the table that gives a pytest test this one. */
function parametrised(test: SyntaxNode, name: string): string[] {
  const marks = test.parent?.type === 'decorated_definition' ? descendants(test.parent, ['call']) : [];
  const tables = marks
    .filter((call) => calleeOf(call).endsWith('parametrize'))
    .map((call): string[] => argumentsOf(call)[0]?.text.match(/\w+/g) ?? []);
  return tables.find((names) => names.includes(name)) ?? [];
}
