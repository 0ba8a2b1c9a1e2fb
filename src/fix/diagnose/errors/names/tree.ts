import type { SyntaxNode } from '../../../../patch/syntax.js';

/** A named node of a syntax tree, as plain data that outlives the parser's tree. */
export interface Node {
  type: string;
  /** What its parent calls it, if anything. */
  field: string;
  text: string;
  start: number;
  end: number;
  row: number;
  /** Kept by `lastRow`. */
  lastRow?: number;
  parent?: Node;
  children: Node[];
}

const functionTypes =
  /^(function_(definition|declaration|expression|item)|generator_function(_declaration)?|method_(definition|declaration)|constructor_declaration|arrow_function|lambda|func_literal|closure_expression)$/;
const classTypes =
  /^(class(_definition|_declaration)?|(abstract_class|interface|enum|record|type_alias)_declaration|(impl|trait|struct|enum)_item|type_spec)$/;

/** More of a dotted name tells the reader nothing more. */
const longestName = 80;

/** Every node but the comments, outer before inner. The first is the root. */
export function copyTree(root: SyntaxNode, text: string): [Node, ...Node[]] {
  const top: Node = { type: root.type, field: '', text, start: 0, end: text.length, row: 0, children: [] };
  const nodes: [Node, ...Node[]] = [top];
  const cursor = root.walk();
  let [row, lineEnd] = [0, text.indexOf('\n')];
  let parent: Node | undefined = cursor.gotoFirstChild() ? top : undefined;
  while (parent) {
    const type = cursor.nodeIsNamed ? cursor.nodeType : undefined;
    if (type && !type.endsWith('comment')) {
      const [start, end, field] = [cursor.startIndex, cursor.endIndex, cursor.currentFieldName ?? ''];
      for (; lineEnd >= 0 && lineEnd < start; row++) lineEnd = text.indexOf('\n', lineEnd + 1);
      const node: Node = { type, field, text: text.slice(start, end), start, end, row, parent, children: [] };
      nodes.push(node);
      parent.children.push(node);
      if (cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
    }
    while (parent && !cursor.gotoNextSibling()) {
      cursor.gotoParent();
      parent = parent.parent;
    }
  }
  cursor.delete();
  return nodes;
}

export function child(node: Node | undefined, field: string): Node | undefined {
  return node?.children.find((one) => one.field === field);
}

/** The nearest node around this one that passes the test. */
export function around(node: Node | undefined, test: (outer: Node) => boolean): Node | undefined {
  let outer = node?.parent;
  while (outer && !test(outer)) outer = outer.parent;
  return outer;
}

export function holds(outer: Pick<Node, 'start' | 'end'>, inner: Pick<Node, 'start' | 'end'>): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function lastRow(node: Node): number {
  return (node.lastRow ??= node.row + node.text.trimEnd().split('\n').length - 1);
}

export function isFunction(node: Node): boolean {
  return functionTypes.test(node.type);
}

export function isClass(node: Node): boolean {
  return classTypes.test(node.type);
}

export function isConstructor(node: Node): boolean {
  return isFunction(node) && /^(__init__|constructor)$/.test(titleOf(node));
}

export function isAsync(node: Node): boolean {
  return /^((public|private|protected|static|override|pub(\(\w+\))?)\s+)*async\b/.test(node.text);
}

export function isCall(node: Node): boolean {
  return /^(call|call_expression|new_expression)$/.test(node.type);
}

/** The function, class or file in which a node lies. Blocks do not count. */
export function scopeOf(node: Node): Node | undefined {
  return around(node, (outer) => !outer.parent || isFunction(outer) || isClass(outer));
}

/** The name that a function or class goes by, be it its own or that of what it is assigned to. */
export function titleOf(node: Node | undefined): string {
  const holder = node?.field === 'value' || node?.field === 'right' ? node.parent?.children[0] : undefined;
  const named = child(node, node?.type === 'impl_item' ? 'type' : 'name') ?? holder;
  return lastWord(named?.text.replace(/<.*/s, '') ?? '');
}

/** The class whose code a node is part of. In Go that is the type of the method's receiver. */
export function classOf(node: Node): string {
  const outer = child(node, 'receiver')
    ? node
    : around(node, (one) => isClass(one) || child(one, 'receiver') !== undefined);
  const receiver = child(outer, 'receiver');
  return receiver ? lastWord(receiver.text.replace(/\[.*/s, '')) : titleOf(outer);
}

export function lastWord(code: string): string {
  return code.match(/[\p{L}\d_$#]+/gu)?.at(-1) ?? '';
}

/** For a message: the dotted name that ends an expression. The rest may be long, or hold a secret in quotes. */
export function nameOf({ text }: Node): string {
  return /[\p{L}_$#][\p{L}\d_$#.]*$/u.exec(text.slice(-longestName))?.[0] ?? '…';
}
