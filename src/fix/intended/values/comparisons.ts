import { descendants, namedChildren, present, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, calleeOf, isCallback, statementOf } from '../../../sandbox/doubts/checks.js';

/** One node, or in a Rust macro the tokens between two commas. */
export type Operand = SyntaxNode[];

/** A check that two things are the same, or that one holds the other. No other has an expected value to update. */
export interface Comparison {
  operands: Operand[];
  /** The expected value is only a part of what comes, or a pattern for it. */
  isPart: boolean;
  node: SyntaxNode;
  /** The code that a failure's line lies in. */
  extent: SyntaxNode;
  /** Where the test compares by hand, and the runner sees only a yes or a no. */
  condition?: SyntaxNode;
}

export const callTypes = ['call', 'call_expression', 'method_invocation', 'macro_invocation'];

const asserts =
  /^(\w+\.)*(debug_)?(assert|expect|require\.|verify|then\()|\.should\b|\.assert_|^t\.(is|\w*[eE]qual)|\braises$|\bwarns$/;
const ofTruth = /^(\w+\.)*(assert|ok|assertTrue|True)$/;
const ofParts =
  /contain(?!sExactly)|include|throw|reject|raises|warns|match|textcontent|regex|tIn$|startswith|startingwith|endswith|prefix|suffix/i;
const ofWholes =
  /eq|same|^(is|assertIs|toBe|assertThat|Len|Exactly|InDelta)$|close|length|size|exactly|message|string|called|property|attribute|value|redirects/i;
const denies = /\bnot\b|Not[A-Z]|_not_|\bnot[A-Z]|_ne$|False/;
const bounds = /less|greater|between|least|(?<!al)most/i;
const seeks =
  /[=<>]|\b(in|is|instanceof|isinstance)\b|\b(contains|includes|equals|match\w*|test|has|exists|some|(find|query)\w*|\w+with)\(/i;
/** After their first argument comes a tolerance. */
const takesOne = /close/i;

export function comparisonsIn(scope: SyntaxNode): Comparison[] {
  const nodes = descendants(scope, [...callTypes, 'comparison_operator', 'binary_expression']);
  return nodes.flatMap((node) => (callTypes.includes(node.type) ? ofCall(node) : ofOperator(node)) ?? []);
}

/** Whether the opposite answer would say next to nothing, as that two things differ, or that something was not found. */
export function isVagueIfDenied(code: string): boolean {
  return seeks.test(code.replace(/"(\\.|[^"\\])*"|'[^']*'|=>/g, ''));
}

export function lastNameOf(call: SyntaxNode): string {
  return /[\w$]*$/.exec(calleeOf(call))?.[0] ?? '';
}

/** Whether it is Go's handle on the test, which comes before what an assertion checks. */
export function isTestHandle({ text }: SyntaxNode): boolean {
  return /^(t|tb|\w+\.T\(\))$/.test(text);
}

/** The statement of a branch that fails the test, whatever else is so. */
export function reportIn(body: SyntaxNode | null): SyntaxNode | undefined {
  if (!body) return undefined;
  if (/^(block|statement_(block|list))$/.test(body.type)) return namedChildren(body).map(reportIn).find(Boolean);
  return /^((?!fmt\.)\w+\.(Error|Fatal)f?\(|([\w.]+\.)?fail\(|throw\b|raise\b)/.test(body.text) ? body : undefined;
}

function ofOperator(node: SyntaxNode): Comparison | undefined {
  const [left, right, more] = namedChildren(node);
  if (!left || !right || more) return undefined;
  const operator = node.text.slice(left.text.length, -right.text.length).trim();
  const extent = /^!==?$/.test(operator) ? reportingIf(node) : /^(===?|is|in)$/.test(operator) && assertionOf(node);
  const operands = right.text === '""' && /diff/i.test(left.text) ? diffed(node) : [[left], [right]];
  return extent ? { operands, isPart: operator === 'in', node, extent, condition: node } : undefined;
}

/** That a diff is empty is no value to update. It says that the two things which were compared are the same. */
function diffed(condition: SyntaxNode): Operand[] {
  const [call] = descendants(condition.parent?.childForFieldName('initializer') ?? condition, callTypes);
  const compared = call && /diff/i.test(lastNameOf(call)) ? argumentsOf(call) : [];
  return compared.slice(0, 2).map((one) => [one]);
}

function ofCall(node: SyntaxNode): Comparison | undefined {
  const name = lastNameOf(node);
  const chain = withoutArguments(calleeOf(node));
  const isPart = ofParts.test(name);
  if (!(isPart || ofWholes.test(name)) || denies.test(chain) || bounds.test(name) || /snapshot/i.test(name))
    return undefined;
  const denied = node.parent?.text === `!${node.text}` ? node.parent : node;
  const isCheck = asserts.test(chain);
  const extent = isCheck ? statementOf(node) : denied === node ? assertionOf(node) : reportingIf(denied);
  const operands = operandsOf(node, name, isPart);
  if (isCheck) return extent && { operands, isPart, node, extent };
  // As in `a.equals(b)`.
  const receiver = (node.childForFieldName('function') ?? node).firstNamedChild;
  const isMethod = operands.length === 1 && /^equals?$/i.test(name) && chain.includes('.');
  return (
    extent && {
      operands: isMethod && receiver ? [[receiver], ...operands] : operands,
      isPart,
      node,
      extent,
      condition: denied,
    }
  );
}

function operandsOf(call: SyntaxNode, name: string, isPart: boolean): Operand[] {
  if (call.type === 'macro_invocation')
    return atCommas(present(call.lastChild?.children ?? []).slice(1, -1)).slice(0, 2);
  const given = argumentsOf(call).filter((one, index) => !isCallback(one) && !(index === 0 && isTestHandle(one)));
  const all = given.map((one) => [(one.type === 'keyword_argument' && one.childForFieldName('value')) || one]);
  // What a mock was called with is one value.
  if (/called\w*with|exactly/i.test(name) && call.lastChild) return [[call.lastChild]];
  if (takesOne.test(name)) return all.slice(0, 1);
  if (/property|attribute/i.test(name)) return all.slice(1);
  // Only JUnit 4 has a message come first, and a number is then no tolerance.
  const startsWithMessage =
    call.type === 'method_invocation' &&
    all.length > 2 &&
    /^"/.test(given[0]?.text ?? '') &&
    !/^"/.test(given[2]?.text ?? '');
  return startsWithMessage ? all.slice(1, 3) : all.slice(0, isPart && given[0]?.text.endsWith('.class') ? 0 : 2);
}

function atCommas(tokens: SyntaxNode[]): Operand[] {
  const operands: Operand[] = [[]];
  for (const token of tokens) {
    if (token.text === ',') operands.push([]);
    else operands.at(-1)?.push(token);
  }
  return operands.filter((operand) => operand.length > 0);
}

/** The statement that asserts a condition, alone or with others. */
function assertionOf(condition: SyntaxNode): SyntaxNode | undefined {
  const holder = holderOf(condition, /^(and|&&)$/);
  if (holder?.type === 'assert_statement') return holder;
  return holder?.parent && ofTruth.test(calleeOf(holder.parent)) ? statementOf(holder.parent) : undefined;
}

/** The `if` that reports a failure when a condition holds. */
function reportingIf(condition: SyntaxNode): SyntaxNode | undefined {
  const holder = holderOf(condition, /^(or|\|\|)$/);
  const body = holder?.type === 'if_statement' ? holder.childForFieldName('consequence') : undefined;
  return body && /\b(Errorf?|Fatalf?|fail|throw|raise)\b/.test(body.text) ? body : undefined;
}

function holderOf(condition: SyntaxNode, joiner: RegExp): SyntaxNode | null {
  const { parent } = condition;
  const isJoin =
    parent?.type === 'parenthesized_expression' || joiner.test(parent?.childForFieldName('operator')?.text ?? '');
  return parent && isJoin ? holderOf(parent, joiner) : parent;
}

function withoutArguments(code: string): string {
  const shorter = code.replace(/\([^()]*\)/g, '\0');
  return shorter === code ? code.replace(/\0+/g, '()').replace(/\s+/g, '') : withoutArguments(shorter);
}
