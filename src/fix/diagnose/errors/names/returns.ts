import { indentOf } from '../../../../patch/code-lines.js';
import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { distanceOf, mendOf, type Scene } from './scene.js';
import { named, selfAt, type Source } from './source.js';
import { around, child, holds, isCall, isFunction, lastRow, lastWord, titleOf, type Node } from './tree.js';

/** How a failure shows that nothing came back. */
const nothing =
  /\bNone(Type)?\b|\bundefined\b(?!:| \(type)|\bNaN\b|missing return|\bis not used|must return a value|'void'/;
/** Calls that are made for what they do. */
const effects =
  /^(print|log|warn|error|debug|info|append|extend|push|add|set|update|insert|remove|delete|clear|close|write|emit|forEach|sort|reverse|super|__init__|assert\w*)$/;
/** Calls that change nothing, and give a new value of their owner's or their first argument's kind. */
const copies =
  /^([lr]?strip|trim\w*|lower|upper|to(Lower|Upper)Case|replace(All)?|sorted|toSorted|concat|slice|filter|map|pad\w+|remove(pre|suf)fix|Trim\w*|To(Lower|Upper)|Replace\w*)$/;
const passedThrough =
  /^(block|statement_block|statement_list|(if|try|with|switch|match)_statement|(else|elif|except|catch|case)_clause|switch_\w+|\w+_case|expression_switch_statement)$/;

/** A value that is made and then dropped: it was to be returned, raised or kept. */
export async function keepValues(scene: Scene): Promise<Mend[]> {
  const { project, said } = scene;
  if (project.family === 'rust') return [];
  const isSaid = nothing.test(said);
  return scene.sources.flatMap((source) =>
    source.nodes.flatMap((node) => {
      if (node.type === 'expression_statement') return dropped(scene, source, node, isSaid);
      return isFunction(node) ? unreturned(scene, source, node, isSaid) : [];
    }),
  );
}

function dropped(scene: Scene, source: Source, statement: Node, isSaid: boolean): Mend[] {
  const [value] = statement.children;
  const outer = around(statement, isFunction);
  if (
    !value ||
    !outer ||
    (/assignment|^(update_expression|yield\w*|ellipsis|string|concatenated_string)$/.test(value.type) &&
      !/^f['"]/.test(value.text))
  )
    return [];
  const distance = distanceOf(scene, source, statement);
  if (distance === Infinity || /^(delete|void)\b/.test(value.text)) return [];
  const call = /^await/.test(value.type) ? (value.children[0] ?? value) : value;
  const callee = child(call, 'function') ?? child(call, 'constructor');
  const word = lastWord(callee?.text ?? '');
  const prefixed = (prefix: string, cost: number): Mend =>
    mendOf(
      source,
      statement,
      [insertion(value.start, `${prefix} `)],
      `\`${titleOf(outer) || 'A function'}\` drops a value where \`${prefix}\` is meant`,
      cost + distance,
    );
  if (/^[A-Z]\w*(Error|Exception)$|^(Error|Exception)$/.test(word) && source.family !== 'go')
    return [prefixed(source.family === 'python' ? 'raise' : 'throw', 1.2)];

  const mends: Mend[] = [];
  const isLast = isTail(statement, outer);
  const isGoAppend = source.family === 'go' && callee?.text === 'append';
  const isMethod = source.family !== 'go' && callee?.children[0];
  const target = isMethod || child(call, 'arguments')?.children[0];
  if (target && (copies.test(word) || isGoAppend) && /^[\w$.]+$/.test(target.text) && (!isLast || isGoAppend))
    mends.push(prefixed(`${target.text} =`, 1.5));
  const wasReturned = scene.project.oldText(source.path)?.includes(`return ${value.text.split('\n')[0]}`);
  const isIdle = !isCall(call) || call.type === 'new_expression' || copies.test(word);
  const endsBlock = statement.parent?.children.at(-1) === statement && statement.parent.field !== 'body';
  const isExpected = wasReturned || givesValues(source, outer);
  if (isLast || (endsBlock && isExpected)) {
    const doubts = [
      !isSaid,
      !isExpected && !isIdle,
      !isLast && !wasReturned,
      effects.test(word) && !wasReturned,
      effects.test(word) && !isExpected,
    ];
    const count = doubts.filter(Boolean).length;
    if (
      count < 3 &&
      (isSaid ||
        isExpected ||
        isIdle ||
        statement.parent?.parent?.field === 'arguments' ||
        outer.parent?.field === 'arguments') &&
      !/^(__init__|constructor)$/.test(titleOf(outer))
    )
      mends.push(prefixed('return', 1.1 + 0.7 * count));
  }
  return mends;
}

/** A function that runs off its end, having built what it was to give back. */
function unreturned(scene: Scene, source: Source, node: Node, isSaid: boolean): Mend[] {
  const body = child(node, 'body');
  const statements = (body?.children[0]?.type === 'statement_list' ? body.children[0] : body)?.children ?? [];
  const last = statements.at(-1);
  if (!body || !/block$/.test(body.type) || !last || /^(return|raise|throw|pass)_statement$/.test(last.type)) return [];
  const distance = Math.min(distanceOf(scene, source, last), distanceOf(scene, source, body) + 0.3);
  if (
    distance === Infinity ||
    last.row === node.row ||
    /^(__init__|constructor)$/.test(titleOf(node)) ||
    /\byield\b/.test(body.text)
  )
    return [];
  if (
    source.family === 'go'
      ? !child(node, 'result') || !isSaid
      : /-> None|\): (Promise<)?void/.test(source.text.slice(node.start, body.start))
  )
    return [];
  const indent = indentOf(source.text.slice(source.text.lastIndexOf('\n', last.start) + 1, last.start + 1));
  const lineEnd = `${source.text}\n`.indexOf('\n', last.end);
  const end = source.family === 'javascript' && /;$/m.test(source.text) ? ';' : '';
  const why = `\`${titleOf(node) || 'A function'}\` ends without \`return\``;
  const returning = (code: string, cost: number): Mend => ({
    ...mendOf(
      source,
      last,
      [insertion(lineEnd, `\n${indent}return ${code}${end}`)],
      why,
      cost + distance + (isSaid ? 0 : 1.2),
    ),
    at: { path: source.path, row: lastRow(last) },
  });
  const mends = removedReturns(scene, source, last, indent).map((code) => returning(code, 0.9));
  if (!isSaid && !givesValues(source, node)) return mends;
  const built = source.names.filter(
    ({ binds, role, scope, node: at }) =>
      binds &&
      role === 'variable' &&
      scope === node &&
      statements.some((one) => holds(one, at) && !/^(for|while|with|try)_/.test(one.type)),
  );
  const lastMention = (text: string): number =>
    Math.max(
      ...named(source, text)
        .filter((one) => holds(node, one.node))
        .map((one) => one.node.row),
    );
  const isRead = (text: string): boolean =>
    named(source, text).some(
      (one) =>
        holds(node, one.node) &&
        !one.binds &&
        !/^(object|left|operand)$/.test(one.node.field) &&
        one.node.parent?.field !== 'left',
    );
  const variables = [...new Set(built.map(({ text }) => text))].sort(
    (a, b) => Number(isRead(a)) - Number(isRead(b)) || lastMention(b) - lastMention(a),
  );
  const rest = /, error\)$/.test(child(node, 'result')?.text ?? '') ? ', nil' : '';
  if (child(node, 'result')?.text === 'error') return [...mends, returning('nil', 1.2)];
  for (const [index, text] of variables.slice(0, 2).entries())
    mends.push(returning(text + rest, (isRead(text) ? 2.2 : 1.4) + index / 2));
  const self = selfAt(source, last);
  if (self && isSaid)
    mends.push(
      returning(
        self,
        new RegExp(`return ${self}(;|$)`, 'm').test(source.text) || titleOf(node) === '__enter__' ? 1.8 : 3,
      ),
    );
  return mends;
}

/** What the lines that the work removed at a function's end gave back. */
function removedReturns({ project }: Scene, { path }: Source, last: Node, indent: string): string[] {
  const { old = '', hunks = [] } = project.work.find((changed) => changed.path === path) ?? {};
  const there = hunks.filter(({ newStart, newEnd }) => newStart <= lastRow(last) + 1 && lastRow(last) < newEnd);
  const lines = there.flatMap(({ start, end }) => old.split('\n').slice(start, end));
  return lines
    .flatMap((line) => (line.startsWith(`${indent}return `) && /^return (.*[^;([{,]);?$/.exec(line.trim())?.[1]) || [])
    .slice(0, 1);
}

function isTail(statement: Node, outer: Node): boolean {
  for (let node = statement; node.parent && node.parent !== outer; node = node.parent) {
    const { type, children } = node.parent;
    if (
      !passedThrough.test(type) ||
      (/block$|_list$|_case$/.test(type) && node.type !== 'case_clause' && children.at(-1) !== node)
    )
      return false;
  }
  return true;
}

function givesValues(source: Source, node: Node): boolean {
  const declared = child(node, 'return_type') ?? child(node, 'result');
  if (declared) return !/\b(None|void|NoReturn|never)>?$/.test(declared.text) || declared.text.includes('|');
  return source.nodes.some(
    (one) =>
      one.type === 'return_statement' &&
      one.children.length > 0 &&
      holds(node, one) &&
      around(one, isFunction) === node,
  );
}
