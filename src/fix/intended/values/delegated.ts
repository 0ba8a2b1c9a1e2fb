import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, calleeOf, covers, statementOf } from '../../../sandbox/doubts/checks.js';
import { columnOf } from './columns.js';
import { comparisonsIn, type Comparison } from './comparisons.js';
import { expectationsOf } from './expectations.js';

/** Go gives the place of a helper's failure as that of its call. These are the file's helpers that a row calls. */
export function helpersAt(scope: SyntaxNode, row: number): { call: SyntaxNode; helper: SyntaxNode }[] {
  const helpers = descendants(scope.tree.rootNode, ['function_declaration']).filter(({ text }) =>
    text.includes('.Helper()'),
  );
  return descendants(scope, ['call_expression']).flatMap((call) => {
    const helper = covers(call, row) && helpers.find((one) => one.childForFieldName('name')?.text === calleeOf(call));
    return helper ? { call, helper } : [];
  });
}

/** The checks of those helpers, each with the argument that it expects as its one operand. */
export function delegatedAt(scope: SyntaxNode, row: number): Comparison[] {
  return helpersAt(scope, row).flatMap(({ call, helper }) =>
    comparisonsIn(helper).flatMap((comparison) => {
      const [expectation, other] = expectationsOf(comparison, helper, 'go');
      const operand = expectation && !expectation.written && !other && comparison.operands[expectation.side]?.[0];
      const argument = operand && argumentsOf(call)[columnOf(operand, helper, 'go')?.index ?? -1];
      return argument
        ? { operands: [[argument]], isPart: comparison.isPart, node: call, extent: statementOf(call) }
        : [];
    }),
  );
}
