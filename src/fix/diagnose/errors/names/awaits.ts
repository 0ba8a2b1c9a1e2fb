import { insertion, type Splice } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import type { Project } from './project.js';
import { callsIn, distanceOf, mendOf, type Call, type Scene } from './scene.js';
import { signaturesOf } from './signatures.js';
import { lookUp, named, type Source } from './source.js';
import { around, child, isAsync, isFunction, lastWord, nameOf, scopeOf, titleOf, type Node } from './tree.js';

/** How a failure shows a promise, or what happens when one is taken for its value. */
const promised = /coroutine|Promise|\bFuture\b|never awaited|[uU]nhandled\s?[rR]ejection|asynchronous activity/;
const knownAsync =
  /^(fetch|asyncio\.(sleep|gather|wait|wait_for|to_thread)|Promise\.(all|allSettled|race|any))$|\bpromises\.\w+$/;
/** What is done with a promise that nobody means to wait for just there. */
const handedOn =
  /^(then|catch|finally|all|allSettled|race|any|resolve|gather|wait|wait_for|create_task|ensure_future|run|run_until_complete|shield)$/;

export async function addAwaits(scene: Scene): Promise<Mend[]> {
  const { project, said, sources } = scene;
  const isSaid = promised.test(said);
  const hasAsync = isSaid || ['async', 'await', 'Promise'].some((word) => project.holding(word).length > 0);
  if (!hasAsync || (project.family !== 'python' && project.family !== 'javascript')) return [];
  const missed: (Call & { cost: number; isKnown: boolean })[] = [];
  for (const one of callsIn(scene)) {
    const { source, call, callee, distance } = one;
    if (call.type === 'new_expression' || isTakenAsPromise(source, call)) continue;
    const isKnown = await givesPromise(project, source, callee);
    if (isKnown) missed.push({ ...one, isKnown, cost: (isSaid ? 1 : 1.8) + distance + (isInAsync(call) ? 0 : 0.4) });
    else if (isSaid && isInAsync(call) && distance < 0.5) missed.push({ ...one, isKnown, cost: 3 + distance });
  }
  const awaited = missed.map(({ source, call, callee, cost, isKnown }) => {
    // A function that the work made async is missed at each of its calls alike.
    const alike = missed.filter(
      (one) => isKnown && one.source === source && one.callee.text === callee.text && isInAsync(one.call),
    );
    const splices = [...new Set([call, ...alike.map((one) => one.call)])].flatMap(awaiting);
    return mendOf(
      source,
      call,
      [...splices, ...madeAsync(call)],
      `\`${nameOf(callee)}\` is called without \`await\``,
      cost,
    );
  });
  const unmarked = sources.flatMap((source) =>
    source.nodes
      .filter((node) => isAwait(node) && madeAsync(node).length > 0)
      .map((node) => {
        const why = `\`${titleOf(around(node, isFunction)) || 'function'}\` awaits but is not async`;
        return mendOf(source, node, madeAsync(node), why, 1 + distanceOf(scene, source, node));
      }),
  );
  return [...awaited, ...unmarked];
}

async function givesPromise(project: Project, source: Source, callee: Node): Promise<boolean> {
  const from = lookUp(source, /^[\w$]*/.exec(callee.text)?.[0] ?? '', callee)?.from;
  if (knownAsync.test(callee.text) || (from?.endsWith('/promises') && !callee.text.includes('('))) return true;
  if ([source.text, project.oldText(source.path)].some((text) => text?.includes(`await ${callee.text}(`))) return true;
  return (await signaturesOf(project, source, callee)).some(
    ({ node }) =>
      (isAsync(node) && !/\byield\b/.test(node.text)) || /^[^\n]*: Promise<|(return|=>) new Promise\b/.test(node.text),
  );
}

function isInAsync(node: Node): boolean {
  return isAsync(around(node, isFunction) ?? node);
}

function isAwait({ type }: Node): boolean {
  return type === 'await' || type === 'await_expression';
}

/** It is awaited, or goes where a promise belongs, at once or by way of a variable. */
export function isTakenAsPromise(source: Source, node: Node): boolean {
  const { parent, field } = node;
  if (
    !parent ||
    isAwait(parent) ||
    /^(with_item|as_pattern|yield|for_statement|list_comprehension|generator_expression)$/.test(parent.type)
  )
    return true;
  if (parent.type === 'parenthesized_expression') return isTakenAsPromise(source, parent);
  if (parent.type === 'return_statement' || field === 'body') {
    const isCaught =
      around(node, (outer) => outer.type === 'try_statement' || isFunction(outer))?.type === 'try_statement';
    // JavaScript awaits what a function returns, but too late for a `catch` around it.
    return !isInAsync(node) || (source.family === 'javascript' && !isCaught);
  }
  const list = /^(array|list_splat)$/.test(parent.type) ? parent.parent : parent;
  const taker = field === 'object' ? parent : child(list?.parent, 'function');
  if (/^void\b/.test(parent.text) || handedOn.test(lastWord(taker?.text ?? ''))) return true;
  const variable = /^(variable_declarator|assignment\w*)$/.test(parent.type) ? parent.children[0]?.text : undefined;
  const uses = named(source, variable ?? '').filter((use) => use.scope === scopeOf(node) && use.node.start > node.end);
  return uses.some(
    (use) => !use.binds && use.node.parent?.type !== 'return_statement' && isTakenAsPromise(source, use.node),
  );
}

export function awaiting(call: Node): Splice[] {
  const isOwner =
    /^(object|function)$/.test(call.field) || (call.field === 'value' && call.parent?.type === 'subscript');
  return isOwner ? [insertion(call.start, '(await '), insertion(call.end, ')')] : [insertion(call.start, 'await ')];
}

export function madeAsync(node: Node): Splice[] {
  const outer = around(node, isFunction);
  if (!outer || isAsync(outer) || outer.type === 'lambda') return [];
  const modifiers = /^((public|private|protected|static|override)\s+)*/.exec(outer.text)?.[0] ?? '';
  return [insertion(outer.start + modifiers.length, 'async ')];
}
