/** Two values that a failure says differ, as it prints them. The first is empty where it names only what came. */
export interface Mismatch {
  sides: [string, string];
  /** Whether the first is said to be the expected one. Otherwise they stand as in the assertion. */
  isLabelled: boolean;
}

/** The first value follows `opening`, and the second `middle`. */
interface Form {
  opening: RegExp;
  middle: RegExp;
  order: 'as-written' | 'expected-first' | 'actual-first';
}

/** How a probed check starts its lines. Those of the values are jest's too. */
export const labels = { differ: 'The values differ', row: 'Row ', expected: 'Expected: ', received: 'Received: ' };

const expected = String.raw`(?:expect(?:ed|ing)?|want(?:ed)?|should be|regex)(?: (?:substring|pattern|message|value|length|regex|number of calls|to be|to contain|element to have [a-z ]+))*`;
const actual = String.raw`(?:but:? )?(?:actual|received|got|have|was|found|input)(?: (?:string|message|value|length|number of calls|was))?`;
const label = (words: string, before = ''): RegExp => new RegExp(String.raw`${before}\b${words}\b *[:=]?\s*`, 'gi');
const between = String.raw`[,;.]?\s+`;

const forms: Form[] = [
  {
    opening: new RegExp(`^${labels.expected}`, 'gm'),
    middle: new RegExp(`\n${labels.received}`, 'g'),
    order: 'expected-first',
  },
  { opening: /^(?:AssertionError: )?assert /gm, middle: / (?:==|is|in) /g, order: 'as-written' },
  { opening: /^ *left: /gm, middle: /\n *right: /g, order: 'as-written' },
  { opening: label(expected), middle: label(actual, between), order: 'expected-first' },
  { opening: label(actual), middle: label(expected, between), order: 'actual-first' },
  { opening: /\) (?:=|returned) /g, middle: label(expected, between), order: 'actual-first' },
  {
    opening: /\bexpected /g,
    middle: / to (?:deeply |strictly )?(?:equal|be|contain|include) /g,
    order: 'actual-first',
  },
  { opening: / (?:including|matching|a length of) /g, middle: / but (?:got )?/g, order: 'expected-first' },
  { opening: /^Expecting actual.*:\s+/gm, middle: /\s+to [\w ()]+:\s+/g, order: 'actual-first' },
  { opening: /regular expression /g, middle: /\. Input:\s+/g, order: 'expected-first' },
  {
    opening: /^(?:AssertionError: (?:\w+ differ: )?)?/gm,
    middle: / (?:!==?|is not|not found in|does not match|does not contain) /g,
    order: 'as-written',
  },
];

/** A value may itself hold a form's words, so each reading is given. More than these are in a log. */
const mostReadings = 4;
const afterValue = /\n\s*(at |Diff:|Test:|Messages:|note: |stack backtrace|\+? +where )[^]*/;
/** Go prints a number without a sign in hex, outside quotes. A longer one is an address. */
const unsigned = /"(?:\\.|[^"\\\n])*"|\b(0x[\da-f]{1,8})\b/g;
/** A tolerance, a matcher's remark, and unittest's own message. */
const remark = / ± \S+$| \/\/ .*$| : .*$| within .*$/;

/** Every reading of a failure. The test's own text shows which is right. */
export function mismatchesIn(failure: string): Mismatch[] {
  const text = withoutMargins(failure);
  const all = [...forms.flatMap((form) => readings(text, form)), ...sidesOfDiff(text), ...loneValues(text)];
  // A reading that ends within a quotation has taken the value's own words for the message's.
  const isWhole = (side: string): boolean => !side.startsWith('"') || side.slice(1).includes('"');
  return [
    ...new Map(all.filter(({ sides }) => sides.every(isWhole)).map((one) => [JSON.stringify(one.sides), one])).values(),
  ];
}

/** The index or key of the table's row, where a probed check names it. */
export function rowLabelIn(failure: string): string | undefined {
  return new RegExp(`^${labels.row}(.*)\n${labels.expected}`).exec(withoutMargins(failure))?.[1];
}

/** pytest marks its lines, and Go and testify indent theirs. */
function withoutMargins(failure: string): string {
  if (/^E {3}/m.test(failure)) return (failure.match(/^E( .*)?$/gm) ?? []).map((line) => line.slice(4)).join('\n');
  if (!/^\s*\S+\.go:\d+: /.test(failure)) return failure;
  const margin = /^ */.exec(failure)?.[0].length ?? 0;
  const indents = new RegExp(`^( +\\t +\\t| {${margin + 4},8})`, 'gm');
  return failure
    .replace(/^\s*\S+\.go:\d+: /, '')
    .replace(indents, '')
    .replace(unsigned, (whole, hex?: string) => (hex ? String(Number(hex)) : whole));
}

function readings(text: string, { opening, middle, order }: Form): Mismatch[] {
  const isLabelled = order !== 'as-written';
  return [...text.matchAll(middle)].slice(0, mostReadings).flatMap((split) => {
    const [head, tail] = [text.slice(0, split.index), text.slice(split.index + split[0].length)];
    const openings = [...head.matchAll(opening)].slice(isLabelled ? -mostReadings : -1);
    const firsts = openings.map((open) => head.slice(open.index + open[0].length));
    const seconds = [tail.replace(/\n[^]*/, ''), tail.replace(afterValue, '').trimEnd()];
    return firsts.flatMap((first) =>
      // A value of several lines is compared with one that may have several too.
      (first.includes('\n') ? seconds.toReversed() : seconds).map((second): Mismatch => {
        const sides = bare(first, second);
        return { sides: order === 'actual-first' ? [sides[1], sides[0]] : sides, isLabelled };
      }),
    );
  });
}

/** JUnit puts each value in angle brackets, and its fourth version the part that differs in square ones. */
function bare(first: string, second: string): [string, string] {
  const sides: [string, string] = [first.replace(remark, '').replace(/^is /, ''), second.replace(remark, '')];
  const [one, other] = sides.map((side) => /^(?:[\w.]+@?\w*)?<([^]*)>$/.exec(side)?.[1]);
  if (one === undefined || other === undefined) return sides;
  let start = 0;
  while (start < one.length && one[start] === other[start]) start++;
  let tail = 0;
  while (tail < Math.min(one.length, other.length) - start && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const isMarked = one[start - 1] === '[' && one.at(-tail) === ']' && (start > 1 || tail > 1 || !one.includes(','));
  const unmarked = (side: string): string =>
    side.slice(0, start - 1) + side.slice(start, -tail) + side.slice(side.length - tail + 1);
  return isMarked && tail > 0 ? [unmarked(one), unmarked(other)] : [one, other];
}

/** The two texts of a line diff, as far as it shows them. */
function sidesOfDiff(text: string): Mismatch[] {
  const lines = text.replace(/\n {2,8}at [^]*/, '').split('\n');
  const legend = /^\s*[-+]+ (expected|received|actual)\b|^\s*(Full diff|Diff):|\(-\w+ \+\w+\)/i;
  const isChange = (line: string): boolean => /^\s*[-+]( |\t|\u00a0|$)/.test(line) && !legend.test(line);
  const first = lines.findIndex(isChange);
  if (first < 0) return [];
  const margin = lines[first]?.search(/[-+]/) ?? 0;
  const start = Math.max(1, lines.slice(0, first).findLastIndex((line) => legend.test(line)) + 1);
  const rows = lines.slice(start).map((line) => line.slice(margin));
  const side = (sign: string): string =>
    rows
      .filter((row) => row.startsWith(sign) || row.startsWith(' '))
      .map((row) => row.slice(2))
      .join('\n')
      .trim();
  return [{ sides: [side('-'), side('+')], isLabelled: /^\s*-+ expected|- expected$|\(-want/im.test(text) }];
}

/** A message that a test writes by hand often gives only what came. */
function loneValues(text: string): Mismatch[] {
  const message = text.replace(afterValue, '').trim();
  const starts = [label(actual), /: /g].flatMap((start) => [...message.matchAll(start)].slice(0, 1));
  return starts.map((start) => ({ sides: ['', message.slice(start.index + start[0].length)], isLabelled: true }));
}
