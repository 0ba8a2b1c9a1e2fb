import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { mendOf, replacing, type Scene } from './scene.js';
import { isOfSelf, isShorthand, lookUp, named, selfAt, type Name } from './source.js';
import { standardLibrary } from './standard-library.js';
import { child, classOf, isCall } from './tree.js';
import { idioms } from './vocabulary.js';

/** The name is right, and what stands around it is not: it lacks its owner, or is a method only elsewhere. */
export async function reshapeNames(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { kind, site } of scene.complaints) {
    if (site && kind === 'unbound') mends.push(...(await withOwner(scene, site)));
    if (site && kind === 'member') mends.push(...asIdiom(site), ...withoutSelf(site));
  }
  return mends;
}

async function withOwner({ project }: Scene, site: Name): Promise<Mend[]> {
  const { source, text, node, scope } = site;
  const owners = new Map<string, number>();
  for (const module of source.names.filter(({ binds, from }) => binds && from)) {
    const homes = await project.sources(
      project.moduleFiles(module).filter((file) => project.texts.get(file)?.includes(text)),
    );
    const standard = module.item ? [] : standardLibrary(source.family).get(module.from?.replace('node:', '') ?? '');
    const isUsedSo = named(source, text).some(({ owner }) => owner?.text === module.text);
    if (isUsedSo || standard?.includes(text) || homes.some((home) => lookUp(home, text, home.root)))
      owners.set(module.text, 1.05);
  }
  const self = selfAt(source, node);
  const unit = await project.sources(
    project.holding(text).filter((file) => project.unitOf(source.path).includes(file)),
  );
  const members = unit
    .flatMap((one) => named(one, text))
    .filter((name) => name.role === 'member' && (name.binds || isOfSelf(name)));
  const isOwn = members.some((name) => classOf(name.node) === classOf(node));
  if (self && (members.length > 0 || project.holding(`${self}.${text}`).length > 0)) owners.set(self, isOwn ? 1 : 2);

  const sites = named(source, text).filter((name) => name.role === 'variable' && name.scope === scope);
  return [...owners].map(([owner, cost]) => {
    const dot = source.family === 'rust' && owner !== self ? '::' : '.';
    const splices = sites.map((one) =>
      insertion(one.node.start, `${isShorthand(one) ? `${text}: ` : ''}${owner}${dot}`),
    );
    return mendOf(source, node, splices, `\`${text}\` lacks its \`${owner}${dot}\``, cost);
  });
}

function asIdiom({ source, node, text, owner }: Name): Mend[] {
  const access = node.parent;
  if (!owner || !access) return [];
  const call = access.field === 'function' && access.parent && isCall(access.parent) ? access.parent : undefined;
  const given = child(call, 'arguments')?.text.slice(1, -1) ?? '';
  const whole = call ?? access;
  const fitting = (idioms[source.family] ?? []).filter(
    ([names, code]) => names.test(text) && code.includes('$1') === (given !== ''),
  );
  return fitting.map(([, code], index) => {
    const parts: Record<string, string> = { $0: owner.text, $1: given, $name: text };
    const written = code.replace(/\$(0|1|name)/g, (part) => parts[part] ?? '');
    const needsBrackets =
      code.includes(' ') && /^(binary|comparison)_operator$|^attribute$/.test(whole.parent?.type ?? '');
    return mendOf(
      source,
      node,
      [replacing(whole, needsBrackets ? `(${written})` : written)],
      `\`.${text}\` is written where \`${code.replace('$name', text).replace(/\$\d/g, '…')}\` is meant`,
      1.2 + index / 10,
    );
  });
}

function withoutSelf(site: Name): Mend[] {
  const { source, node, text, owner } = site;
  if (!owner || !isOfSelf(site) || !lookUp(source, text, node)) return [];
  const splices = [{ start: owner.start, end: node.start, text: '' }];
  return [mendOf(source, node, splices, `\`${text}\` is no member of \`${owner.text}\``, 2)];
}
