import { packageIn } from '../../runners/java/classes.js';
import { importStatement, specifierOf } from '../diagnose/errors/names/import-statement.js';
import type { Project } from '../diagnose/errors/names/project.js';
import { named, type Source } from '../diagnose/errors/names/source.js';
import type { Slot } from './changes.js';
import type { Piece } from './edits.js';
import type { Value } from './passing.js';

/** How a file writes a value of a bundle's type. */
export interface Literal {
  open: string;
  close: string;
  /** What stands inside its brackets, where it is on one line. */
  padding: string;
  entry(name: string, value: Value): Piece[];
  /** The import that it needs and the file lacks. */
  statement?: string;
}

export function literalFor(
  { bundle, type: written = '' }: Slot,
  source: Source,
  project: Project,
): Literal | undefined {
  const keyed: Literal['entry'] = (name, { text, pieces }) => (text === name ? [name] : [`${name}: `, ...pieces]);
  if (source.family === 'javascript') {
    const padding = /^import \{\w/m.test(source.text) ? '' : ' ';
    return { open: '{', close: '}', padding, entry: keyed };
  }
  if (!bundle?.type) return undefined;
  const { title, source: home } = bundle.type;
  const reference = /^[&*]/.test(written) ? '&' : '';
  const isKnown = named(source, title).some(({ binds }) => binds) || project.unitOf(source.path).includes(home.path);
  const module = (): string => specifierOf(project, source, home.path);
  if (source.family === 'go') {
    const own = source.names.find((name) => name.binds && project.moduleFiles(name).includes(home.path));
    const prefix = isKnown ? '' : `${own?.text ?? /^package (\w+)/m.exec(home.text)?.[1]}.`;
    const statement = isKnown || own ? undefined : `import "${module()}"`;
    const entry: Literal['entry'] = (name, { pieces }) => [`${name}: `, ...pieces];
    return { open: `${reference}${prefix}${title}{`, close: '}', padding: '', entry, statement };
  }
  if (source.family === 'java') {
    const isBeside = isKnown || packageIn(source.text) === packageIn(home.text);
    const outer = home.path.replace(/^.*\/|\.java$/g, '');
    const statement = isBeside ? undefined : `import ${packageIn(home.text)}.${outer};`;
    const name = outer === title || source === home ? title : `${outer}.${title}`;
    return { open: `new ${name}(`, close: ')', padding: '', entry: (_, { pieces }) => pieces, statement };
  }
  const isImported = isKnown || project.wildcardFiles(source.path).includes(home.path);
  const statement = isImported
    ? undefined
    : importStatement(project, source, { module: module(), name: title, isItem: true });
  return source.family === 'rust'
    ? { open: `${reference}${title} {`, close: '}', padding: ' ', entry: keyed, statement }
    : { open: `${title}(`, close: ')', padding: '', entry: (name, { pieces }) => [`${name}=`, ...pieces], statement };
}
