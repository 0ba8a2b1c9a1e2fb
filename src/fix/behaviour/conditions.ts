import { insertion, spliced } from '../../patch/splices.js';
import { descendants, namedChildren, type SyntaxNode } from '../../patch/syntax.js';

/** What goes before a condition and after it. */
export type Marks = (quotedCode: string) => [string, string];

const comparison = /^([=!]==?|[<>]=?)$/;
const choices = [
  ...['if_statement', 'elif_clause', 'while_statement', 'if_clause'],
  ...['ternary_expression', 'conditional_expression'],
];
/** A call with a larger number may take long. */
const bound = /(?<=(?:[<>]=?|[=!]=) ?)\d{1,4}(?![\w.])|(?<![\w.])\d{1,4}(?= ?[<>])/g;
/** They take the place of other neighbours. */
const mostBounds = 4;
/** A note quotes it. */
const longestCondition = 100;

/** The text of `body`, in which each comparison and each condition tells the probe which way it went. */
export function withConditionsMarked(body: SyntaxNode, marks: Marks): string {
  const comparisons = descendants(body, ['comparison_operator', 'binary_expression']).filter(
    (one) => one.type === 'comparison_operator' || comparison.test(one.child(1)?.text ?? ''),
  );
  const found = [...descendants(body, choices).flatMap(conditionOf), ...comparisons].filter(
    (one) => one.text.length <= longestCondition && !isInterpolated(one),
  );
  // Where two start together, the outer one comes first.
  const conditions = [...new Map(found.map((one) => [one.id, one])).values()].sort((a, b) => b.endIndex - a.endIndex);
  const splices = conditions.flatMap(({ text, startIndex, endIndex }) => {
    const [open, close] = marks(JSON.stringify(text.replace(/\s*\n\s*/g, ' ')));
    return [insertion(startIndex - body.startIndex, open), insertion(endIndex - body.startIndex, close)];
  });
  return spliced(body.text, splices);
}

/** The numbers that some versions of a function compare with, on lines that others lack, and the number after each. */
export function disputedBounds(versions: readonly string[]): number[] {
  const lines = versions
    .flatMap((text) => text.split('\n'))
    .filter((line) => !versions.every((one) => one.includes(line)));
  const bounds = new Set(lines.flatMap((line) => line.match(bound) ?? []).map(Number));
  return [...new Set([...bounds].filter((one) => one > 1).flatMap((one) => [one, one + 1]))].slice(0, mostBounds);
}

function conditionOf(choice: SyntaxNode): SyntaxNode[] {
  const given = choice.childForFieldName('condition') ?? namedChildren(choice)[choice.type === 'if_clause' ? 0 : 1];
  const condition = given?.type === 'parenthesized_expression' ? namedChildren(given)[0] : given;
  return condition && condition.type !== 'comment' ? [condition] : [];
}

/** Before Python 3.12, code within a string cannot hold that string's quotes. */
function isInterpolated({ parent }: SyntaxNode): boolean {
  return parent !== null && (parent.type === 'interpolation' || isInterpolated(parent));
}
