import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, calleeOf, contains, statementOf } from '../../../sandbox/doubts/checks.js';
import { reportIn } from './comparisons.js';
import { isInput } from './expectations.js';
import { cellOf, goTableOf, rowOf } from './go-tables.js';

/** A check in a Go table test that fails when an error comes, or does not, against what a flag of the row says. */
export interface FlagCheck {
  flag: SyntaxNode;
  /** The statement that reports it. */
  report: SyntaxNode;
  /** When that statement fails, if not whenever it is reached. */
  failsIf?: string;
}

const outcome = /err|fail|valid|succe|ok$/i;
const meansError = /err|fail|invalid/i;
const zero = /^(nil|0|""|false|[\w.[\]]*\{\})$/;
/** Such a flag turns a check off, and expects nothing. */
const excuse = /may|can|skip|ignore|allow|check/i;
const namesRow = /name|desc|label|title/i;
const errorTest = /\b\w*err\w* [!=]= nil\b/gi;
const errorAssertion = /^(assert|require)\.(No)?Error$/;
const missesError = /err\w* == nil|(assert|require)\.Error\(/i;

export function flagChecksIn(scope: SyntaxNode): FlagCheck[] {
  const branches = descendants(scope, ['if_statement']);
  const conditions = branches.flatMap((branch) => branch.childForFieldName('condition') ?? []);
  const uses = conditions
    .flatMap((condition) => descendants(condition, ['selector_expression']))
    .filter((one) => isFlag(one) && !isInput(one, scope));
  return uses.flatMap((flag): FlagCheck[] => {
    const body = goTableOf(flag, scope)?.body;
    const [first, ...others] = uses.filter((one) => body && contains(body, one));
    if (!body || first?.id !== flag.id || others.some(({ text }) => text !== flag.text)) return [];
    // A flag that only excuses an error would turn the checks off.
    if (!missesError.test(body.text) && ![flag, ...others].some(failsAlone)) return [];
    const byHand = descendants(body, ['if_statement']).flatMap((branch) => {
      const rest = branch.childForFieldName('condition')?.text.replace(errorTest, '').replaceAll(flag.text, '');
      const report = /^[\s!&()]*$/.test(rest ?? '-') && reportIn(branch.childForFieldName('consequence'));
      return report ? { flag, report } : [];
    });
    const asserted = descendants(body, ['call_expression']).flatMap((call) => {
      const [name, error] = [calleeOf(call), argumentsOf(call)[1]];
      const report = statementOf(call);
      if (!errorAssertion.test(name) || error?.type !== 'identifier' || report.text !== call.text) return [];
      return { flag, report, failsIf: `${error.text} ${name.endsWith('NoError') ? '!=' : '=='} nil` };
    });
    return [...byHand, ...asserted];
  });
}

/** Whether the row would come to expect an error, and holds an expected value that would then never be looked at. */
export function endsAnotherCheck(flag: SyntaxNode, label: string, scope: SyntaxNode): boolean {
  const cellFor = (operand: SyntaxNode | undefined): string | undefined => {
    const table = goTableOf(operand, scope);
    const row = table && rowOf(table, label);
    return row && cellOf(table, row)?.text;
  };
  const expectsError = (cellFor(flag) === 'true') === meansError.test(flag.text);
  const body = goTableOf(flag, scope)?.body;
  const reads = body ? descendants(body, ['selector_expression', 'index_expression']) : [];
  // What the loop has read before the flag, the flag cannot keep it from reading.
  const isLate = ({ text }: SyntaxNode): boolean =>
    reads.every((one) => one.text !== text || one.startIndex > flag.startIndex);
  const expected = reads.filter((one) => isLate(one) && !namesRow.test(one.text) && !reportIn(statementOf(one)));
  return !expectsError && expected.some((operand) => !zero.test(cellFor(operand) ?? 'nil'));
}

/** As in `if tc.wantErr { t.Error(…) }`, where no error has come. */
function failsAlone(flag: SyntaxNode): boolean {
  const branch = flag.parent?.text === `!${flag.text}` ? flag.parent.parent : flag.parent;
  for (let outer = branch?.parent; outer; outer = outer.parent) {
    const isOnError = outer.childForFieldName('condition')?.text.includes('!= nil');
    const body = isOnError && outer.childForFieldName('consequence');
    if (body && contains(body, flag)) return false;
  }
  return branch?.type === 'if_statement' && reportIn(branch.childForFieldName('consequence')) !== undefined;
}

function isFlag(selector: SyntaxNode): boolean {
  const name = selector.childForFieldName('field')?.text ?? '';
  const { parent } = selector;
  const isTruth = parent?.type === 'if_statement' || /^(!|&&)$/.test(parent?.childForFieldName('operator')?.text ?? '');
  return isTruth && outcome.test(name) && !excuse.test(name);
}
