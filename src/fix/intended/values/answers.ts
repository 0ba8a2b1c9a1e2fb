import { insertion, type Splice } from '../../../patch/splices.js';
import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, covers } from '../../../sandbox/doubts/checks.js';
import { callTypes, isVagueIfDenied, lastNameOf, reportIn } from './comparisons.js';

const opposites = [
  ['assertTrue', 'assertFalse'],
  ['isTrue', 'isFalse'],
  ['toBeTruthy', 'toBeFalsy'],
  ['True', 'False'],
];
/** Any other value is only taken for a yes or a no. */
const gaveBoolean = /^E +(AssertionError: )?assert (False|not True)$/m;
const compares = /equal|same|^has|contain|match|exist|^as$/i;

/** An assertion that a question's answer is yes, for one that it is no, or the reverse. */
export function turnedRound(scope: SyntaxNode, row: number, failure: string): Splice[][] {
  const named = descendants(scope, callTypes).flatMap((call) => {
    const name = lastNameOf(call);
    const text = opposites.find((pair) => pair.includes(name))?.find((other) => other !== name);
    if (!text || !covers(call, row) || isVagueIfDenied(call.text)) return [];
    const end = argumentsOf(call)[0]?.parent?.startIndex ?? call.lastChild?.startIndex ?? 0;
    return [[{ start: end - name.length, end, text }]];
  });
  const asserted = descendants(scope, ['assert_statement'])
    .filter((one) => covers(one, row) && gaveBoolean.test(failure))
    .flatMap((one) => negated(one.firstNamedChild, 'not '));
  const reported = descendants(scope, ['if_statement']).flatMap((branch) => {
    const report = reportIn(branch.childForFieldName('consequence'));
    const isGoCheck = report?.firstChild?.type === 'call_expression' && scope.tree.rootNode.type === 'source_file';
    return isGoCheck && covers(report, row) ? negated(branch.childForFieldName('condition'), '!') : [];
  });
  return [...named, ...asserted, ...reported];
}

function negated(condition: SyntaxNode | null, not: string): Splice[][] {
  const call = condition?.text.startsWith(not) ? condition.lastChild : condition;
  if (!condition || !call || !callTypes.includes(call.type)) return [];
  if (isVagueIfDenied(call.text) || compares.test(lastNameOf(call)) || /^(all|any)\(/.test(call.text)) return [];
  const { startIndex: start } = condition;
  return [[call === condition ? insertion(start, not) : { start, end: call.startIndex, text: '' }]];
}
