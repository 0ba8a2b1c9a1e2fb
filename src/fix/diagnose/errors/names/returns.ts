import { indentOf } from '../../../../patch/code-lines.js';
import { insertion, type Splice } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { distanceOf, mendOf, type Scene } from './scene.js';
import { named, selfAt, type Source } from './source.js';
import {
  around,
  child,
  holds,
  isCall,
  isConstructor,
  isFunction,
  lastRow,
  lastWord,
  nameOf,
  titleOf,
  type Node,
} from './tree.js';

/** How a failure shows that nothing came back. */
const nothing =
  /\bNone(Type)?\b|\bundefined\b(?!:| \(type)|\bNaN\b|missing return|\bis not used|must return a value|'void'/;
/** Calls that are made for what they do. */
const effects =
  /^(print|super|assert\w*)$|\.(log|warn|error|debug|info|append|extend|push|add|set|update|insert|remove|delete|clear|close|write|emit|forEach|sort|reverse|__init__)$/;
/** Calls that change nothing, and give a new value of their owner's or their first argument's kind. */
const copies =
  /(^|\.)([lr]?strip|[tT]rim\w*|lower|upper|[tT]o(Lower|Upper)(Case)?|[rR]eplace(All)?|sorted|toSorted|concat|slice|filter|map|pad(Start|End))$|^append$/;
/** Statements by which a generator, a callback or a handler answers. */
const answers = /^(yield\b|(cb|callback|done|next|resolve|reject)\(|res(ponse)?\.)/;
const passedThrough =
  /^(block|statement_(block|list)|(if|try|with|\w*switch|match)_statement|(else|elif|except|catch|case)_clause|switch_\w+|\w+_case)$/;

/** A value that is made and then dropped: it was to be returned, raised or kept. */
export async function keepValues(scene: Scene): Promise<Mend[]> {
  const { project, said, sources } = scene;
  // Go's compiler lets no function lack its value in silence, and Rust's has its own fixes.
  if (project.family === 'rust' || (project.family === 'go' && !nothing.test(said))) return [];
  return sources.flatMap((source) =>
    source.nodes.flatMap((node) => {
      if (node.type === 'expression_statement')
        return [...dropped(scene, source, node), ...fallsThrough(scene, source, node)];
      return isFunction(node) ? unreturned(scene, source, node) : [];
    }),
  );
}

function dropped(scene: Scene, source: Source, statement: Node): Mend[] {
  const [value, outer] = [statement.children[0], around(statement, isFunction)];
  const distance = distanceOf(scene, source, statement);
  if (!value || !outer || distance === Infinity || !isValue(value)) return [];
  const call = value.type.startsWith('await') ? (value.children[0] ?? value) : value;
  const callee = child(call, 'function') ?? child(call, 'constructor');
  const called = callee?.text ?? '';
  const prefixed = (prefix: string, cost: number): Mend =>
    mendOf(
      source,
      statement,
      [insertion(value.start, `${prefix} `)],
      `\`${prefix}\` is missing before ${callee ? `\`${nameOf(callee)}\`` : 'a value'}`,
      cost + distance,
    );
  if (source.family !== 'go' && /^([A-Z]\w*)?(Error|Exception)$/.test(lastWord(called)))
    return [prefixed(source.family === 'python' ? 'raise' : 'throw', 1.2)];

  const mends: Mend[] = [];
  const isLast = isTail(statement, outer);
  const target = (source.family !== 'go' && callee?.children[0]) || child(call, 'arguments')?.children[0];
  if (copies.test(called) && /^[\w$.]+$/.test(target?.text ?? ''))
    mends.push(prefixed(`${target?.text} =`, isLast ? 2 : 1.5));

  const wasReturned = scene.project.oldText(source.path)?.includes(`return ${value.text.split('\n')[0]}`) ?? false;
  const isIdle = !isCall(call) || call.type === 'new_expression' || copies.test(called);
  const isExpected = wasReturned || givesValues(source, outer);
  const isSaid = nothing.test(scene.said);
  const endsBranch = statement.parent?.children.at(-1) === statement && isExpected;
  const isCallback = outer.parent?.field === 'arguments';
  if (isConstructor(outer) || !(isLast || endsBranch) || (source.family === 'go' && !child(outer, 'result')))
    return mends;
  const isDroppedToo = ({ type, text, row }: Node): boolean =>
    type === 'expression_statement' && row !== statement.row && text.startsWith(`${called}(`);
  const isEffect = effects.test(called) || (!isIdle && source.nodes.some(isDroppedToo));
  const signs = [
    isSaid,
    isSaid && isLast,
    isExpected || isIdle || isCallback,
    isLast || wasReturned,
    isIdle || wasReturned,
  ];
  const weight = signs.filter(Boolean).length - (isEffect && !wasReturned ? 2 : 0);
  return weight >= 2 ? [...mends, prefixed('return', 2.8 - 0.4 * weight)] : mends;
}

/** A function that runs off its end, having built what it was to give back. */
function unreturned(scene: Scene, source: Source, node: Node): Mend[] {
  const body = child(node, 'body');
  const statements = (body?.children[0]?.type === 'statement_list' ? body.children[0] : body)?.children ?? [];
  const last = statements.at(-1);
  if (!body?.type.endsWith('block') || !last || last.row === node.row || leaves(last) || isConstructor(node)) return [];
  const distance = Math.min(distanceOf(scene, source, last), distanceOf(scene, source, body) + 0.1);
  const declared = child(node, 'return_type') ?? child(node, 'result');
  const isVoid = declared ? !givesValues(source, node) : source.family === 'go';
  if (distance === Infinity || isVoid || /\byield\b/.test(body.text)) return [];

  const isSaid = nothing.test(scene.said);
  const values = removedReturns(scene, source, last).map((code): [string, number] => [code, 0.9]);
  if (declared?.text === 'error') values.push(['nil', 1.2]);
  else if (isSaid || givesValues(source, node)) values.push(...builtValues(source, node, statements));
  const why = `\`${titleOf(node) || 'function'}\` ends without \`return\``;
  return values.map(([code, cost]) => {
    const splices = [lineAfter(source, last, `return ${code}`)];
    return mendOf(source, { row: lastRow(last) }, splices, why, cost + distance + (isSaid ? 0 : 1.2));
  });
}

/** A branch that gives the function's answer by other means, and then runs on into the code for the other case. */
function fallsThrough(scene: Scene, source: Source, statement: Node): Mend[] {
  const branch = around(statement, ({ type }) => !/block$|_list$/.test(type));
  const isLast = statement.parent?.children.at(-1) === statement;
  if (!isLast || branch?.type !== 'if_statement' || child(branch, 'alternative') || !answers.test(statement.text))
    return [];
  if (branch.parent?.children.at(-1) === branch || statement.row === branch.row) return [];
  const loop = around(branch, (outer) => isFunction(outer) || /^(for|while)_/.test(outer.type));
  const keywords = loop && !isFunction(loop) ? ['continue', 'return'] : ['return'];
  return keywords.map((keyword) => {
    const why = `A branch runs on without \`${keyword}\``;
    return mendOf(
      source,
      { row: lastRow(statement) },
      [lineAfter(source, statement, keyword)],
      why,
      2.2 + distanceOf(scene, source, branch),
    );
  });
}

function lineAfter(source: Source, statement: Node, code: string): Splice {
  const end = source.family === 'javascript' && /;$/m.test(source.text) ? ';' : '';
  return insertion(`${source.text}\n`.indexOf('\n', statement.end), `\n${indentAt(source, statement)}${code}${end}`);
}

function indentAt({ text }: Source, { start }: Node): string {
  return indentOf(text.slice(text.lastIndexOf('\n', start) + 1, start + 1));
}

/** The function's own variables, and then its object, each with its cost. One that is filled and never read is the likeliest. */
function builtValues(source: Source, node: Node, statements: Node[]): [string, number][] {
  const own = source.names.filter((name) => name.role === 'variable' && holds(node, name.node));
  const isSetUp = (at: Node): boolean => statements.some((one) => holds(one, at) && !/^(for|while)_/.test(one.type));
  const isRead = (text: string): boolean =>
    named(source, text).some(
      (one) =>
        own.includes(one) &&
        !one.binds &&
        !/^(object|left|operand)$/.test(one.node.field) &&
        one.node.parent?.field !== 'left',
    );
  const built = new Set(
    own.filter((name) => name.binds && name.scope === node && isSetUp(name.node)).map(({ text }) => text),
  );
  const latestFirst = [...new Set(own.map(({ text }) => text).reverse())].filter((text) => built.has(text));
  const rest = /, error\)$/.test(child(node, 'result')?.text ?? '') ? ', nil' : '';
  const values = latestFirst.map((text, index): [string, number] => [
    text + rest,
    isRead(text) ? 1.8 + index / 3 : 1.3 + index / 20,
  ]);
  const self = selfAt(source, statements[0] ?? node);
  const isChained = titleOf(node) === '__enter__' || new RegExp(`return ${self};?$`, 'm').test(source.text);
  if (self && isChained) values.push([self, 1.7]);
  return values.sort(([, a], [, b]) => a - b).slice(0, 2);
}

/** What a line that the work removed at a function's end gave back. */
function removedReturns({ project }: Scene, source: Source, last: Node): string[] {
  const indent = indentAt(source, last);
  const { old = '', hunks = [] } = project.work.find((changed) => changed.path === source.path) ?? {};
  const there = hunks.filter(({ newStart, newEnd }) => newStart <= lastRow(last) + 1 && lastRow(last) < newEnd);
  const lines = there.flatMap(({ start, end }) => old.split('\n').slice(start, end));
  const code = /^\s*return (.*[^;([{,]);?$/.exec(lines.find((line) => line.startsWith(`${indent}return `)) ?? '')?.[1];
  return code ? [code] : [];
}

function isValue({ type, text }: Node): boolean {
  if (/assignment|^(update_expression|yield\w*|ellipsis)$/.test(type) || /^(delete|void)\b/.test(text)) return false;
  return !/^(concatenated_)?string$/.test(type) || text.startsWith('f');
}

function isTail(statement: Node, outer: Node): boolean {
  for (let node = statement; node.parent && node.parent !== outer; node = node.parent) {
    const { type, children } = node.parent;
    if (!passedThrough.test(type) || (/(block|_list|_case)$/.test(type) && children.at(-1) !== node)) return false;
  }
  return true;
}

/** No way through the statement reaches its end. */
function leaves(statement: Node): boolean {
  const { type, children } = statement;
  if (/^(return|raise|throw|pass)_statement$/.test(type)) return true;
  if (/(block|_list)$/.test(type)) return children.slice(-1).some(leaves);
  const branches = children.filter((one) => passedThrough.test(one.type));
  const isOpenIf =
    type === 'if_statement' && !children.some((one) => one.field === 'alternative' && one.type !== 'elif_clause');
  return passedThrough.test(type) && !isOpenIf && branches.length > 0 && branches.every(leaves);
}

function givesValues(source: Source, node: Node): boolean {
  const declared = child(node, 'return_type') ?? child(node, 'result');
  if (declared) return !/\b(None|void|NoReturn|never)>?$/.test(declared.text) || declared.text.includes('|');
  const isOwn = (one: Node): boolean => holds(node, one) && around(one, isFunction) === node;
  return source.nodes.some((one) => one.type === 'return_statement' && one.children.length > 0 && isOwn(one));
}
