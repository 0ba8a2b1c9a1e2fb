import { descendants, namedChildren, type SyntaxNode } from '../../patch/syntax.js';
import {
  argumentsOf,
  calleeOf,
  checkpointOf,
  checksIn,
  contains,
  covers,
  type Family,
  isCallback,
  isInBlock,
  loopTypes,
  scopeAt,
  statementOf,
} from './checks.js';

/** A row of a test file: where a test failed, or else where it starts. */
export interface TestRow {
  row: number;
  hasFailed: boolean;
}

/** A piece of a test whose runs are worth counting, and where the counter goes. */
export interface Site {
  /**
   * The `start` of a test shows that its counters work. An `operand` is a value that an assertion compares, and counts
   * the times that it equals anything.
   */
  kind: 'start' | 'check' | 'loop' | 'operand';
  /** The same with and without the patch, if the patch leaves this code alone. */
  key: string;
  row: number;
  /** The start of the test that it belongs to. */
  scope: number;
  /** The test failed here, or in here. */
  hasFailed: boolean;
  /**
   * For a loop: it holds an assertion, or is the argument of one that passes over nothing. For a check: it is an
   * assertion that cannot pass so, and not just a statement that crashed.
   */
  asserts?: boolean;
  /** For a loop: the names in its header, and those in its body. */
  names?: { header: string[]; body: string[] };
  /** For a loop: its body can be left out, so that a failure in it does not cut the count short. */
  canSkip?: boolean;
  form:
    | 'before'
    | 'after'
    | 'statement'
    | 'expression'
    | 'loop-block'
    | 'loop-statement'
    | 'callback-block'
    | 'callback-expression'
    | 'filter'
    | 'iterator'
    | 'value';
  start: number;
  end: number;
}

type Spot = Pick<Site, 'form' | 'start' | 'end'>;

interface Loop extends Spot {
  node: SyntaxNode;
  /** What runs for each item. */
  body: SyntaxNode;
  header: string;
  /** It gives true over nothing. */
  isUniversal: boolean;
}

export function findSites(root: SyntaxNode, rows: readonly TestRow[], family: Family): Site[] {
  const sites = new Map<string, Site>();
  for (const site of rows.flatMap((row) => sitesAround(root, row, family))) {
    const id = `${site.kind} ${site.start}`;
    if (!sites.get(id)?.hasFailed) sites.set(id, site);
  }
  return [...sites.values()];
}

function sitesAround(root: SyntaxNode, { row, hasFailed }: TestRow, family: Family): Site[] {
  const { node: scope, isTest } = scopeAt(root, row, family);
  const checks = checksIn(scope);
  const failing = hasFailed ? (checks.findLast((check) => covers(check, row)) ?? statementAt(scope, row)) : undefined;
  const failedPoint = failing && checkpointOf(failing, scope, family);
  const points = checks.flatMap((check) => checkpointOf(check, scope, family) ?? []).concat(failedPoint ?? []);
  const title = scope.text.slice(0, scope.text.indexOf('\n'));
  const siteOf = (kind: Site['kind'], node: SyntaxNode, text: string): Omit<Site, keyof Spot | 'hasFailed'> => ({
    kind,
    key: `${kind} ${title} ${text}`,
    row: node.startPosition.row,
    scope: scope.startIndex,
  });

  const loops = loopsIn(scope, family);
  const isAround = (loop: Loop): boolean => failedPoint !== undefined && contains(loop.body, failedPoint);
  const loopSites = loops.flatMap((loop): Site[] => {
    const { node, body, header, isUniversal, ...spot } = loop;
    const asserts = isUniversal || points.some((point) => contains(body, point));
    const isSieve =
      /\bif\b/.test(body.text) || /\.(filter|some|find)$|^any$/.test(calleeOf(node) || calleeOf(node.parent));
    const isFailed = isAround(loop) || (failing !== undefined && contains(failing, node));
    const matters = isTest ? asserts || isSieve : isAround(loop);
    if (!matters) return [];
    const isInnermost = !loops.some((other) => other !== loop && contains(body, other.node) && isAround(other));
    const canEndEarly = loopTypes.includes(node.type) && /\b(break|return)\b/.test(body.text);
    const canSkip = isFailed && asserts && isInnermost && !canEndEarly;
    const names = {
      header: wordsOf(header),
      body: wordsOf(body.text).filter((word) => !wordsOf(header).includes(word)),
    };
    return [{ ...siteOf('loop', node, header), ...spot, hasFailed: isFailed, asserts, names, canSkip }];
  });
  const first = firstStatementOf(scope);
  const withStart = (sites: Site[]): Site[] =>
    first && sites.length > 0
      ? [{ ...siteOf('start', first, ''), ...spotOf(first, [], family), hasFailed: false }, ...sites]
      : [];
  // A helper may well return before its assertions.
  if (!isTest) return withStart(loopSites);

  const checkSites = points.map((point) => ({
    ...siteOf('check', point, point.text),
    ...spotOf(point, checks, family),
    hasFailed: point.id === failedPoint?.id,
    asserts: checks.some((check) => contains(point, check)) && !loops.some(({ node }) => contains(point, node)),
  }));
  const operandSites = checks
    .flatMap((check) => operandsOf(check, family))
    .map((node): Site => ({ ...siteOf('operand', node, node.text), ...spanOf(node), form: 'value', hasFailed: false }));
  return withStart([...loopSites, ...checkSites, ...operandSites]);
}

/** Of a test with no block, the statement that declares it. */
function firstStatementOf(scope: SyntaxNode): SyntaxNode | undefined {
  const holder = argumentsOf(scope).findLast(isCallback) ?? scope.childForFieldName('definition') ?? scope;
  const body = holder.childForFieldName('body') ?? holder;
  if (body.parent && !/block$/.test(body.type)) return statementOf(scope);
  const isCode = ({ type, firstChild }: SyntaxNode): boolean =>
    !/^(hash_bang_line|future_import_statement|inner_attribute_item|package_clause)$/.test(type) &&
    firstChild?.type !== 'string';
  const first = namedChildren(body).find(isCode);
  return first?.type === 'statement_list' ? namedChildren(first)[0] : first;
}

/** The innermost statement that starts on the row. Nothing for a row such as a decorator's. */
function statementAt(node: SyntaxNode, row: number): SyntaxNode | undefined {
  for (const child of namedChildren(node).filter((one) => covers(one, row))) {
    const isStatement = statementOf(child).id === child.id && !/_list$|_case$/.test(child.type);
    const found = statementAt(child, row) ?? (isStatement && child.startPosition.row === row ? child : undefined);
    if (found) return found;
  }
  return undefined;
}

/** A plain assertion is counted after it has held, since a test can swallow its failure or end the process in it. */
function spotOf(point: SyntaxNode, checks: readonly SyntaxNode[], family: Family): Spot {
  if (!isInBlock(point))
    return { form: point.type.endsWith('_statement') ? 'statement' : 'expression', ...spanOf(point) };
  const isPlain =
    /^(assert|expression)_statement$/.test(point.type) &&
    checks.some((check) => check.startIndex === point.startIndex) &&
    (family !== 'rust' || point.text.endsWith(';'));
  return { form: isPlain ? 'after' : 'before', ...spanOf(point) };
}

function loopsIn(scope: SyntaxNode, family: Family): Loop[] {
  const statements = descendants(scope, loopTypes).flatMap((node): Loop[] => {
    const body = node.childForFieldName('body');
    const first = family === 'python' ? namedChildren(body)[0] : body;
    if (!body || !first) return [];
    const header = node.text.slice(0, body.startIndex - node.startIndex);
    const form = /block$/.test(body.type) ? 'loop-block' : 'loop-statement';
    const isOpenEnded =
      /^for\s*(\([^;]*;[^;]*;\s*\))?\s*$/.test(header) || (family === 'go' && !/range|;/.test(header));
    if (isOpenEnded) return [];
    return [{ node, body, header, isUniversal: false, form, ...spanOf(first) }];
  });
  return [...statements, ...(otherLoops[family]?.(scope) ?? [])];
}

const otherLoops: Partial<Record<Family, (scope: SyntaxNode) => Loop[]>> = {
  python: (scope) =>
    descendants(scope, ['for_in_clause']).flatMap((clause): Loop[] => {
      const node = clause.parent;
      if (!node) return [];
      const isUniversal = [node.parent, node.parent?.parent].some((call) => calleeOf(call ?? null) === 'all');
      return [{ node, body: node, header: clause.text, isUniversal, form: 'filter', ...spanOf(clause) }];
    }),

  javascript: (scope) =>
    descendants(scope, ['call_expression']).flatMap((node): Loop[] => {
      const header = calleeOf(node);
      const body = argumentsOf(node).find(isCallback)?.childForFieldName('body');
      if (!body || !/\.(forEach|every|some|filter|find|map|flatMap)$/.test(header)) return [];
      const form = body.type === 'statement_block' ? 'callback-block' : 'callback-expression';
      return [{ node, body, header, isUniversal: header.endsWith('.every'), form, ...spanOf(body) }];
    }),

  // A macro's arguments are not parsed, so the methods of an iterator are found by their text.
  rust: (scope) =>
    [...scope.text.matchAll(/\.(all|for_each)\(/g)].flatMap((match): Loop[] => {
      const start = scope.startIndex + match.index;
      const node = scope.descendantForIndex(start + match[0].length - 1)?.parent;
      const header = `${node?.text}`;
      return node ? [{ node, body: node, header, isUniversal: true, form: 'iterator', start, end: start }] : [];
    }),
};

/** Only Python and jest's `expect` let a value say what it equals without declaring a type for it. */
function operandsOf(check: SyntaxNode, family: Family): SyntaxNode[] {
  const isComputed = ({ type }: SyntaxNode): boolean =>
    /^(call|call_expression|identifier|attribute|subscript|await\w*|\w+_expression)$/.test(type) &&
    !/function|generator/.test(type);
  if (family === 'javascript') {
    const calls = descendants(check, ['call_expression']).filter((call) => calleeOf(call) === 'expect');
    return calls.flatMap((call) => argumentsOf(call).slice(0, 1)).filter(isComputed);
  }
  if (family !== 'python') return [];
  const compared = descendants(check, ['comparison_operator']).filter(({ text }) => /[=!]=|\bin\b/.test(text));
  const passed = /assert\w*(Equals?|In)$/.test(calleeOf(check)) ? argumentsOf(check).slice(0, 2) : [];
  return [...compared.flatMap(namedChildren), ...passed].filter(isComputed);
}

function wordsOf(text: string): string[] {
  return text.match(/[\w$]+/g) ?? [];
}

function spanOf(node: SyntaxNode): Pick<Site, 'start' | 'end'> {
  return { start: node.startIndex, end: node.endIndex };
}
