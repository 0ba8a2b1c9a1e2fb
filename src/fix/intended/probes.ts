import { insertion, spliced, type Splice } from '../../patch/splices.js';
import { withTree, type SyntaxNode } from '../../patch/syntax.js';
import { calleeOf, contains, covers, scopeAt, type Family } from '../../sandbox/doubts/checks.js';
import type { Codebase, Texts } from '../codebase.js';
import type { Symptom } from './update.js';
import { columnOf } from './values/columns.js';
import { comparisonsIn, reportIn, type Comparison } from './values/comparisons.js';
import { helpersAt } from './values/delegated.js';
import { expectationsOf } from './values/expectations.js';
import { flagChecksIn } from './values/flags.js';
import { goTableOf, type GoTable } from './values/go-tables.js';
import { labels } from './values/mismatches.js';

/** A hand-written check, and the code of the two values that it should name. */
interface Probe {
  /** The statement that reports a failure, or else the condition that is asserted. */
  node: SyntaxNode;
  isReport: boolean;
  /** What tells that it is this check's failure which is being reported. */
  failsIf: string;
  expected?: string;
  received: string;
  table?: GoTable;
  isOfBytes?: boolean;
}

const explainedByPytest = /^E +(AssertionError: )?assert /m;
const rowName = 'closedLoopRow';

/**
 * A check that is written by hand says what its author chose, which is seldom both values and the row. In the sandbox
 * alone, such checks are made to say them. No line moves, so a failure's place holds for the test as it is written.
 */
export class Probes {
  /** For each file, the first lines of the tests and helpers that are probed. */
  private readonly heads = new Map<string, Set<string>>();
  private isOff = false;

  /** Takes in the tests that fail at such a check. False if there is no new one. */
  async widen(symptoms: readonly Symptom[], codebase: Codebase): Promise<boolean> {
    let isWider = false;
    for (const { text, frames } of this.isOff ? [] : symptoms) {
      const [frame] = frames;
      const file = frame && !explainedByPytest.test(text) && (await codebase.file(frame.path));
      if (!frame || !file || !file.language) continue;
      const { family } = file.language;
      const heads = this.heads.get(file.path) ?? new Set();
      await withTree(file.language, file.text, (root) => {
        const { node: scope } = scopeAt(root, frame.row, family);
        const isHere = probesIn(scope, family).some(({ node }) => covers(node, frame.row));
        const helpers = helpersAt(scope, frame.row).map(({ helper }) => helper);
        for (const { startPosition } of isHere ? [scope] : helpers.filter((one) => probesIn(one, family).length > 0)) {
          const head = file.lines[startPosition.row] ?? '';
          isWider ||= !heads.has(head);
          this.heads.set(file.path, heads.add(head));
        }
      });
    }
    return isWider;
  }

  /** For tests that do not build with them. */
  turnOff(): void {
    this.isOff = true;
    this.forget();
  }

  forget(): void {
    this.heads.clear();
  }

  /** The kept texts, with the probes in them. */
  async texts(codebase: Codebase): Promise<Texts> {
    const texts = new Map(codebase.kept);
    for (const [path, heads] of this.heads) {
      const file = await codebase.file(path);
      if (!file?.language) continue;
      const { family } = file.language;
      const splices = await withTree(file.language, file.text, (root) => {
        const scopes = file.lines.flatMap((line, row) => (heads.has(line) ? scopeAt(root, row, family).node : []));
        const outermost = scopes.filter((one, at) => !scopes.slice(0, at).some((other) => contains(other, one)));
        return outermost.flatMap((scope) => splicesFor(probesIn(scope, family), family));
      });
      texts.set(path, spliced(file.text, splices));
    }
    return texts;
  }
}

function probesIn(scope: SyntaxNode, family: Family): Probe[] {
  const flags = (family === 'go' ? flagChecksIn(scope) : []).map(({ flag, report, failsIf = 'true' }): Probe => {
    const table = goTableOf(flag, scope);
    return { node: report, isReport: true, failsIf, expected: flag.text, received: `!${flag.text}`, table };
  });
  const compared = comparisonsIn(scope).flatMap((one) => probeOf(one, scope, family) ?? []);
  return [...compared, ...flags].filter(({ failsIf, received }) => !`${failsIf}${received}`.includes('\n'));
}

function probeOf(comparison: Comparison, scope: SyntaxNode, family: Family): Probe | undefined {
  const { condition, extent, operands } = comparison;
  const [expectation] = condition && operands.length === 2 ? expectationsOf(comparison, scope, family) : [];
  if (!condition || !expectation) return undefined;
  const [expected, received] = [operands[expectation.side]?.[0], operands[1 - expectation.side]?.[0]];
  const isReport = !contains(extent, condition);
  const node = isReport ? reportIn(extent) : condition;
  if (!node || !expected || !received || /^(nil|null|None|undefined)$/.test(expected.text)) return undefined;
  const table = family === 'go' ? goTableOf(expected, scope) : undefined;
  if (family === 'go' && !(isReport && (table || expectation.written || columnOf(expected, scope, family))))
    return undefined;
  return {
    node,
    isReport,
    failsIf: isReport ? failsIf(condition, family) : '',
    expected: expected.text.includes('\n') ? undefined : expected.text,
    received: received.text,
    table,
    isOfBytes: calleeOf(comparison.node).startsWith('bytes.'),
  };
}

/** Of conditions that share a report, the first that holds. An earlier one may be what makes a later one safe to ask. */
function failsIf(condition: SyntaxNode, family: Family): string {
  const { parent } = condition;
  const [yes, not, and] = family === 'python' ? ['True', 'not ', 'and'] : ['true', '!', '&&'];
  if (!parent || !/^(or|\|\|)$/.test(parent.childForFieldName('operator')?.text ?? '')) return yes;
  const left = parent.childForFieldName('left');
  return left?.id === condition.id ? condition.text : `${not}(${left?.text}) ${and} (${condition.text})`;
}

function splicesFor(probes: Probe[], family: Family): Splice[] {
  const tables = new Map(probes.flatMap(({ table }) => (table ? [[table.body.id, table]] : [])));
  return [
    ...[...tables.values()].flatMap(rowCounted),
    ...probes.flatMap((probe) => {
      const [before, after] = wrapping(probe, family);
      return [insertion(probe.node.startIndex, before), insertion(probe.node.endIndex, after)];
    }),
  ];
}

/** A copy, since before Go 1.22 a parallel subtest sees the counter's last value. */
function rowCounted({ counter, body }: GoTable): Splice[] {
  const name = counter.text === '_' ? rowName : counter.text;
  return [
    { start: counter.startIndex, end: counter.endIndex, text: name },
    insertion(body.startIndex + 1, ` ${rowName} := ${name}; _ = ${rowName};`),
  ];
}

function wrapping(probe: Probe, family: Family): [string, string] {
  const { isReport, failsIf } = probe;
  const failure = failureOf(probe, family);
  if (family === 'go') return [`if ${failsIf} { ${failure} } else { `, ' }'];
  if (family === 'python') return isReport ? [`(${failsIf}) and ${failure}; `, ''] : ['((', `) or ${failure})`];
  return isReport ? [`{ if (${failsIf}) ${failure}; `, ' }'] : ['((', `) || ${failure})`];
}

/** Code that fails the test with the values. Outside Go it is an expression. */
function failureOf({ node, table, expected, received, isOfBytes }: Probe, family: Family): string {
  const values = [...(expected ? [[labels.expected, expected]] : []), [labels.received, received]];
  const codes = values.map(([, code]) => code).join(', ');
  const format = (verb: string): string => values.map(([label]) => `\\n${label}${verb}`).join('');
  const sum = (show: (code: string) => string): string =>
    `"${labels.differ}"${values.map(([label, code = '']) => ` + "\\n${label}" + ${show(code)}`).join('')}`;
  if (family === 'python')
    return `(_ for _ in ()).throw(AssertionError("${labels.differ}${format('%r')}" % (${codes},)))`;
  if (family === 'javascript')
    return `((message) => { throw new Error(message); })(${sum((code) => `JSON.stringify(${code})`)})`;
  if (family === 'java')
    return `new Object() { boolean fail(String text) { throw new AssertionError(text); } }.fail(${sum((code) => `(${code})`)})`;
  const [, own, given] = /^(?:(\w+)\.(?:Error|Fatal)f?\((?!t\b)|\w+\.\w+\((\w+))/.exec(node.text) ?? [];
  const method = /^(\w+\.Fatal|require\.)/.test(node.text) ? 'Fatalf' : 'Errorf';
  const [head, row] = table ? [`${labels.row}%#v`, `${rowName}, `] : [labels.differ, ''];
  return `${own ?? given}.${method}("${head}${format(isOfBytes ? '%q' : '%#v')}", ${row}${codes})`;
}
