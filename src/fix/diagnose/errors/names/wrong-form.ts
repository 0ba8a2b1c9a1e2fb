import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { mendOf, replacing, type Scene } from './scene.js';
import { named, selfAt, type Name } from './source.js';
import { standardLibrary } from './standard-library.js';
import { child, classOf, isCall } from './tree.js';
import { idioms } from './vocabulary.js';

/** The name is right, and what stands around it is not: it lacks its owner or its declaration, or is a method only elsewhere. */
export async function reshapeNames(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const { kind, site } of scene.complaints) {
    if (site && kind === 'unbound') mends.push(...(await withOwner(scene, site)), ...declared(site));
    if (site && kind === 'member') mends.push(...asIdiom(site), ...withoutSelf(site));
  }
  return mends;
}

async function withOwner({ project }: Scene, site: Name): Promise<Mend[]> {
  const { source, text, node, scope } = site;
  const owners = new Map<string, number>();
  const self = selfAt(source, node);
  const members = (
    await project.sources(project.unitOf(source.path).filter((file) => project.texts.get(file)?.includes(text)))
  )
    .flatMap((one) => named(one, text))
    .filter(({ role }) => role === 'member');
  for (const { owner } of members)
    if (owner && owner.text !== self && named(source, owner.text).some(({ from }) => from))
      owners.set(owner.text, 1.05);
  for (const module of source.names.filter(({ binds, from, item }) => binds && from && !item)) {
    const isDefined = (await project.sources(project.moduleFiles(module))).some((one) =>
      named(one, text).some((name) => name.binds && name.scope === one.root),
    );
    if (
      isDefined ||
      standardLibrary(source.family)
        .get(module.from?.replace('node:', '') ?? '')
        ?.includes(text)
    )
      owners.set(module.text, 1.05);
  }
  const isOwn = members.some(
    (name) => classOf(name.node) === classOf(node) && (name.binds || name.owner?.text === self),
  );
  if (self && (isOwn || members.length > 0 || project.holding(`${self}.${text}`).length > 0))
    owners.set(self, isOwn ? 1 : 2);
  const sites = named(source, text).filter((name) => name.role === 'variable' && name.scope === scope);
  return [...owners].map(([owner, cost]) => {
    const splices = sites.map((one) =>
      insertion(one.node.start, `${one.node.type.startsWith('shorthand') ? `${text}: ` : ''}${owner}.`),
    );
    return mendOf(source, node, splices, `\`${text}\` lacks its \`${owner}.\``, cost);
  });
}

function declared({ source, node, text, scope }: Name): Mend[] {
  const left = node.parent?.type === 'expression_list' ? node.parent : node;
  const [statement, right] = [left.parent, child(left.parent, 'right')];
  if (left.field !== 'left' || !statement || !right || source.text.slice(left.end, right.start).trim() !== '=')
    return [];
  const why = `\`${text}\` is assigned but not declared`;
  if (source.family === 'go')
    return [mendOf(source, node, [{ start: left.end, end: right.start, text: ' := ' }], why, 1.5)];
  const writes = named(source, text).filter(
    (one) =>
      one.scope === scope &&
      /^(left|argument)$/.test(one.node.field) &&
      /assignment|update/.test(one.node.parent?.type ?? ''),
  );
  const keyword =
    source.family === 'rust' ? (writes.length > 1 ? 'let mut' : 'let') : writes.length > 1 ? 'let' : 'const';
  return source.family === 'python'
    ? []
    : [mendOf(source, node, [insertion(statement.start, `${keyword} `)], why, 1.5)];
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
      `\`${whole.text}\` is written where \`${written}\` is meant`,
      1.2 + index / 10,
    );
  });
}

function withoutSelf({ source, node, text, owner }: Name): Mend[] {
  const isVariable = named(source, text).some(
    (name) => name.binds && name.role === 'variable' && name.scope.start <= node.start && node.end <= name.scope.end,
  );
  if (!owner || owner.text !== selfAt(source, node) || !isVariable) return [];
  return [
    mendOf(
      source,
      node,
      [{ start: owner.start, end: node.start, text: '' }],
      `\`${text}\` is no member of \`${owner.text}\``,
      2,
    ),
  ];
}
