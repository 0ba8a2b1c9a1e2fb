import { without } from '../../patch/bindings.js';
import { spliced, type Splice } from '../../patch/splices.js';
import { withImport } from '../diagnose/errors/names/import-place.js';
import { importStatement, specifierOf } from '../diagnose/errors/names/import-statement.js';
import { movesIn } from '../diagnose/errors/names/modules.js';
import type { Project } from '../diagnose/errors/names/project.js';
import { lookUp, named, type Name, type Source } from '../diagnose/errors/names/source.js';
import { holds, lastWord } from '../diagnose/errors/names/tree.js';
import { identifiersOf, similarity } from '../words.js';

/** A definition that the work took out of one module and put into another, perhaps under a new name. */
export interface MovedName {
  name: string;
  path: string;
  heir: Name;
}

/** Of their words, for a definition of another name to be the same one. */
const leastAlike = 0.7;
/** Code of fewer words, such as `= 3`, is alike by chance. */
const leastNames = 3;

export async function movedNamesIn(project: Project): Promise<MovedName[]> {
  if (project.family !== 'python' && project.family !== 'javascript') return [];
  const [gone, added]: [Name[], Name[]] = [[], []];
  for (const { path } of project.work.filter((changed) => !project.isTest(changed.path))) {
    const [old, now] = [await project.oldSource(path), await project.source(path)];
    gone.push(...definitionsOf(old).filter(({ text }) => !offers(now, text)));
    added.push(...definitionsOf(now).filter(({ text }) => !definitionsOf(old).some((one) => one.text === text)));
  }
  const wholeFiles = movesIn(project);
  return gone.flatMap((old) => {
    const { path } = old.source;
    const heir = heirOf(old, added);
    const home = heir?.source.path ?? path;
    const isReached =
      home === path ||
      wholeFiles.some(({ from, to }) => from === path && to === home) ||
      (heir?.text === old.text && project.wildcardFiles(path).includes(home));
    return heir && !isReached ? { name: old.text, path, heir } : [];
  });
}

/** The file's text, taking the name from where it now is. Nothing, if it does not use it, or the new name is taken. */
export async function following(project: Project, source: Source, moved: MovedName): Promise<string | undefined> {
  const { name, path, heir } = moved;
  const names = named(source, name);
  const imported = names.find(
    ({ item, from = '' }) => item === name && project.resolve(source.path, from).includes(path),
  );
  const members = names.filter((one) => project.ownerFiles(one).includes(path));
  const binding = imported && source.imports.find((one) => holds(one, imported.node));
  const taken = lookUp(source, heir.text, source.root);
  if ((!binding && members.length === 0) || (taken && taken !== imported)) return undefined;
  if (members.some(isAssigned)) return binding ? undefined : throughModule(project, source, members, heir);

  const isAliased = binding !== undefined && binding.name !== name;
  const uses = names.filter((one) =>
    isAliased ? one === imported : one.role === 'variable' && imported && lookUp(source, name, one.node) === imported,
  );
  const splices: Splice[] = [
    ...uses.map(({ node: { start, end } }) => ({ start, end, text: heir.text })),
    ...members.map((one) => replacing(one, heir.text)),
  ];
  const renamed = await project.parse(source.path, spliced(source.text, splices));
  const stale = binding && renamed?.imports[source.imports.indexOf(binding)];
  if (!renamed) return undefined;
  const statement = importStatement(project, source, {
    module: specifierOf(project, source, heir.source.path),
    name: stale ? renamed.text.slice(stale.start, stale.end) : heir.text,
    isItem: true,
  });
  const isAlone = renamed.imports.filter((one) => one.statement.start === stale?.statement.start).length === 1;
  if (stale && isAlone) return spliced(renamed.text, [{ ...stale.statement, text: statement }]);
  const base = stale ? await project.parse(source.path, without(renamed.text, stale)) : renamed;
  return base && withImport(project, base, statement);
}

/** For a name that the test sets. To set an imported name would leave the module's as it is. */
async function throughModule(
  project: Project,
  source: Source,
  members: Name[],
  heir: Name,
): Promise<string | undefined> {
  const module = specifierOf(project, source, heir.source.path);
  const name = lastWord(module.replace(/(?<=\/.*)\.\w+$/, ''));
  const known = lookUp(source, name, source.root);
  if (known && !project.moduleFiles(known).includes(heir.source.path)) return undefined;
  const splices = members.map((one) => replacing(one, `${name}.${heir.text}`));
  const renamed = await project.parse(source.path, spliced(source.text, splices));
  if (known || !renamed) return renamed?.text;
  return withImport(project, renamed, importStatement(project, source, { module, name, isWhole: true }));
}

/** A member with its owner. */
function replacing({ owner, node }: Name, text: string): Splice {
  return { start: (owner ?? node).start, end: node.end, text };
}

function isAssigned({ node: { parent: member } }: Name): boolean {
  return member?.field === 'left' && /assignment/.test(member.parent?.type ?? '');
}

/** The one of the same name, or of that name made public or private, or else the one with much the same code. */
function heirOf(old: Name, added: Name[]): Name | undefined {
  const bare = ({ text }: Name): string => text.replaceAll('_', '').toLowerCase();
  const codeOf = ({ node, role, text }: Name): string =>
    ((role === 'member' ? node.parent?.parent : node.parent)?.text ?? '').replaceAll(text, '');
  const isTelling = identifiersOf(codeOf(old)).size >= leastNames;
  const kinds = [
    added.filter(({ text }) => text === old.text),
    added.filter((one) => bare(one) === bare(old)),
    added.filter((one) => isTelling && similarity(codeOf(one), codeOf(old)) >= leastAlike),
  ];
  const heirs = kinds.find((some) => some.length > 0) ?? [];
  return new Set(heirs.map(({ source, text }) => `${source.path} ${text}`)).size === 1 ? heirs[0] : undefined;
}

function definitionsOf(source: Source | undefined): Name[] {
  return (source?.names ?? []).filter(
    ({ binds, from, role, scope, owner }) =>
      binds &&
      from === undefined &&
      scope === source?.root &&
      (role === 'variable' || /^(module\.)?exports$/.test(owner?.text ?? '')),
  );
}

/** Python passes on all that it imports. JavaScript passes on only what it exports again. */
function offers(source: Source | undefined, text: string): boolean {
  if (!source) return false;
  if (definitionsOf(source).some((one) => one.text === text)) return true;
  if (source.family === 'python') return lookUp(source, text, source.root) !== undefined;
  return named(source, text).some(
    ({ node: { parent } }) =>
      parent?.type === 'export_specifier' || /^module\.exports\b/.test(parent?.parent?.text ?? ''),
  );
}
