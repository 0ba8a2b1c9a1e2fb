import { nextItem } from '../../../../patch/bindings.js';
import { insertion, type Splice } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { gapBetween } from './nearness.js';
import { callsIn, mendOf, replacing, type Scene } from './scene.js';
import { signaturesOf, type Parameter, type Signature } from './signatures.js';
import { isUnused, named, selfAt, visibleAt, type Source } from './source.js';
import { child, classOf, holds, isClass, isFunction, lastWord, scopeOf, titleOf, type Node } from './tree.js';

interface Call {
  source: Source;
  list: Node;
  /** Those that are passed by position. */
  given: Node[];
  labels: string[];
  signature: Signature;
}

interface Edit {
  splices: Splice[];
  slip: string;
  cost: number;
}

const tooFew = /missing \d+ required|not enough arguments|Expected \d+(-\d+)? arguments|arguments? (was|were) supplied/;
const tooMany = /([\w]+)\(\) (takes .* positional arguments? but \d+ (was|were) given|got multiple values)/;

/** Holds each call's arguments against the parameters of the function that it calls, by their names. */
export async function mendArguments(scene: Scene): Promise<Mend[]> {
  const { project } = scene;
  const mends: Mend[] = [];
  for (const source of scene.sources) {
    mends.push(...withSelf(scene, source));
    for (const { call, callee, distance } of callsIn(scene, source, await changedSignatures(scene))) {
      const list = child(call, 'arguments');
      if (!list || !/^argument/.test(list.type) || list.children.some(({ text }) => /^(\*|\.\.\.)|\.\.\.$/.test(text)))
        continue;
      const given = list.children.filter(({ type }) => type !== 'keyword_argument');
      const labels = list.children.flatMap((one) => (given.includes(one) ? [] : (child(one, 'name')?.text ?? [])));
      const signatures = await signaturesOf(project, source, callee);
      const edits = signatures.flatMap((signature) => {
        const isUnbound = callee.children[0]?.text === classOf(signature.node) && given[0]?.text === 'self';
        const one = { source, list, given: given.slice(Number(isUnbound)), labels, signature };
        return [...reordered(one), ...completed(one, tooFew.test(scene.said))];
      });
      for (const { splices, slip, cost } of edits)
        mends.push(mendOf(source, call, splices, `\`${callee.text}\` is called ${slip}`, cost + distance));
    }
  }
  return mends;
}

/** The functions whose parameters the work wrote. A call of one may be stale wherever it is. */
async function changedSignatures({ project, sources }: Scene): Promise<Set<string>> {
  const changed = sources.flatMap((source) =>
    source.nodes.filter((node) => isFunction(node) && project.wrote(source.path, child(node, 'parameters')?.row ?? -1)),
  );
  return new Set(
    changed.map((node) => (/^(__init__|constructor)$/.test(titleOf(node)) ? classOf(node) : titleOf(node))),
  );
}

/** From 0, for an argument whose name says nothing of the parameter, to 1. */
function fitOf(argument: Node | undefined, { name }: Parameter | Partial<Parameter> = {}): number {
  if (!argument || !name || !/^[&*]?[\w$#.]+$/.test(argument.text)) return 0;
  const word = lastWord(argument.text);
  return word === name.text ? 1 : Math.max(0, 1 - gapBetween(word, name.text) / 2);
}

function reordered({ given, signature: { parameters } }: Call): Edit[] {
  const edits: Edit[] = [];
  const orders = given.flatMap((one, from) =>
    given.flatMap((other, to) =>
      from === to ? [] : [given.toSpliced(from, 1).toSpliced(to, 0, one), given.with(from, other).with(to, one)],
    ),
  );
  const fit = (order: Node[]): number => order.reduce((sum, one, index) => sum + fitOf(one, parameters[index]), 0);
  const [best] = orders.sort((a, b) => fit(b) - fit(a));
  const gain = best && given.length <= parameters.length ? fit(best) - fit(given) : 0;
  if (best && gain > 0) {
    const splices = given.map((one, index) => replacing(one, best[index]?.text ?? ''));
    edits.push({ splices, slip: 'with its arguments in the wrong order', cost: Math.max(1.2, 2.4 - gain) });
  }
  return edits;
}

function completed({ source, list, given, labels, signature }: Call, isSaid: boolean): Edit[] {
  const { parameters } = signature;
  const open = parameters.filter(({ name }) => !labels.includes(name?.text ?? ''));
  const positional = open.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const isShort = given.length < positional.filter(({ isOptional }) => !isOptional).length;
  return open.flatMap((parameter, index): Edit[] => {
    const { name, isOptional, isKeywordOnly } = parameter;
    const value = name && valueFor(source, list, name.text, isOptional);
    if (!name || !value || list.children.some((one) => (child(one, 'value') ?? one).text === value.text)) return [];
    const place = isKeywordOnly ? Infinity : index;
    const isPassed =
      place < given.length &&
      !(given.length < positional.length && fitOf(given[place], positional[place + 1]) > 0) &&
      !(isShort && fitOf(given[place], parameter) === 0);
    const needsLabel =
      place > given.length ||
      (place === given.length && source.family === 'python' && (isOptional || parameters.indexOf(parameter) !== place));
    if (isPassed || (needsLabel && source.family !== 'python') || (isOptional && isShort)) return [];
    const text = needsLabel ? `${name.text}=${value.text}` : value.text;
    const next = needsLabel ? undefined : list.children[list.children.indexOf(given[place - 1] ?? list) + 1];
    const last = list.children.at(-1);
    const splice = next
      ? insertion(next.start, `${text}, `)
      : last
        ? insertion(last.end, nextItem(source.text, last, text))
        : insertion(list.start + 1, text);
    const misfit = given.filter((one, at) => fitOf(one, positional[at < place ? at : at + 1]) === 0).length / 20;
    return [
      {
        splices: [splice],
        slip: `without \`${name.text}\``,
        cost: (isOptional ? 2.4 : isSaid ? 1.1 : 1.6) + value.doubt + misfit,
      },
    ];
  });
}

/** What the caller has at hand under a parameter's name. One that it has no other use for is likelier. */
function valueFor(
  source: Source,
  at: Node,
  text: string,
  isOptional: boolean,
): { text: string; doubt: number } | undefined {
  const visible = visibleAt(source, at).filter(
    ({ scope, node }) => scope !== source.root && node.end < at.start && node.row <= at.row,
  );
  const same = visible.find((name) => name.text === text);
  if (same) return { text, doubt: isUnused(same) ? -0.4 : 0 };
  const self = selfAt(source, at);
  const member = [text, `_${text}`, `#${text}`].find((one) =>
    named(source, one).some(({ role, binds, node }) => role === 'member' && binds && classOf(node) === classOf(at)),
  );
  if (self && member) return { text: `${self}.${member}`, doubt: 0.1 };
  const gapOf = (name: (typeof visible)[number]): number =>
    Math.min(gapBetween(name.text, text), isUnused(name) && name.text !== self ? 1.5 : Infinity);
  const [near] = visible.filter((name) => gapOf(name) < Infinity).sort((a, b) => gapOf(a) - gapOf(b));
  return near && !isOptional ? { text: near.text, doubt: gapOf(near) / 2 } : undefined;
}

/** A Python method that does not take `self`. */
function withSelf(scene: Scene, source: Source): Mend[] {
  const title = tooMany.exec(scene.said)?.[1];
  const isSaid = (node: Node): boolean =>
    titleOf(node) === title ||
    scene.complaints.some(({ name, site }) => name === 'self' && site && holds(node, site.node));
  return source.nodes.flatMap((node) => {
    const list = node.type === 'function_definition' && isClass(scopeOf(node) ?? node) && child(node, 'parameters');
    if (
      !list ||
      !isSaid(node) ||
      /^\(\s*(self|cls)\b/.test(list.text) ||
      /^@staticmethod/.test(node.parent?.text ?? '')
    )
      return [];
    const [first] = list.children;
    const splice = first ? insertion(first.start, 'self, ') : insertion(list.start + 1, 'self');
    return mendOf(source, node, [splice], `\`${titleOf(node)}\` does not take \`self\``, 1);
  });
}
