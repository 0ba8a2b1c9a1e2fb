import { child, type Node } from '../diagnose/errors/names/tree.js';

/** One thing that a function takes, or one field of such a thing. */
export interface Parameter {
  /** Empty for a pattern, and for Go's parameter that has only a type. */
  name: string;
  type?: string;
  isOptional: boolean;
  /** Its default, as it is written. */
  fallback?: string;
  isKeywordOnly?: boolean;
  isPositionalOnly?: boolean;
  /** It gathers the rest: of the keywords if it `isKeywordOnly`. */
  isRest?: boolean;
  node: Node;
}

const receiver = /^(&('\w+ )?)?(mut )?(self|cls|this)\b/;

/** Of a function, a method's signature or a record, without the receiver. */
export function parametersOf(node: Node): Parameter[] {
  const items = itemsOf(node).slice(Number(namesReceiver(node)));
  const star = items.findIndex(({ text }) => /^\*(?!\*)/.test(text));
  const slash = items.findIndex(({ type }) => type === 'positional_separator');
  return items.flatMap((item, index) => {
    if (/separator$|^attribute_item$/.test(item.type)) return [];
    const isKeywordOnly = item.text.startsWith('**') || (star >= 0 && index > star);
    return readItem(item).map((one) => ({ ...one, isKeywordOnly, isPositionalOnly: index < slash }));
  });
}

/** Whether the object that a method is asked of stands first among its parameters. */
export function namesReceiver(node: Node): boolean {
  return receiver.test(itemsOf(node)[0]?.text ?? '');
}

/** A declaration in a list of parameters or of fields. Go's may declare several names. */
export function readItem(item: Node): Parameter[] {
  const pattern = patternOf(item);
  const isRest = /^(variadic|spread)_parameter/.test(item.type) || /^(\*|\.\.\.)/.test(pattern.text);
  const fallback = (child(item, 'value') ?? child(item, 'right'))?.text;
  const isOptional = isRest || fallback !== undefined || /^\s*\?/.test(item.text.slice(pattern.end - item.start));
  const type = child(item, 'type')?.text.replace(/^:\s*/, '');
  const names = item.children.filter(({ field }) => field === 'name');
  return (names.length > 0 ? names : [pattern]).map((one) => {
    const name = one.field === 'type' ? '' : (/^(?:\*+|\.\.\.)?([\p{L}\d_$]+)$/u.exec(one.text)?.[1] ?? '');
    return { name, type, isOptional, fallback, isRest, node: item };
  });
}

/** The name of a parameter, or what stands in its place. */
export function patternOf(item: Node): Node {
  const declarator = item.children.find(({ type }) => type === 'variable_declarator');
  const own = child(declarator ?? item, 'name') ?? child(item, 'pattern') ?? child(item, 'left');
  return own ?? ((child(item, 'type') && item.children[0]) || item);
}

function itemsOf(node: Node): Node[] {
  return child(node, 'parameters')?.children ?? node.children.filter(({ field }) => field === 'parameter');
}
