import { gapBetween } from '../diagnose/errors/names/nearness.js';
import { isUnused, named, selfAt, visibleAt, type Name, type Source } from '../diagnose/errors/names/source.js';
import { child, classOf, isFunction, type Node } from '../diagnose/errors/names/tree.js';
import type { Parameter } from './parameters.js';

/** What a caller could pass. Up to `sureDoubt`, its name or its type leaves no doubt. */
export interface AtHand {
  text: string;
  doubt: number;
}

export const sureDoubt = 0.1;
/** `context.Context` and `*sql.DB` say what a value is for. `string` does not. */
const tellingType = /^[&*]?(\w+\.)?(?!(String|Integer|Long|Double|Boolean|Object)$)[A-Z]\w+$/;

/** What the code at a node has under a parameter's name. One that it has no other use for is likelier. */
export function atHand(source: Source, at: Node, { name: text, type, isOptional }: Parameter): AtHand | undefined {
  const inSight = visibleAt(source, at).filter(({ node }) => !isFunction(node.parent ?? at) || node.field !== 'name');
  const visible = inSight.filter((name) => name.scope !== source.root && isSetBefore(name, at));
  const same = visible.find((name) => name.text === text);
  if (same) return { text, doubt: isUnused(same) ? -0.4 : 0 };
  const self = selfAt(source, at);
  const member = [text, `_${text}`, `#${text}`].find((one) =>
    named(source, one).some(
      (name) =>
        name.binds &&
        (name.role === 'member' || /^(private|public|protected|readonly) /.test(name.node.parent?.text ?? '')) &&
        !isFunction(name.node.parent ?? at) &&
        classOf(name.node) === classOf(at),
    ),
  );
  if (member && (self || source.family === 'java'))
    return { text: self ? `${self}.${member}` : member, doubt: sureDoubt };
  if (isOptional) return undefined;
  const [ofType, second] = visible.filter(({ node }) => child(node.parent, 'type')?.text.replace(/^:\s*/, '') === type);
  if (ofType && !second && tellingType.test(type ?? '')) return { text: ofType.text, doubt: sureDoubt };
  if (inSight.some((name) => name.text === text && name.scope === source.root && isSetBefore(name, at)))
    return { text, doubt: sureDoubt };
  const gapOf = (name: Name): number =>
    Math.min(gapBetween(name.text, text), isUnused(name) && name.text !== self ? 1.5 : Infinity);
  const [near] = visible.filter((name) => gapOf(name) < Infinity).sort((a, b) => gapOf(a) - gapOf(b));
  return near && { text: near.text, doubt: gapOf(near) / 2 };
}

/** Not the variable that the call itself gives its value. */
function isSetBefore({ node }: Name, at: Node): boolean {
  const setter = node.parent?.type === 'expression_list' ? node.parent.parent : node.parent;
  const isSetByIt = /declarat|assignment/.test(setter?.type ?? '') && at.end <= (setter?.end ?? 0);
  return node.end < at.start && !isSetByIt;
}
