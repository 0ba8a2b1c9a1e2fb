import { insertion } from '../../../../patch/splices.js';
import type { Mend } from '../mend.js';
import { mendOf, type Scene } from './scene.js';
import { lookUp, named, visibleAt, type Name } from './source.js';
import { child } from './tree.js';

const constant = /Assignment to constant|because it is a constant|" is read-only/;
const redeclared = /no new variables on left side/;

/** An assignment that does not go with the way its variable is declared. */
export async function mendDeclarations(scene: Scene): Promise<Mend[]> {
  const { complaints, sources, said, project } = scene;
  const unbound = complaints.flatMap(({ kind, site }) => (kind === 'unbound' && site) || []);
  const framed = (): Name[] =>
    sources
      .flatMap(({ names }) => names)
      .filter(({ source, node }) => scene.frames.some(({ path, row }) => path === source.path && row === node.row));
  return [
    ...unbound.flatMap(project.family === 'python' ? shared : declared),
    ...(constant.test(said) ? framed().filter(isWrite).flatMap(unfrozen) : []),
    ...(redeclared.test(said) ? framed().flatMap(assigned) : []),
  ];
}

function unfrozen({ source, text, node }: Name): Mend[] {
  const statement = lookUp(source, text, node)?.node.parent?.parent;
  if (!statement?.text.startsWith('const ')) return [];
  const splices = [{ start: statement.start, end: statement.start + 'const'.length, text: 'let' }];
  return [mendOf(source, statement, splices, `\`${text}\` is a constant but is assigned`, 1.3)];
}

function assigned({ source, text, node }: Name): Mend[] {
  const statement = node.parent?.parent;
  const [left, right] = [child(statement, 'left'), child(statement, 'right')];
  if (statement?.type !== 'short_var_declaration' || !left || !right) return [];
  return [
    mendOf(source, node, [{ start: left.end, end: right.start, text: ' = ' }], `\`${text}\` is declared twice`, 1.3),
  ];
}

function declared({ source, node, text, scope }: Name): Mend[] {
  const left = node.parent?.type === 'expression_list' ? node.parent : node;
  const right = child(left.parent, 'right');
  if (left.field !== 'left' || !right || source.text.slice(left.end, right.start).trim() !== '=') return [];
  const writes = named(source, text).filter((one) => one.scope === scope && isWrite(one));
  const keywords = source.family === 'rust' ? ['let ', 'let mut '] : ['const ', 'let '];
  const splice =
    source.family === 'go'
      ? { start: left.end, end: right.start, text: ' := ' }
      : insertion(left.start, keywords[Number(writes.length > 1)] ?? '');
  return [mendOf(source, node, [splice], `\`${text}\` is assigned but not declared`, 1.5)];
}

/** In Python, a function that assigns an outer variable has to say so. */
function shared({ source, text, scope }: Name): Mend[] {
  const outer = visibleAt(source, scope, named(source, text)).find((name) => name.scope !== scope);
  const statements = child(scope, 'body')?.children ?? [];
  const first = statements.find(
    ({ type, children }) => type !== 'expression_statement' || children[0]?.type !== 'string',
  );
  if (!outer || !first || !named(source, text).some((one) => one.scope === scope && (one.binds || isWrite(one))))
    return [];
  const keyword = outer.scope === source.root ? 'global' : 'nonlocal';
  const line = `${keyword} ${text}`;
  const indent = source.text.slice(source.text.lastIndexOf('\n', first.start) + 1, first.start);
  const fellow = statements.findLast(({ type }) => type === `${keyword}_statement`);
  const splice = fellow
    ? insertion(source.text.indexOf('\n', fellow.end), `\n${indent}${line}`)
    : insertion(first.start, `${line}\n${indent}`);
  return [mendOf(source, fellow ?? first, [splice], `\`${text}\` is assigned without \`${keyword}\``, 1)];
}

function isWrite({ node }: Name): boolean {
  return /^(left|argument)$/.test(node.field) && /assignment|update/.test(node.parent?.type ?? '');
}
