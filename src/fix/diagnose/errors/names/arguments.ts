import { nextItem } from '../../../../patch/bindings.js';
import { insertion, spliced, type Splice } from '../../../../patch/splices.js';
import { atHand } from '../../../signatures/at-hand.js';
import type { Parameter } from '../../../signatures/parameters.js';
import type { Mend } from '../mend.js';
import { gapBetween } from './nearness.js';
import { callsIn, isWritten, mendOf, replacing, type Call, type Scene } from './scene.js';
import { signaturesOf, type Signature } from './signatures.js';
import type { Source } from './source.js';
import {
  around,
  child,
  classOf,
  holds,
  isClass,
  isConstructor,
  isFunction,
  lastWord,
  nameOf,
  scopeOf,
  titleOf,
  type Node,
} from './tree.js';

interface Passing {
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

/** Each costs a parse. */
const mostCallers = 20;
/** The cost below which the names alone show that a call is wrong. */
const sure = 1.9;
const tooFew = /missing \d+ required|not enough arguments|Expected \d+(-\d+)? arguments|arguments? (was|were) supplied/;
const tooMany = /([\w]+)\(\) (takes .* positional arguments? but \d+ (was|were) given|got multiple values)/;

/** Holds each call's arguments against the parameters of the function that it calls, by their names. */
export async function mendArguments(scene: Scene): Promise<Mend[]> {
  const { project, protection } = scene;
  const changed = changedSignatures(scene);
  const callers = [...changed].flatMap((title) => project.holding(title)).filter((file) => !protection.reasonFor(file));
  const sources = await project.sources([...scene.sources.map(({ path }) => path), ...callers.slice(0, mostCallers)]);
  const found: (Edit & Call & { signature: Signature })[] = [];
  for (const one of callsIn(scene, sources, changed)) {
    const { source, callee } = one;
    const list = child(one.call, 'arguments');
    if (!list?.type.startsWith('argument') || list.children.some(({ text }) => /^(\*|\.\.\.)|\.\.\.$/.test(text)))
      continue;
    const labels = list.children.flatMap(
      (item) => (item.type === 'keyword_argument' && child(item, 'name')?.text) || [],
    );
    const given = list.children.filter(({ type }) => type !== 'keyword_argument');
    for (const signature of await signaturesOf(project, source, callee)) {
      const isUnbound = callee.children[0]?.text === classOf(signature.node) && given[0]?.text === 'self';
      const passing = { source, list, given: given.slice(Number(isUnbound)), labels, signature };
      const isChanged = changed.has(lastWord(callee.text));
      const isSure = tooFew.test(scene.said) || isChanged;
      const edits = [...reordered(passing), ...labelled(passing), ...completed(passing, isSure)];
      found.push(...edits.map((edit) => ({ ...edit, ...one, signature })));
    }
  }
  return found.map((one) => {
    // A change of parameters leaves every call stale alike, tested or not.
    const isAlike = (other: typeof one): boolean =>
      other.signature.node === one.signature.node && other.slip === one.slip && Math.max(one.cost, other.cost) < sure;
    const isNested = (other: Call): boolean =>
      other.source === one.source && (holds(one.call, other.call) || holds(other.call, one.call));
    const alike = found.filter(
      (other) => other === one || (changed.has(lastWord(one.callee.text)) && isAlike(other) && !isNested(other)),
    );
    const splicesIn = (source: Source): Splice[] =>
      alike.flatMap((other) => (other.source === source ? other.splices : []));
    return {
      ...mendOf(one.source, one.call, [], `\`${nameOf(one.callee)}\` is called ${one.slip}`, one.cost + one.distance),
      texts: new Map(alike.map(({ source }) => [source.path, spliced(source.text, splicesIn(source))])),
    };
  });
}

/** The functions that were there before, and whose parameters the work wrote. */
function changedSignatures({ project, sources }: Scene): Set<string> {
  const titles = sources.flatMap(({ path, nodes }) =>
    nodes.filter(isFunction).flatMap((node) => {
      const title = isConstructor(node) ? classOf(node) : titleOf(node);
      const list = child(node, 'parameters');
      return title && list && isWritten(project, path, list) && project.oldText(path)?.includes(title) ? title : [];
    }),
  );
  return new Set(titles);
}

/** From 0, for an argument whose name says nothing of the parameter, to 1. */
function fitOf(argument: Node | undefined, { name }: Partial<Parameter> = {}): number {
  if (!argument || !name || !/^[&*]?[\w$#.]+$/.test(argument.text)) return 0;
  const word = lastWord(argument.text);
  return word === name ? 1 : Math.max(0, 1 - gapBetween(word, name) / 2);
}

/** The order, one move or one swap away, in which the arguments best fit the parameters. */
function reordered({ given, signature: { parameters } }: Passing): Edit[] {
  if (given.length > parameters.length) return [];
  const orders = given.flatMap((one, from) =>
    given.flatMap((other, to) => [
      given.toSpliced(from, 1).toSpliced(to, 0, one),
      given.with(from, other).with(to, one),
    ]),
  );
  const fit = (order: Node[]): number => order.reduce((sum, one, index) => sum + fitOf(one, parameters[index]), 0);
  const [best] = orders.map((order) => ({ order, gain: fit(order) - fit(given) })).sort((a, b) => b.gain - a.gain);
  if (!best || best.gain <= 0) return [];
  const splices = given.map((one, index) => replacing(one, best.order[index]?.text ?? ''));
  return [{ splices, slip: 'with its arguments in the wrong order', cost: Math.max(1.2, 2.4 - best.gain) }];
}

/** Python's last argument by position, where it is meant for a parameter further on. */
function labelled({ source, given, labels, signature: { parameters } }: Passing): Edit[] {
  const last = given.at(-1);
  if (!last || source.family !== 'python') return [];
  const taken = parameters[given.length - 1];
  return parameters.slice(given.length - 1).flatMap((parameter) => {
    const gain = fitOf(last, parameter) - (taken?.isKeywordOnly ? 0 : fitOf(last, taken));
    const label = parameter.name;
    if (gain <= 0 || labels.includes(label)) return [];
    return { splices: [insertion(last.start, `${label}=`)], slip: `without \`${label}=\``, cost: 2.4 - gain };
  });
}

/** With a parameter that it leaves out, where the caller has something of that name. */
function completed(passing: Passing, isSure: boolean): Edit[] {
  const { source, list, given, labels, signature } = passing;
  const open = signature.parameters.filter(({ name }) => !labels.includes(name));
  const positional = open.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const isShort = given.length < positional.filter(({ isOptional }) => !isOptional).length;
  return open.flatMap((parameter, index): Edit[] => {
    const { name, isOptional, isKeywordOnly } = parameter;
    const value = name && atHand(source, list, parameter);
    if (!name || !value || (isOptional && isShort)) return [];
    if (list.children.some((one) => (child(one, 'value') ?? one).text === value.text)) return [];
    const place = isKeywordOnly ? Infinity : index;
    const isMisplaced =
      fitOf(given[place], positional[place + 1]) > 0 || (isShort && fitOf(given[place], parameter) === 0);
    if (place < given.length && (!isMisplaced || given.length >= positional.length)) return [];
    const isPython = source.family === 'python';
    const needsLabel =
      place > given.length || (place === given.length && isPython && (isOptional || labels.length > 0));
    if (needsLabel && !isPython) return [];
    const splice = needsLabel ? added(passing, Infinity, `${name}=${value.text}`) : added(passing, place, value.text);
    const mayOmit = source.family === 'javascript' && place === given.length;
    const misfits = given.filter((one, at) => fitOf(one, positional[at < place ? at : at + 1]) === 0).length;
    const cost = (isOptional || (mayOmit && !isSure) ? 2.4 : isSure ? 1.1 : 1.6) + value.doubt + misfits / 20;
    return [{ splices: [splice], slip: `without \`${name}\``, cost }];
  });
}

function added({ source, list, given }: Passing, place: number, text: string): Splice {
  const [next, last] = [given[place], list.children.at(-1)];
  if (next) return insertion(next.start, `${text}, `);
  return last ? insertion(last.end, nextItem(source.text, last, text)) : insertion(list.start + 1, text);
}

/** A Python method that does not take `self`. */
export async function addSelf({ said, complaints, sources }: Scene): Promise<Mend[]> {
  const title = tooMany.exec(said)?.[1];
  const use = complaints.find(({ name }) => name === 'self')?.site?.node;
  return sources.flatMap((source) =>
    source.nodes.flatMap((node) => {
      const list = node.type === 'function_definition' && isClass(scopeOf(node) ?? node) && child(node, 'parameters');
      if (!list || (titleOf(node) !== title && !(use && around(use, (outer) => outer === node)))) return [];
      if (/^\(\s*(self|cls)\b/.test(list.text) || node.parent?.text.startsWith('@staticmethod')) return [];
      const [first] = list.children;
      const splice = first ? insertion(first.start, 'self, ') : insertion(list.start + 1, 'self');
      return mendOf(source, node, [splice], `\`${titleOf(node)}\` does not take \`self\``, 1);
    }),
  );
}
