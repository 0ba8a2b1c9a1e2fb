import { named, type Source } from '../diagnose/errors/names/source.js';
import { child, holds, isClass, isConstructor, scopeOf, titleOf, type Node } from '../diagnose/errors/names/tree.js';
import { parametersOf, patternOf, readItem, type Parameter } from './parameters.js';

/** What a parameter holds that is an options object, a struct or a record. */
export interface Bundle {
  fields: Parameter[];
  /** Where its type is declared, if that has a name. */
  type?: { title: string; source: Source };
}

/** The files that may declare a type, in the version that the function is read in. */
export type Homes = (title: string) => Promise<Source[]>;

/** A type that is made of more others is a hierarchy, and no bag of options. */
const deepestBase = 3;
const typeName =
  /^(?:Readonly<|Partial<|Optional\[|[&*])*(?:\w+(?:\.|::))*([A-Z_a-z]\w*)[>\]]*(?: \| (?:undefined|None))?$/;
const fieldTypes = /^(property_signature|field_declaration|assignment)$/;

export async function bundleOf(
  { node, type, name, isRest }: Parameter,
  source: Source,
  homes: Homes,
): Promise<Bundle | undefined> {
  if (isRest) return undefined;
  const written = child(node, 'type');
  const declared = written && (await typeOf(written, source, homes, deepestBase));
  const isLax = type?.startsWith('Partial<') || source.family === 'go';
  if (declared?.fields.length)
    return { ...declared, fields: declared.fields.map((one) => ({ ...one, isOptional: isLax || one.isOptional })) };
  if (source.family !== 'javascript') return undefined;
  const fields = name && type ? [] : name ? fieldsRead(source, name, node) : keysOf(patternOf(node));
  return fields.length > 0 ? { fields } : undefined;
}

async function typeOf(written: Node, source: Source, homes: Homes, depth: number): Promise<Bundle | undefined> {
  const node = written.type === 'type_annotation' ? written.children[0] : written;
  if (node?.type === 'object_type') return { fields: fieldsIn(node) };
  const title = typeName.exec(node?.text ?? '')?.[1];
  if (!title || depth === 0) return undefined;
  const declarationIn = (one: Source): Node | undefined =>
    named(one, title).find(({ node: { field, parent } }) => field === 'name' && parent && isClass(parent))?.node.parent;
  const [home, rival] = declarationIn(source) ? [source] : (await homes(title)).filter(declarationIn);
  const declaration = home && !rival ? declarationIn(home) : undefined;
  if (!home || !declaration) return undefined;
  const bases = declaration.children.find(({ type }) => type === 'extends_type_clause')?.children ?? [];
  const fields = ownFields(declaration, home);
  for (const base of bases) fields.push(...((await typeOf(base, home, homes, depth - 1))?.fields ?? []));
  return { fields, type: { title, source: home } };
}

/** In the order in which its constructor takes them. */
function ownFields(declaration: Node, { family, nodes }: Source): Parameter[] {
  if (declaration.type === 'record_declaration') return parametersOf(declaration);
  if (family === 'java' || (family === 'javascript' && declaration.type.includes('class'))) return [];
  const maker = nodes.find((one) => holds(declaration, one) && isConstructor(one) && scopeOf(one) === declaration);
  if (maker && titleOf(maker) === '__init__') return parametersOf(maker);
  const body = child(declaration, 'body') ?? child(declaration, 'value') ?? child(declaration, 'type')?.children[0];
  return body ? fieldsIn(body) : [];
}

function fieldsIn(body: Node): Parameter[] {
  const members = body.children.map((one) => (one.type === 'expression_statement' && one.children[0]) || one);
  return members
    .filter((one) => fieldTypes.test(one.type) && child(one, 'type'))
    .flatMap(readItem)
    .filter(({ name }) => name);
}

/** With no type to say so, any field may be left out. */
function keysOf(pattern: Node | undefined): Parameter[] {
  const entries = pattern?.type === 'object_pattern' ? pattern.children : [];
  return entries
    .filter(({ type }) => type !== 'rest_pattern')
    .map((node) => ({ name: (node.children[0] ?? node).text, isOptional: true, node }));
}

/** What a function takes out of a parameter that has no type. */
function fieldsRead(source: Source, name: string, parameter: Node): Parameter[] {
  const uses = named(source, name).filter(({ node }) => holds(scopeOf(parameter) ?? parameter, node));
  const fields = uses.flatMap(({ node: { field, parent } }): Parameter[] => {
    if (field === 'value') return keysOf(child(parent, 'name'));
    const node = field === 'object' && parent?.field !== 'function' ? child(parent, 'property') : undefined;
    return node ? [{ name: node.text, isOptional: true, node }] : [];
  });
  return [...new Map(fields.map((one) => [one.name, one])).values()];
}
