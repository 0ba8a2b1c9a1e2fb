import { hunksBetween } from '../../patch/line-hunks.js';
import { errorRows, isComment, present, withTree, type SyntaxNode } from '../../patch/syntax.js';
import { checksIn, contains, scopeAt, type Family } from '../../sandbox/doubts/checks.js';
import { shortened } from '../../workspace/wording.js';
import type { SourceFile } from '../codebase.js';
import type { Swap } from './swaps.js';
import { callTypes, comparisonsIn, lastNameOf } from './values/comparisons.js';
import { expectationsOf } from './values/expectations.js';
import { isString, literalsIn } from './values/literals.js';
import { isConstant } from './values/printed.js';
import { hasWrittenValue } from './values/values.js';

/** What the meant change lets a test do differently. */
export interface Leeway {
  swaps: readonly Swap[];
  /** The names of the functions and classes whose signature it changed. */
  resigned: ReadonlySet<string>;
}

interface Skeleton {
  /** Those of the file, with one mark for each thing that may change. */
  tokens: string[];
  /** The texts that have to be found in a result. */
  parts: string[];
  /** The values that re-signed functions are given. Some may come, or some may go. */
  inputs: string[];
}

/** Of the length of a text that is looked for. */
const leastOfPart = 0.5;
/** Layout, a new result that is not used, and waiting for what has become asynchronous. */
const unimportant = /^([,;_]|await|async)$/;
const longestQuote = 60;

/**
 * What an edit does that an update must not, if anything. It goes by what is allowed, so that no way to weaken a test
 * has to be foreseen: expected values, the names that the change swapped, and the calls that it re-signed.
 */
export async function oversteps(
  file: SourceFile,
  text: string,
  row: number,
  leeway: Leeway,
): Promise<string | undefined> {
  const { language } = file;
  if (!language) return 'It edits a file that cannot be checked';
  const read = (code: string): Promise<Skeleton | undefined> =>
    withTree(language, code, (root) =>
      errorRows(root).length > 0 && code === text ? undefined : skeletonOf(root, row, language.family, leeway),
    );
  const [old, now] = [await read(file.text), await read(text)];
  if (!old || !now) return 'It does not parse';
  const isLooser = (part: string, index: number): boolean => {
    const earlier = old.parts[index] ?? '';
    return (
      part !== earlier && (earlier.includes(part) || part.length < leastOfPart * earlier.length || /\.[*+]/.test(part))
    );
  };
  if (now.parts.some(isLooser)) return 'It looks for less than the test did';
  const lacks = (one: Skeleton, other: Skeleton): boolean => one.inputs.some((input) => !other.inputs.includes(input));
  if (lacks(old, now) && lacks(now, old)) return 'It changes what the test gives to the code';

  const [before, after] = [old.tokens, now.tokens];
  const other = hunksBetween(before, after)
    .map(({ start, end, newStart, newEnd }) => [before.slice(start, end), after.slice(newStart, newEnd)] as const)
    .find(
      ([olds, news]) =>
        olds.length !== news.length ||
        !olds.every((old, index) => leeway.swaps.some(({ from, to }) => from === old && to === news[index])),
    );
  const quote = other && shortened((other[0].length > 0 ? other[0] : other[1]).join(' '), longestQuote);
  return other && `It changes more than expected values and outdated calls, at "${quote}"`;
}

/** Whether any edit that is allowed could bear on the failure at `row`. If not, a model need not be asked. */
export async function hasLeeway(
  { language, text }: SourceFile,
  row: number,
  { swaps, resigned }: Leeway,
): Promise<boolean> {
  if (!language) return false;
  return withTree(language, text, (root) => {
    const { node: scope } = scopeAt(root, row, language.family);
    const words = new Set(literalsIn([scope], language.family).map(({ value }) => value));
    const isOutdated = [...resigned, ...swaps.map(({ from }) => from)].some((name) => words.has(name));
    return isOutdated || hasWrittenValue(scope, row, language.family);
  });
}

/** Only the test at `row` may get new expected values. */
function skeletonOf(root: SyntaxNode, row: number, family: Family, { resigned }: Leeway): Skeleton {
  const { node: scope } = scopeAt(root, row, family);
  const marks = new Map<number, string[]>();
  const [parts, inputs]: [string[], string[]] = [[], []];
  for (const { written = [], comparison } of comparisonsIn(scope).flatMap((one) =>
    expectationsOf(one, scope, family),
  )) {
    if (comparison.isPart) {
      for (const { node, value } of literalsIn(written, family).filter(({ kind }) => kind !== 'word')) {
        marks.set(node.id, ['a part']);
        parts.push(value);
      }
      continue;
    }
    // A name could stand for anything, so only plain values are free.
    const names = literalsIn(written, family).filter(
      ({ kind, value, node }) => kind === 'word' && !isConstant(value) && node.nextSibling?.text !== ':',
    );
    for (const [index, node] of written.entries())
      marks.set(node.id, index === 0 ? ['a value', ...new Set(names.map(({ value }) => value))] : []);
  }
  const tokensOf = (node: SyntaxNode): string[] => {
    const mark = marks.get(node.id);
    if (mark || isComment(node)) return mark ?? [];
    if (isString(node)) return literalsIn([node], family).map(({ value }) => value);
    if (node.childCount === 0) return unimportant.test(node.text) ? [] : [node.text];
    const children = present(node.children);
    const isResigned =
      [...callTypes, 'new_expression', 'object_creation_expression'].includes(node.type) &&
      resigned.has(calledBy(node));
    const kept = isResigned && checksIn(node).length === 0 ? children.slice(0, -1) : children;
    const given = literalsIn(children.slice(kept.length), family).filter(({ kind }) => kind !== 'word');
    if (contains(scope, node)) inputs.push(...given.map(({ value }) => value));
    // Python's blocks have no brackets.
    return node.type === 'block' ? ['{', ...kept.flatMap(tokensOf), '}'] : kept.flatMap(tokensOf);
  };
  return { tokens: tokensOf(root), parts, inputs };
}

function calledBy(call: SyntaxNode): string {
  return lastNameOf(call) || ((call.childForFieldName('constructor') ?? call.childForFieldName('type'))?.text ?? '');
}
