import { present, type SyntaxNode } from '../../patch/syntax.js';
import { isA, textWithin, type Tweak } from './templates/template.js';

/** An operation that does nothing, or always gives the same. People do write `1 * HOUR`, and `x % 1.0` for a fraction. */
const idleWithNumber = / [*/]+=? [01](\.0)?$| %=? [01]$| [-+]=? 0(\.0)?$|^0(\.0)? [+*/%]/;
const idleOnItself = /^([-/%&|^=]|\/\/|[<>]=?|[=!]==?|&&|\|\||and|or|is|is not)$/;
/** Enough to get from `j` to the comparison in `a[i + 1] == a[j + 1]`. */
const mostLevels = 3;

/**
 * A tweak as a person would write it: `0` for `-0`, and `1` for `--1`. Nothing for such as `x * 1`, `x + 0` or `x == x`,
 * since a cut passes wherever those would.
 */
export function plainly(tweak: Tweak): Tweak[] {
  const { node, text, start, end } = tweak;
  if (start !== undefined || end !== undefined) return [tweak];
  const isSigned = isA('number', node) && /^(0(\.0)?|-\d.*)$/.test(text) && node.parent?.text === `-${node.text}`;
  const plain = isSigned && node.parent ? { ...tweak, node: node.parent, text: text.replace('-', '') } : tweak;
  return makesIdle(plain.node, plain.text, mostLevels) ? [] : [plain];
}

function makesIdle(node: SyntaxNode, text: string, levels: number): boolean {
  const { parent } = node;
  if (!parent || levels === 0 || /statement$|block$/.test(parent.type.replace('assignment_statement', '')))
    return false;
  const parts = isA('binary', parent) || parent.type.includes('assignment') ? present(parent.children) : [];
  const [before, after] = [parts.map((part) => part.text), parts.map((part) => (part.equals(node) ? text : part.text))];
  if (isIdle(after) && !isIdle(before)) return true;
  const whole = textWithin(parent, parent.startIndex, node.startIndex) + text + textWithin(parent, node.endIndex);
  return makesIdle(parent, whole, levels - 1);
}

function isIdle([left = '', operator = '', right, ...more]: string[]): boolean {
  if (right === undefined || more.length > 0) return false;
  const shape = (operand: string): string => (/^[01](\.0)?$/.test(operand) ? operand : 'x');
  // Two calls that read the same can give different results.
  const isItself = left === right && !left.includes('(') && idleOnItself.test(operator);
  return isItself || idleWithNumber.test(`${shape(left)} ${operator} ${shape(right)}`);
}
