import type { Mend } from '../mend.js';
import { distanceOf, mendOf, replacing, type Scene } from './scene.js';
import { lookUp, type Name } from './source.js';
import { child, isCall, type Node } from './tree.js';

/** Python's methods that change a list and give nothing, with the function that gives the changed list. */
const inPlace = new Map([
  ['sort', (list: string, rest: string): string => `sorted(${[list, rest].filter(Boolean).join(', ')})`],
  ['reverse', (list: string): string => `${list}[::-1]`],
]);

/** A member that is the right one for another type or another use, and raises nothing where it is written. */
export async function mendMixUps(scene: Scene): Promise<Mend[]> {
  return scene.sources.flatMap((source) =>
    source.names.flatMap((name) => {
      const [node, meant] = (source.family === 'python' ? asValue(name) : otherSize(name)) ?? [];
      if (!node || !meant) return [];
      const why =
        node === name.node
          ? `\`${name.text}\` is written where \`${meant}\` is meant`
          : `\`${name.text}\` works in place and gives nothing back`;
      return mendOf(source, node, [replacing(node, meant)], why, 1.5 + distanceOf(scene, source, node));
    }),
  );
}

function asValue({ text, owner, node }: Name): [Node, string] | undefined {
  const [write, call] = [inPlace.get(text), node.parent?.parent];
  if (!write || !owner || !call || !isCall(call) || call.parent?.type === 'expression_statement') return undefined;
  return [call, write(owner.text, child(call, 'arguments')?.text.slice(1, -1) ?? '')];
}

function otherSize({ text, owner, node, source }: Name): [Node, string] | undefined {
  if (!owner || (text !== 'length' && text !== 'size') || source.family !== 'javascript') return undefined;
  const value = (child(lookUp(source, owner.text, node)?.node.parent, 'value') ?? owner).text;
  if (text === 'length') return /^new (Set|Map)\b/.test(value) ? [node, 'size'] : undefined;
  return /^[['"`]|\.(split|filter|map|keys)\([^]*\)$/.test(value) ? [node, 'length'] : undefined;
}
