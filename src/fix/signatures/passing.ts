import { child, type Node } from '../diagnose/errors/names/tree.js';
import type { Slot } from './changes.js';
import type { Piece } from './edits.js';
import { fieldsOf, isSameName } from './mapping.js';
import type { Parameter } from './parameters.js';

/** What a call passes for one parameter or field. */
export interface Value {
  pieces: Piece[];
  text: string;
  /** The argument itself, where it is one. */
  node?: Node;
  /** The keyword or key that it was passed under. */
  label?: string;
}

/** The values for each parameter. Only one that gathers the rest has several. */
export type Passing = Map<Parameter, Value[]>;

const splat = /^(spread_element|list_splat|dictionary_splat|variadic_argument)$/;

/** Nothing, if these parameters do not take these arguments. With `mayOmit`, as in JavaScript, too few will do. */
export function passingOf(
  args: readonly Node[],
  parameters: readonly Parameter[],
  mayOmit = false,
): Passing | undefined {
  const passing: Passing = new Map();
  const positional = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const keywords = parameters.find(({ isRest, isKeywordOnly }) => isRest && isKeywordOnly);
  for (const [index, argument] of args.entries()) {
    const label = argument.type === 'keyword_argument' ? child(argument, 'name')?.text : undefined;
    const byPlace = positional[index] ?? positional.find(({ isRest }) => isRest);
    const byLabel = parameters.find(({ name, isRest }) => name === label && !isRest) ?? keywords;
    const parameter = label || argument.type === 'dictionary_splat' ? byLabel : byPlace;
    if (!parameter || (!parameter.isRest && (passing.has(parameter) || splat.test(argument.type)))) return undefined;
    const value = valueOf((label && child(argument, 'value')) || argument, label);
    passing.set(parameter, [...(passing.get(parameter) ?? []), value]);
  }
  return mayOmit || parameters.every((one) => one.isOptional || passing.has(one)) ? passing : undefined;
}

export function hasSplat(args: readonly Node[]): boolean {
  return args.some(({ type }) => splat.test(type));
}

export function written(text: string): Value {
  return { pieces: [text], text };
}

/** The fields of what is passed for a bundle: those that a literal sets, or each as a member of a variable. */
export function fieldsPassed(slot: Slot, { node, text }: Value, family: string): Passing | undefined {
  const fields = fieldsOf(slot);
  const literal = node && literalOf(node, slot);
  if (!literal) {
    const member = ({ name }: Parameter): Value => written(`${text}.${name}${family === 'java' ? '()' : ''}`);
    if (/^(undefined|null|None|nil)$/.test(text)) return new Map();
    return /^[\w$.]+$/.test(text) ? new Map(fields.map((field) => [field, [member(field)]])) : undefined;
  }
  if (literal.type.startsWith('argument')) return passingOf(literal.children, fields);
  const passing: Passing = new Map();
  for (const [index, entry] of literal.children.entries()) {
    const isShorthand = entry.type.startsWith('shorthand_');
    const label = (isShorthand ? entry : (child(entry, 'key') ?? child(entry, 'field')))?.text.replace(/['"]/g, '');
    const field = label ? fields.find((one) => isSameName(one, { name: label })) : fields[index];
    if (!field || (!label && entry.type !== 'literal_element')) return undefined;
    passing.set(field, [valueOf(child(entry, 'value') ?? entry, label)]);
  }
  return passing;
}

/** The brackets in which an argument lists its fields. */
export function literalOf(node: Node, slot: Slot): Node | undefined {
  if (/^(unary|reference)_expression$/.test(node.type)) return node.children[0] && literalOf(node.children[0], slot);
  if (/^(object|dictionary)$/.test(node.type)) return node;
  if (/^(composite_literal|struct_expression)$/.test(node.type)) return child(node, 'body');
  const maker = child(node, 'function') ?? child(node, 'type');
  return maker && maker.text.split('.').at(-1) === slot.bundle?.type?.title ? child(node, 'arguments') : undefined;
}

function valueOf(node: Node, label?: string): Value {
  return { pieces: [node], text: node.text, node, label };
}
