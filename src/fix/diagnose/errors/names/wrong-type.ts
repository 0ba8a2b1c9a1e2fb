import type { Mend } from '../mend.js';
import { mendOf, replacing, type Scene } from './scene.js';
import type { Source } from './source.js';
import { child, type Node } from './tree.js';

const notAssignable = /cannot use (.+) \([^()]*\btype [^()]+\) as (\S+) value/g;
const mismatched = /invalid operation: (.+) \(mismatched types (\S+) and (\S+)\)/g;
const convertible = /^(\[\](byte|rune)|string|u?int\d*|float\d+|byte|rune|(\w+\.)?[A-Z]\w*)$/;
const notPairs = /(too many|not enough) values to unpack|cannot unpack non-iterable/;

/** Go names the expression, and the type that it should have. */
export async function addConversions(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  const convert = (source: Source, node: Node | undefined, type = '', cost = 1.2): void => {
    if (!node || !convertible.test(type)) return;
    const why = `\`${node.text}\` is not converted to \`${type}\``;
    mends.push(mendOf(source, node, [replacing(node, `${type}(${node.text})`)], why, cost));
  };
  for (const [, code = '', type] of scene.said.matchAll(notAssignable)) {
    // A number that is converted to a string becomes a character, which nobody means.
    const isSafe = type !== 'string' || /type \[\](byte|rune)\) as string/.test(scene.said);
    for (const [source, node] of isSafe ? framed(scene, ({ text }) => text === code) : []) convert(source, node, type);
  }
  for (const [, code = '', left = '', right = ''] of scene.said.matchAll(mismatched)) {
    if ([left, right].includes('string')) continue;
    // The other way round would cut off a fraction.
    const [side, type] = left.startsWith('float') ? ['right', left] : ['left', right];
    for (const [source, node] of framed(scene, ({ text }) => text.replaceAll(' ', '') === code.replaceAll(' ', '')))
      convert(source, child(node, side), type, 1.5);
  }
  return mends;
}

/** A Python loop takes pairs from what gives single things. */
export async function addPairs(scene: Scene): Promise<Mend[]> {
  if (!notPairs.test(scene.said)) return [];
  const isLooped = ({ field, parent }: Node): boolean =>
    field === 'right' && /^for_/.test(parent?.type ?? '') && child(parent, 'left')?.children.length === 2;
  return framed(scene, isLooped).flatMap(([source, node]) => [
    mendOf(source, node, [replacing(node, `${node.text}.items()`)], `\`${node.text}\` lacks its \`.items()\``, 1.3),
    mendOf(source, node, [replacing(node, `enumerate(${node.text})`)], `\`${node.text}\` lacks its \`enumerate\``, 1.5),
  ]);
}

function framed(scene: Scene, isWanted: (node: Node) => boolean): [Source, Node][] {
  const isAtFrame = (source: Source, node: Node): boolean =>
    scene.frames.some(({ path, row }) => path === source.path && row === node.row);
  return scene.sources.flatMap((source) =>
    source.nodes
      .filter((node) => isWanted(node) && isAtFrame(source, node))
      .map((node): [Source, Node] => [source, node]),
  );
}
