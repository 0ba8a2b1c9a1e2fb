import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { gapBetween } from './nearness.js';
import { distanceOf, mendOf, replacing, type Scene } from './scene.js';
import { isOfSelf, isUnused, lookUp, named, selfAt, type Name } from './source.js';
import { holds, isFunction } from './tree.js';

/** Beside the gap. What the tests never miss is often left unused on purpose. */
const guess = 1.4;

/** The work made a variable and never uses it, and further on uses a kindred one: `total` after `net_total = …`. */
export async function useUnused(scene: Scene): Promise<Mend[]> {
  const { project, sources } = scene;
  return sources.flatMap((source) => {
    const isIdle = (name: Name): boolean =>
      name.binds &&
      name.role === 'variable' &&
      isFunction(name.scope) &&
      !name.text.startsWith('_') &&
      project.wrote(source.path, name.node.row) &&
      isUnused(name);
    return source.names.filter(isIdle).flatMap((idle) => {
      const isLater = ({ binds, role, node }: Name): boolean =>
        !binds &&
        role === 'variable' &&
        node.type === 'identifier' &&
        node.row > idle.node.row &&
        holds(idle.scope, node);
      return source.names.filter(isLater).flatMap(({ text, node }) => {
        const cost = guess + Math.max(1, gapBetween(text, idle.text)) + distanceOf(scene, source, node);
        const isVariable = cost < Infinity && lookUp(source, text, node)?.scope === idle.scope;
        const why = `\`${idle.text}\` is never used, and \`${text}\` stands where it is meant`;
        return isVariable ? mendOf(source, node, [replacing(node, idle.text)], why, cost) : [];
      });
    });
  });
}

/** A Python method that assigns a variable, where the member of that name is meant. */
export async function keepOnSelf(scene: Scene): Promise<Mend[]> {
  const { project, sources, complaints } = scene;
  return (project.family === 'python' ? sources : []).flatMap((source) =>
    source.names.flatMap((name) => {
      const { text, node, scope } = name;
      const self = node.field === 'left' && node.parent?.type === 'assignment' && selfAt(source, node);
      if (!self) return [];
      const isReadLater = named(source, text).some(
        (use) => use.role === 'variable' && use.scope === scope && use.node.row > node.row,
      );
      const isLacked = complaints.some((complaint) => complaint.kind === 'member' && complaint.name === text);
      if (isReadLater || !(isLacked || named(source, text).some(isOfSelf))) return [];
      const cost = isLacked ? 1.1 : 1.8 + distanceOf(scene, source, node);
      return mendOf(source, node, [insertion(node.start, `${self}.`)], `\`${text}\` lacks its \`${self}.\``, cost);
    }),
  );
}
