import { insertion, type Splice } from '../../../patch/splices.js';
import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, covers, type Family } from '../../../sandbox/doubts/checks.js';
import { callTypes, isTestHandle, isVagueIfDenied, lastNameOf, reportIn } from './comparisons.js';

const opposites = [
  ['assertTrue', 'assertFalse'],
  ['isTrue', 'isFalse'],
  ['toBeTruthy', 'toBeFalsy'],
  ['True', 'False'],
];
/** Any other value is only taken for a yes or a no, where the language allows that. */
const gaveBoolean =
  /\bassert (False|not True)$|\b(False|True) is not (true|false)\b|\b(Received:|expected) (true|false)\b/m;
const compares = /equal|same|^has|contain|match|exist|close|near|approx|within|^(as|all|any)$/i;
/** A no to these says that something is gone or has failed, and not what came instead. */
const happened = /(present|found|called|success(ful)?|succeeded|\b(is_?)?ok)(\(\))?$/i;
const memberTypes = ['attribute', 'member_expression', 'selector_expression', 'field_access'];

/** An assertion that a question's answer is yes, for one that it is no, or the reverse. */
export function turnedRound(scope: SyntaxNode, row: number, failure: string, family: Family): Splice[][] {
  if ((family === 'python' || family === 'javascript') && !gaveBoolean.test(failure)) return [];
  const named = descendants(scope, callTypes).flatMap((call) => {
    const name = lastNameOf(call);
    const text = opposites.find((pair) => pair.includes(name))?.find((other) => other !== name);
    if (!text || !covers(call, row) || !isQuestion(assertedBy(call))) return [];
    const end = argumentsOf(call)[0]?.parent?.startIndex ?? call.lastChild?.startIndex ?? 0;
    return [[{ start: end - name.length, end, text }]];
  });
  const asserted = descendants(scope, ['assert_statement'])
    .filter((one) => covers(one, row))
    .flatMap((one) => negated(one.firstNamedChild, family === 'python' ? 'not ' : '!'));
  const reported = descendants(scope, ['if_statement']).flatMap((branch) => {
    const report = reportIn(branch.childForFieldName('consequence'));
    const isGoCheck = report?.firstChild?.type === 'call_expression' && family === 'go';
    return isGoCheck && covers(report, row) ? negated(branch.childForFieldName('condition'), '!') : [];
  });
  return [...named, ...asserted, ...reported];
}

/** Of `assertTrue("why", x)`, `assert.True(t, x)` and `expect(x).toBeTruthy()`, that is `x`. */
function assertedBy(call: SyntaxNode): SyntaxNode | undefined {
  const all = descendants(call, callTypes).flatMap(argumentsOf);
  return all.find((one) => !isWrittenOut(one) && !isTestHandle(one));
}

/**
 * A member, or a call on written values. A call that is handed a result is a check of that result, such as `isclose`,
 * and its denial would let nearly any through.
 */
function isQuestion(node: SyntaxNode | null | undefined): boolean {
  if (!node || isVagueIfDenied(node.text) || happened.test(node.text)) return false;
  if (memberTypes.includes(node.type)) return true;
  return callTypes.includes(node.type) && !compares.test(lastNameOf(node)) && argumentsOf(node).every(isWrittenOut);
}

function isWrittenOut(node: SyntaxNode): boolean {
  return descendants(node, ['identifier']).length === 0;
}

function negated(condition: SyntaxNode | null, not: string): Splice[][] {
  const question = condition?.text.startsWith(not) ? condition.lastChild : condition;
  if (!condition || !question || !isQuestion(question)) return [];
  const { startIndex: start } = condition;
  return [[question === condition ? insertion(start, not) : { start, end: question.startIndex, text: '' }]];
}
