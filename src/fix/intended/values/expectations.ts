import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import { argumentsOf, calleeOf, contains, isCallback, type Family } from '../../../sandbox/doubts/checks.js';
import { callTypes, isVagueIfDenied, lastNameOf, type Comparison, type Operand } from './comparisons.js';
import { isConstant } from './printed.js';

/** The side of a comparison that says what is expected. */
export interface Expectation {
  /** Where the value is written. Absent where it comes from a table or a caller. */
  written?: Operand;
  /** Its place among the operands. */
  side: number;
  comparison: Comparison;
}

/** How a side gets its value. The least of two is the expected one, and a computed one never is. */
const origins = { literal: 0, variable: 1, spelt: 2, constructed: 3, table: 4, computed: Infinity };
/** Calls that only spell a value. */
const spells =
  /^(asList|of|singleton\w*|vec|dict|list|(frozen)?set|tuple|dedent|join|trim|strip|stripIndent|to_(string|owned)|into|from|valueOf|is|equalTo|date(time)?|timedelta|New|string|byte|u?int\d*|float\d*|lineSeparator)$/;
const bindingTypes = [
  ...['assignment', 'variable_declarator', 'assignment_expression', 'let_declaration'],
  ...['short_var_declaration', 'assignment_statement', 'var_spec', 'const_spec'],
];
const parameterTypes = ['parameters', 'formal_parameters', 'parameter_list', 'lambda_parameters'];
const loopTypes = ['range_clause', 'for_statement', 'for_in_statement'];
const nameTypes = [
  ...['identifier', 'shorthand_property_identifier', 'attribute', 'member_expression', 'selector_expression'],
  ...['field_access', 'field_expression', 'subscript', 'subscript_expression', 'index_expression', 'array_access'],
];
const reports =
  /^(t|tb|fmt|console|pytest)\.|^(\w+\.)*(print|subTest|assert|expect|require\.|len$)|(Equal|Diff|Contains|Prefix|Suffix)\w*$/;

export function expectationsOf(comparison: Comparison, scope: SyntaxNode, family: Family): Expectation[] {
  const sides = comparison.operands.map((operand, side) => ({ ...originOf(operand, scope, family), side, comparison }));
  const least = Math.min(...sides.map(({ origin }) => origin));
  const lowest = sides.filter(({ origin }) => origin === least);
  // Of two objects that are built alike, either may be the one under test.
  const isUnclear = least === origins.computed || (least === origins.constructed && lowest.length > 1);
  return isUnclear ? [] : lowest.filter((side) => !isVagueAnswer(side));
}

function isVagueAnswer({ written, comparison: { node, operands } }: Expectation): boolean {
  const question = callTypes.includes(node.type)
    ? node.text
    : operands
        .flat()
        .map(({ text }) => text)
        .join(' ');
  return /^(true|false)$/i.test(codeOf(written ?? [])) && isVagueIfDenied(question);
}

function originOf(operand: Operand, scope: SyntaxNode, family: Family): { origin: number; written?: Operand } {
  const [first] = operand;
  // Its other arguments are the tolerance.
  if (first && lastNameOf(first) === 'approx') return originOf(argumentsOf(first).slice(0, 1), scope, family);
  const code = codeOf(operand);
  const [, head] = /^(?:&|\*)?([\p{L}_$][\p{L}\d_$]*)(\??\.\w+|\[[\w"-]*\])*$/u.exec(code) ?? [];
  if (!first || !head || isConstant(head) || /^[A-Z]\w*\.[A-Z_\d]+$/.test(code))
    return { origin: originOfCode(code, family), written: operand };
  // What a test's set-up has built is given to the code.
  if (isInput(first, scope) || /^(self|this)\.\w+[.[]/.test(code)) return { origin: origins.computed };
  const value = valueOf(head, first, scope);
  if (!value) return { origin: origins.table };
  const bound = originOf([value], scope, family);
  // A field of an object that the test has built is what it looks at.
  if (code !== head && bound.origin !== origins.table) return { origin: origins.computed };
  return { ...bound, origin: Math.max(origins.variable, bound.origin) };
}

function originOfCode(code: string, family: Family): number {
  const called = [...code.matchAll(/([\w$]+)(?:<[^()]*>)?!?\s*\(/g)].map(([, name = '']) => name);
  const builds = (name: string): boolean => family !== 'go' && /^[A-Z]/.test(name);
  const readsResult = /\)\s*(\[|\.\w+\b(?!\())|=>|[!=]=|\blambda\b|\bawait\b/.test(code);
  if (readsResult || called.some((name) => !spells.test(name) && !builds(name))) return origins.computed;
  const usesVariable = /(?<![\w.$])[a-z_]\w*\b(?!\s*[:=({!.]|"")/.test(
    code.replace(/\b(new|true|false|null|nil|undefined)\b/g, ''),
  );
  if (called.some(builds) || usesVariable) return origins.constructed;
  // The code under test may have an `of` or a `trim` too.
  return called.length > 0 ? origins.spelt : origins.literal;
}

/** Without what its strings hold. */
function codeOf(operand: Operand): string {
  const text = operand.map((node) => node.text).join('');
  return text.replace(/("""|''')[^]*?\1|"(\\[^]|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`|^\/.*\/\w*$/g, '""').trim();
}

/** What a name was last given before `use`: in the test, or else around it. Nothing for a parameter or a loop's variable. */
export function valueOf(name: string, use: SyntaxNode, scope: SyntaxNode): SyntaxNode | undefined {
  const holdsName = (node: SyntaxNode | null | undefined): boolean =>
    node?.text.split(/[^\w$]+/).includes(name) ?? false;
  const within = (outer: SyntaxNode): SyntaxNode | undefined =>
    descendants(outer, bindingTypes)
      .filter((one) => one.endIndex <= use.startIndex)
      .findLast((one) =>
        holdsName(['left', 'name', 'pattern'].map((field) => one.childForFieldName(field)).find(Boolean)),
      );
  const loopNames = descendants(scope, loopTypes).map((loop) => loop.childForFieldName('left'));
  const isParameter = [...descendants(scope, parameterTypes), ...loopNames].some(holdsName);
  const binding = within(scope) ?? (isParameter ? undefined : within(scope.tree.rootNode));
  const value = binding?.childForFieldName('right') ?? binding?.childForFieldName('value') ?? undefined;
  return value?.type === 'expression_list' && value.namedChildCount === 1 ? (value.firstChild ?? undefined) : value;
}

/** To change a value that the test also gives to the code, or makes an input of, would change what it tests. */
export function isInput(use: SyntaxNode, scope: SyntaxNode): boolean {
  const mentions = (node: SyntaxNode | null, name: string): boolean =>
    node !== null &&
    descendants(node, nameTypes).some((one) => one.text === name && one.id !== use.id && !isLabel(one));
  const calls = descendants(scope, callTypes).filter((call) => !contains(call, use) && !reports.test(calleeOf(call)));
  const given = calls.flatMap(argumentsOf).filter((one) => !isCallback(one));
  const isGiven = (name: string): boolean => given.some((one) => mentions(one, name));
  const derived = descendants(scope, bindingTypes).flatMap((binding) => {
    const value = binding.childForFieldName('right') ?? binding.childForFieldName('value');
    return value && !contains(value, use) && mentions(value, use.text) ? (binding.firstNamedChild?.text ?? []) : [];
  });
  const beside = use.parent ? descendants(use.parent, callTypes).filter((call) => !contains(call, use)) : [];
  const isAsked = beside.some((call) => !reports.test(calleeOf(call)) && mentions(call, use.text));
  return isAsked || [use.text, ...derived].some(isGiven);
}

/** The name of a keyword or of a member, which no variable of that name has to do with. */
function isLabel({ id, parent }: SyntaxNode): boolean {
  return ['name', 'attribute', 'field'].some((field) => parent?.childForFieldName(field)?.id === id);
}
