import type { Language } from '../../patch/languages.js';
import { isAnnotatedAsTest } from '../../patch/outline.js';
import { descendants, namedChildren, type SyntaxNode } from '../../patch/syntax.js';

export type Family = Language['family'];

const functionTypes = /^(function_(definition|declaration|item|expression)|method_(definition|declaration))$/;
const callbackTypes = /^(arrow_function|function_expression|lambda(_expression)?|func_literal|closure_expression)$/;
const blockTypes = /^(block|statement_block|statement_list|module|program|switch_block_statement_group|\w+_case)$/;
const branchTypes = /^(if|match|switch|expression_switch|type_switch|select)_(statement|expression)$/;
const scopeTypes =
  'function_definition decorated_definition function_declaration method_declaration function_item'.split(' ');
const checkTypes =
  'assert_statement raise_statement throw_statement call call_expression method_invocation macro_invocation'.split(' ');

const testCall = /^(\w+\.)?[fx]?(it|test|specify)\b|^require\(['"]node:test['"]\)(\.(it|test))?$/;
const compares =
  /^(\w+\.)*(debug_|prop_)?(assert|expect|require\.|verify|check)|^require\(\S*assert|\.should\b|^t\.(is|ok|equal|\w+Equal)\b/i;
const failsByName = /(^|\.)(\w*fail\w*|fatalf?|errorf?|report\w*|panic|unreachable|done|reject)$/i;
const onlySoundsSo = /\(|^(assert|require)\.\w*Error|^(fmt|err\w*|console)\./;
const failsByValue =
  /^assert (False|0)\b|^[\w.]*(assert|ok|True)!?\(\s*(false|0)\b|\bexpect\((true|false)\)|\.ifError\(/i;

/** The function around a row that a runner calls, or else a helper of the tests, or else the whole script. */
export function scopeAt(root: SyntaxNode, row: number, family: Family): { node: SyntaxNode; isTest: boolean } {
  const around = descendants(root, family === 'javascript' ? [...scopeTypes, 'call_expression'] : scopeTypes).filter(
    (node) => covers(node, row) && node.childForFieldName('definition')?.type !== 'class_definition',
  );
  const test = around.findLast((node) => isTest(node, family));
  const helper = around.find((node) => node.type !== 'call_expression');
  return { node: test ?? helper ?? root, isTest: test !== undefined || !helper };
}

/** Assertions, and statements that report a failure. Of a chain such as `expect(a).toBe(b)`, the whole. */
export function checksIn(scope: SyntaxNode): SyntaxNode[] {
  const found = descendants(scope, checkTypes).filter(
    (node) => node.type.endsWith('_statement') || compares.test(calleeOf(node)) || onlyFails(node),
  );
  const isPartOf = (node: SyntaxNode, other: SyntaxNode): boolean =>
    contains(other, node) && (other.startIndex === node.startIndex || /^(raise|throw)_statement$/.test(other.type));
  return found.filter((node) => !found.some((other) => other.id !== node.id && isPartOf(node, other)));
}

/**
 * The statement that an honest pass must still reach, for one at which a test can fail. A line that only reports a
 * mismatch is never reached by a pass, so the comparison around it stands for it. Nothing, where there is none.
 */
export function checkpointOf(node: SyntaxNode, scope: SyntaxNode, family: Family): SyntaxNode | undefined {
  const isReport = onlyFails(node);
  const isAssertion = !isReport && (node.type === 'assert_statement' || compares.test(calleeOf(node)));
  let point = isReport ? undefined : node;
  for (let inner = node, outer = node.parent; outer && outer.id !== scope.id; [inner, outer] = [outer, outer.parent]) {
    const call = callOf(outer);
    if (branchTypes.test(outer.type) && (!isAssertion || family === 'go' || !isGuard(outer))) point = outer;
    else if (
      /^(try|with|try_with_resources)_statement$/.test(outer.type) &&
      (!isAssertion || expectsError(outer, inner, node))
    )
      point = outer;
    else if (call && /throws|thrown|rejects|raises/i.test(calleeOf(call))) point = call;
    // A stub that crashed may have been called by mistake.
    else if (!isAssertion && !isReport && isStub(outer, scope)) return undefined;
  }
  return point && statementOf(point);
}

/** The statement that holds a node, or the expression that is a JavaScript callback's whole body. */
export function statementOf(node: SyntaxNode): SyntaxNode {
  const { parent } = node;
  if (!parent || isInBlock(node)) return node;
  const isBareBody =
    !blockTypes.test(node.type) &&
    /_statement$|^arrow_function$/.test(parent.type) &&
    ['body', 'consequence'].some((field) => parent.childForFieldName(field)?.id === node.id);
  return isBareBody ? node : statementOf(parent);
}

export function isInBlock(node: SyntaxNode): boolean {
  return blockTypes.test(node.parent?.type ?? '');
}

export function covers(node: SyntaxNode, row: number): boolean {
  return node.startPosition.row <= row && row <= node.endPosition.row;
}

export function contains(outer: SyntaxNode, inner: SyntaxNode): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

export function calleeOf(node: SyntaxNode | null): string {
  // Java's grammar has no node for all that stands before the arguments.
  if (node?.type === 'method_invocation') return node.text.slice(0, -(node.lastChild?.text.length ?? 0));
  return (node?.childForFieldName('function') ?? node?.childForFieldName('macro'))?.text ?? '';
}

export function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return namedChildren(call.childForFieldName('arguments'));
}

export function isCallback(node: SyntaxNode): boolean {
  return callbackTypes.test(node.type);
}

/** The call that a callback is given to. */
function callOf(node: SyntaxNode): SyntaxNode | undefined {
  const isArgument = isCallback(node) && /^argument/.test(node.parent?.type ?? '');
  return isArgument ? (node.parent?.parent ?? undefined) : undefined;
}

/** A function within a test that is neither its body, nor a loop's, nor a subtest. */
function isStub(node: SyntaxNode, scope: SyntaxNode): boolean {
  const call = callOf(node);
  if (call) return call.id !== scope.id && !/\.(forEach|for_each|Run|test)$/.test(calleeOf(call));
  return isCallback(node) || (functionTypes.test(node.type) && node.id !== scope.childForFieldName('definition')?.id);
}

function isTest(node: SyntaxNode, family: Family): boolean {
  if (family === 'javascript') return testCall.test(calleeOf(node)) && argumentsOf(node).some(isCallback);
  if (family === 'rust') return isAttributed(node.previousNamedSibling);
  if (isAnnotatedAsTest(node)) return true;
  const name = (node.childForFieldName('definition') ?? node).childForFieldName('name')?.text ?? '';
  return /^(test|example|fuzz)/i.test(name);
}

function isAttributed(node: SyntaxNode | null): boolean {
  return node?.type === 'attribute_item' && (/test\b/.test(node.text) || isAttributed(node.previousNamedSibling));
}

function onlyFails(node: SyntaxNode): boolean {
  const callee = calleeOf(node);
  const isReport = failsByName.test(callee) && !onlySoundsSo.test(callee);
  return /^(raise|throw)_statement$/.test(node.type) || isReport || failsByValue.test(node.text);
}

/** An `if` that only decides whether to check. One with an `else`, or that looks for a mismatch, is the check. */
function isGuard(branch: SyntaxNode): boolean {
  const condition = branch.childForFieldName('condition')?.text;
  if (condition === undefined || branch.childForFieldName('alternative')) return false;
  const asksIfPresent = /\b(None|null|undefined)\b/.test(condition);
  const seeksMismatch = !asksIfPresent && /!|\bnot\b|[<>]/.test(condition);
  return !seeksMismatch && !/err|\bexc|fail|problem|missing|diff/i.test(condition);
}

/** Whether a pass leaves `inner` by an error, or an assertion in a handler says that there should have been none. */
function expectsError(statement: SyntaxNode, inner: SyntaxNode, check: SyntaxNode): boolean {
  if (statement.type === 'with_statement') return /raises/i.test(namedChildren(statement)[0]?.text ?? '');
  // The code under test has such names too.
  if (inner.id === statement.childForFieldName('body')?.id) return /(^|\.)(verify|check)/i.test(calleeOf(check));
  const deniesError = /\b(None|null|undefined)\b|IsNone|Null|Undefined|Falsy|\.not\b|\bnot\b/.test(check.text);
  return /^(catch|except)_clause$/.test(inner.type) && deniesError;
}
