import { insertion, type Splice } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { callsIn, distanceOf, mendOf, type Scene } from './scene.js';
import { isAsync, signaturesOf } from './signatures.js';
import { lookUp, named, type Source } from './source.js';
import { around, child, isFunction, lastWord, titleOf, type Node } from './tree.js';

/** How a failure shows a promise, or what happens when one is taken for its value. */
const promised = /coroutine|Promise|\bFuture\b|never awaited|[uU]nhandled\s?[rR]ejection|asynchronous activity/;
const knownAsync =
  /^(fetch|asyncio\.(sleep|gather|wait|wait_for|to_thread)|Promise\.(all|allSettled|race|any))$|\bpromises\.\w+$/;
/** What is done with a promise that nobody means to wait for just there. */
const handedOn =
  /^(then|catch|finally|all|allSettled|race|any|resolve|gather|wait|wait_for|create_task|ensure_future|run|run_until_complete|shield)$/;

export async function addAwaits(scene: Scene): Promise<Mend[]> {
  const { project, said } = scene;
  if (project.family !== 'python' && project.family !== 'javascript') return [];
  const isSaid = promised.test(said);
  const mends: Mend[] = [];
  const missed: { source: Source; call: Node; callee: Node; cost: number }[] = [];
  const asyncNames = new Set(
    [...project.texts.values()]
      .flatMap((text) => text.match(/^.*\b(async|await|Promise)\b.*/gm) ?? [])
      .flatMap((line) => line.match(/[\w$]+/g) ?? []),
  );
  for (const source of scene.sources) {
    for (const { call, callee, distance } of callsIn(scene, source)) {
      if (call.type === 'new_expression' || isTakenAsPromise(source, call)) continue;
      const isKnown = await givesPromise(scene, source, callee, asyncNames);
      const isInAsync = isAsync(around(call, isFunction) ?? call);
      if (isKnown) missed.push({ source, call, callee, cost: (isSaid ? 1 : 1.8) + distance + (isInAsync ? 0 : 0.4) });
      else if (isSaid && isInAsync && distance < 0.5) missed.push({ source, call, callee, cost: 3 + distance });
    }
    for (const node of source.nodes.filter(isAwait)) {
      const splices = madeAsync(source, node);
      const why = `\`${titleOf(around(node, isFunction)) || 'A function'}\` awaits but is not async`;
      if (splices.length > 0) mends.push(mendOf(source, node, splices, why, 1 + distanceOf(scene, source, node)));
    }
  }
  for (const { source, call, callee, cost } of missed) {
    // A function that the work made async is missed at each of its calls alike.
    const alike = missed.filter(
      (one) =>
        one.source === source &&
        one.callee.text === callee.text &&
        (one.call === call || isAsync(around(one.call, isFunction) ?? call)),
    );
    const splices = [...alike.flatMap((one) => awaiting(one.call)), ...madeAsync(source, call)];
    mends.push(mendOf(source, call, splices, `\`${callee.text}\` is called without \`await\``, cost));
  }
  return mends;
}

async function givesPromise(
  { project }: Scene,
  source: Source,
  callee: Node,
  asyncNames: Set<string>,
): Promise<boolean> {
  const from = lookUp(source, /^[\w$]*/.exec(callee.text)?.[0] ?? '', callee)?.from;
  if (knownAsync.test(callee.text) || (from?.endsWith('/promises') && !callee.text.includes('('))) return true;
  if ([source.text, project.oldText(source.path)].some((text) => text?.includes(`await ${callee.text}(`))) return true;
  if (!asyncNames.has(lastWord(callee.text)) && !/\bPromise\b/.test(source.text) && !from) return false;
  const signatures = await signaturesOf(project, source, callee);
  return signatures.some(
    ({ node }) =>
      (isAsync(node) && !/\byield\b/.test(node.text)) || /^[^\n]*: Promise<|(return|=>) new Promise\b/.test(node.text),
  );
}

function isAwait({ type }: Node): boolean {
  return type === 'await' || type === 'await_expression';
}

function isTakenAsPromise(source: Source, node: Node): boolean {
  const { parent } = node;
  if (
    !parent ||
    isAwait(parent) ||
    /^(with_item|as_pattern|yield|for_statement)$/.test(parent.type) ||
    /^void\b/.test(parent.text)
  )
    return true;
  if (parent.type === 'parenthesized_expression') return isTakenAsPromise(source, parent);
  const isReturned = parent.type === 'return_statement' || node.field === 'body';
  if (isReturned && /^(list_comprehension|generator_expression)$/.test(parent.type))
    return parent.parent !== undefined && /gather|wait/.test(around(parent, isFunction)?.text ?? '');
  if (isReturned)
    return source.family === 'python'
      ? !isAsync(around(node, isFunction) ?? node)
      : around(node, (outer) => outer.type === 'try_statement' || isFunction(outer))?.type !== 'try_statement';
  const taker =
    node.field === 'object'
      ? parent
      : child(parent.type === 'array' ? parent.parent?.parent : parent.parent, 'function');
  if (handedOn.test(lastWord(taker?.text ?? '')) && taker !== node) return true;
  const variable = /^(value|right)$/.test(node.field) ? parent.children[0]?.text : undefined;
  const scope = around(node, isFunction) ?? source.root;
  return named(source, variable ?? '').some(
    (use) =>
      !use.binds &&
      use.scope === scope &&
      use.node.start > node.end &&
      use.node.parent?.type !== 'return_statement' &&
      !/^(value|right)$/.test(use.node.field) &&
      isTakenAsPromise(source, use.node),
  );
}

function awaiting(call: Node): Splice[] {
  const isOwner =
    /^(object|function)$/.test(call.field) || (call.field === 'value' && call.parent?.type === 'subscript');
  return isOwner ? [insertion(call.start, '(await '), insertion(call.end, ')')] : [insertion(call.start, 'await ')];
}

function madeAsync(source: Source, node: Node): Splice[] {
  const outer = around(node, isFunction);
  if (!outer || isAsync(outer) || outer.type === 'lambda') return [];
  const modifiers =
    /^((public|private|protected|static|override)\s+)*/.exec(source.text.slice(outer.start, outer.end))?.[0] ?? '';
  return [insertion(outer.start + modifiers.length, 'async ')];
}
