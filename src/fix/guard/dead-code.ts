import { descendants, namedChildren, type SyntaxNode } from '../../patch/syntax.js';

const exits = ['return_statement', 'raise_statement', 'throw_statement', 'break_statement', 'continue_statement'];
/** What may follow an exit and still be reached, by hoisting or by a jump. */
const reachable = /function_declaration$|^(labeled_statement|empty_statement|function_item)$|_case$|_clause$/;

/** How many statements do nothing: those after an exit, branches under a constant condition, and sums that are thrown away. */
export function countDeadCode(root: SyntaxNode): number {
  const afterExit = descendants(root, [...exits, 'return_expression', 'if_statement']).filter((node) => {
    const statement = node.parent?.type === 'expression_statement' ? node.parent : node;
    if (!/block$|^statement_list$|_case$/.test(statement.parent?.type ?? '') || !alwaysExits(node)) return false;
    let next = statement.nextNamedSibling;
    while (next?.type.endsWith('comment')) next = next.nextNamedSibling;
    return next !== null && !reachable.test(next.type);
  });
  const constant = descendants(root, ['if_statement', 'if_expression', 'elif_clause', 'while_statement']).filter(
    (node) => {
      const condition = node.childForFieldName('condition')?.text.replace(/^\(|\)$/g, '') ?? '';
      if (/^(false|0|none|null)$|^false (&&|and) | (&&|and) false$/i.test(condition)) return true;
      return node.type !== 'while_statement' && /^(true|1)$|^true (\|\||or) | (\|\||or) true$/i.test(condition);
    },
  );
  return afterExit.length + constant.length + descendants(root, ['expression_statement']).filter(isIdleSum).length;
}

/** A call or an assignment has an effect, libraries give shifts and pipes one, and in a `try` a sum probes a type. */
function isIdleSum(statement: SyntaxNode): boolean {
  if (statement.parent?.parent?.type === 'try_statement') return false;
  const isOperation = /^(binary_(expression|operator)|comparison_operator)$/.test(
    namedChildren(statement)[0]?.type ?? '',
  );
  return (
    isOperation &&
    /^[\w\s$.[\]]+(?:(?:[-+*/%<>]|[=!<>]==?)[\w\s$.[\]]+)+;?$/.test(statement.text) &&
    !/\b(await|yield|new|delete)\b/.test(statement.text)
  );
}

function alwaysExits(node: SyntaxNode | null | undefined): boolean {
  if (!node) return false;
  if (exits.includes(node.type) || node.type === 'return_expression') return true;
  if (/block$|^statement_list$|^el(se|if)_clause$/.test(node.type)) return alwaysExits(namedChildren(node).at(-1));
  if (node.type !== 'if_statement') return false;
  const alternatives = node.childrenForFieldName('alternative');
  const hasElse = alternatives.length > 0 && alternatives.at(-1)?.type !== 'elif_clause';
  return hasElse && [node.childForFieldName('consequence'), ...alternatives].every(alwaysExits);
}
