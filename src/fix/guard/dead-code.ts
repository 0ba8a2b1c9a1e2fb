import { descendants, isComment, namedChildren, type SyntaxNode } from '../../patch/syntax.js';

const exits = [
  'return_statement',
  'return_expression',
  'raise_statement',
  'throw_statement',
  'break_statement',
  'continue_statement',
];
/** What may follow an exit and still be reached, by hoisting or by a jump. */
const reachable = /function_declaration$|^(labeled_statement|empty_statement|function_item)$|_case$|_clause$/;
const alwaysFalse = /^(false|0|none|null)$|^false (&&|and) | (&&|and) false$/i;
const alwaysTrue = /^(true|1)$|^true (\|\||or) | (\|\||or) true$/i;
/** Names and indexes, joined by arithmetic or comparisons. */
const plainSum = /^[\w\s$.[\]]+(?:(?:[-+*/%<>]|[=!<>]==?)[\w\s$.[\]]+)+;?$/;

/** How many statements do nothing: those after an exit, branches under a constant condition, and sums that are thrown away. */
export function countDeadCode(root: SyntaxNode): number {
  return [
    ...descendants(root, [...exits, 'if_statement']).filter(cutsOffCode),
    ...descendants(root, ['if_statement', 'if_expression', 'elif_clause', 'while_statement']).filter(isConstant),
    ...descendants(root, ['expression_statement']).filter(isIdleSum),
  ].length;
}

function cutsOffCode(node: SyntaxNode): boolean {
  const statement = node.parent?.type === 'expression_statement' ? node.parent : node;
  if (!/block$|^statement_list$|_case$/.test(statement.parent?.type ?? '') || !alwaysExits(node)) return false;
  let next = statement.nextNamedSibling;
  while (next && isComment(next)) next = next.nextNamedSibling;
  return next !== null && !reachable.test(next.type);
}

function isConstant(branch: SyntaxNode): boolean {
  const condition = branch.childForFieldName('condition')?.text.replace(/^\(|\)$/g, '') ?? '';
  return alwaysFalse.test(condition) || (branch.type !== 'while_statement' && alwaysTrue.test(condition));
}

/** A call or an assignment has an effect, libraries give shifts and pipes one, and in a `try` a sum probes a type. */
function isIdleSum(statement: SyntaxNode): boolean {
  if (statement.parent?.parent?.type === 'try_statement') return false;
  const type = namedChildren(statement)[0]?.type ?? '';
  const isOperation = /^(binary_(expression|operator)|comparison_operator)$/.test(type);
  return isOperation && plainSum.test(statement.text) && !/\b(await|yield|new|delete)\b/.test(statement.text);
}

function alwaysExits(node: SyntaxNode | null | undefined): boolean {
  if (!node) return false;
  if (exits.includes(node.type)) return true;
  if (/block$|^statement_list$|^el(se|if)_clause$/.test(node.type)) return alwaysExits(namedChildren(node).at(-1));
  if (node.type !== 'if_statement') return false;
  const alternatives = node.childrenForFieldName('alternative');
  const hasElse = alternatives.length > 0 && alternatives.at(-1)?.type !== 'elif_clause';
  return hasElse && [node.childForFieldName('consequence'), ...alternatives].every(alwaysExits);
}
