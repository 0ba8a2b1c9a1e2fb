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
  scopeAt,
  statementOf,
} from './checks.js';
import type { Spot } from './probes.js';

/** A row of a test file: where a test failed, or else where it starts. */
export interface TestRow {
  row: number;
  hasFailed: boolean;
}

/** A piece of a test whose runs are worth counting, and where the counter goes. */
export interface Site extends Spot {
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
  /** For a loop: the text of its header, and that of its body. */
  texts?: { header: string; body: string };
}

interface Loop {
  node: SyntaxNode;
  spot: Spot;
  /** What runs for each item. */
  body: SyntaxNode;
  header: string;
  /** It gives true over nothing. */
  isUniversal?: boolean;
}

const loopTypes = ['for_statement', 'for_in_statement', 'enhanced_for_statement', 'for_expression'];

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
  const siteOf = (kind: Site['kind'], node: SyntaxNode, spot: Spot, text = node.text): Site => {
    const key = `${kind} ${title} ${text}`;
    return { ...spot, kind, key, row: node.startPosition.row, scope: scope.startIndex, hasFailed: false };
  };

  const loops = loopsIn(scope, family);
  const isAround = (loop: Loop): boolean => failedPoint !== undefined && contains(loop.body, failedPoint);
  const loopSites = loops.flatMap((loop): Site[] => {
    const { node, spot, body, header, isUniversal } = loop;
    const asserts = isUniversal || points.some((point) => contains(body, point));
    const isSieve =
      /\bif\b/.test(body.text) || /\.(filter|some|find)$|^any$/.test(calleeOf(node) || calleeOf(node.parent));
    const isFailed = isAround(loop) || (failing !== undefined && contains(failing, node));
    const matters = isTest ? asserts || isSieve : isAround(loop);
    if (!matters) return [];
    const isInnermost = !loops.some((other) => other !== loop && contains(body, other.node) && isAround(other));
    const canEndEarly = loopTypes.includes(node.type) && /\b(break|return)\b/.test(body.text);
    const canSkip = isFailed && asserts && isInnermost && !canEndEarly;
    const texts = { header, body: body.text };
    return [{ ...siteOf('loop', node, spot, header), hasFailed: isFailed, asserts, texts, canSkip }];
  });
  const checkSites = points.map((point) => ({
    ...siteOf('check', point, spotOfStatement(point, checks, family)),
    hasFailed: point.id === failedPoint?.id,
    asserts: checks.some((check) => contains(point, check)) && !loops.some(({ node }) => contains(point, node)),
  }));
  const operands = checks.flatMap((check) => operandsOf(check, family));
  const operandSites = operands.map((node) => siteOf('operand', node, spotOf(node, 'value')));

  // A helper may well return before its assertions.
  const sites = isTest ? [...loopSites, ...checkSites, ...operandSites] : loopSites;
  const first = firstStatementOf(scope);
  return first && sites.length > 0 ? [siteOf('start', first, spotOfStatement(first, [], family)), ...sites] : [];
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
function spotOfStatement(point: SyntaxNode, checks: readonly SyntaxNode[], family: Family): Spot {
  if (!isInBlock(point)) return spotOf(point, point.type.endsWith('_statement') ? 'statement' : 'expression');
  const isPlain =
    /^(assert|expression)_statement$/.test(point.type) &&
    checks.some((check) => check.startIndex === point.startIndex) &&
    (family !== 'rust' || point.text.endsWith(';'));
  return spotOf(point, isPlain ? 'after' : 'before');
}

function loopsIn(scope: SyntaxNode, family: Family): Loop[] {
  const statements = descendants(scope, loopTypes).flatMap((node): Loop[] => {
    const body = node.childForFieldName('body');
    const first = family === 'python' ? namedChildren(body)[0] : body;
    if (!body || !first) return [];
    const header = node.text.slice(0, body.startIndex - node.startIndex);
    const isOpenEnded =
      /^for\s*(\([^;]*;[^;]*;\s*\))?\s*$/.test(header) || (family === 'go' && !/range|;/.test(header));
    const spot = spotOf(first, /block$/.test(body.type) ? 'before' : 'statement');
    return isOpenEnded ? [] : [{ node, body, header, spot }];
  });
  return [...statements, ...(otherLoops[family]?.(scope) ?? [])];
}

const otherLoops: Partial<Record<Family, (scope: SyntaxNode) => Loop[]>> = {
  python: (scope) =>
    descendants(scope, ['for_in_clause']).flatMap((clause): Loop[] => {
      const node = clause.parent;
      if (!node) return [];
      const isUniversal = [node.parent, node.parent?.parent].some((call) => calleeOf(call ?? null) === 'all');
      return [{ node, body: node, header: clause.text, isUniversal, spot: spotOf(clause, 'comprehension') }];
    }),

  javascript: (scope) =>
    descendants(scope, ['call_expression']).flatMap((node): Loop[] => {
      const header = calleeOf(node);
      const body = argumentsOf(node).find(isCallback)?.childForFieldName('body');
      if (!body || !/\.(forEach|every|some|filter|find|map|flatMap)$/.test(header)) return [];
      const spot = spotOf(body, body.type === 'statement_block' ? 'callback' : 'expression');
      return [{ node, body, header, isUniversal: header.endsWith('.every'), spot }];
    }),

  // A macro's arguments are not parsed, so the methods of an iterator are found by their text.
  rust: (scope) =>
    [...scope.text.matchAll(/\.(all|for_each)\(/g)].flatMap((match): Loop[] => {
      const start = scope.startIndex + match.index;
      const node = scope.descendantForIndex(start + match[0].length - 1)?.parent;
      const spot: Spot = { form: 'iterator', start, end: start };
      return node ? [{ node, body: node, header: node.text, isUniversal: true, spot }] : [];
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

/** The counter of a block goes within its braces. */
function spotOf(node: SyntaxNode, form: Spot['form']): Spot {
  const isBraced = /^(statement_)?block$/.test(node.type);
  return { form, start: node.startIndex + (isBraced ? 1 : 0), end: node.endIndex };
}
