import { gapBetween, typo } from './nearness.js';
import type { Project } from './project.js';
import { signaturesOf } from './signatures.js';
import { isOfSelf, lookUp, named, topNames, visibleAt, type Name } from './source.js';
import { standardLibrary } from './standard-library.js';
import { classOf, holds, lastWord } from './tree.js';
import { builtInKeywords, builtInMembers, builtIns } from './vocabulary.js';

/** A name that could stand at a site. */
export interface Option {
  text: string;
  definition?: Name;
  /** From 0, for one that is surely there. */
  doubt: number;
}

/** The names that code could use where `site` is. `owner` is the type that an error gives for what stands before its dot. */
export async function optionsFor(project: Project, site: Name, owner?: string): Promise<Option[]> {
  const { source, role, node } = site;
  const imported = role === 'variable' ? lookUp(source, site.text, node) : site;
  if (imported?.item === site.text)
    return moduleOptions(project, project.resolve(source.path, imported.from ?? ''), imported.from);
  if (role === 'variable') {
    const shared = await project.sources([
      ...project.unitOf(source.path).slice(1),
      ...project.wildcardFiles(source.path),
    ]);
    const isReady = (name: Name): boolean =>
      name.scope !== site.scope ||
      (name.node.row !== node.row ? name.node.start < node.start || name.scope === source.root : name !== site);
    const visible = [
      ...visibleAt(source, node).filter(isReady),
      ...shared.flatMap(topNames).filter(({ from }) => !from || source.family !== 'go'),
    ];
    return [
      ...visible.map((name) => defined(name, name.scope === site.scope ? 0 : 0.1)),
      ...words(builtIns[source.family], 0.2),
    ];
  }
  if (role === 'keyword') {
    const signatures = await signaturesOf(project, source, site.owner);
    const parameters = signatures.flatMap((one) =>
      one.parameters.flatMap(({ name, node }) => named(one.source, name).find((own) => holds(node, own.node)) ?? []),
    );
    return [
      ...parameters.map((name) => defined(name, 0)),
      ...words(builtInKeywords, 0.3),
      ...wordsIn(project, /[(,]\s*(\w+)=/g, site),
    ];
  }
  if (role === 'key') {
    const keys = source.names.filter(
      (name) => name.role === 'key' || (name.role === 'keyword' && name.owner?.text === 'dict'),
    );
    return [
      ...keys.map((name) => (name.binds ? defined(name, 0) : { text: name.text, doubt: 0.1 })),
      ...wordsIn(project, /['"](\w+)['"]/g, site),
    ];
  }
  const files = project.ownerFiles(site);
  const module = site.owner && lookUp(source, site.owner.text, node)?.from;
  return [
    ...(await moduleOptions(project, files, module)),
    ...(files.length > 0 && source.family !== 'javascript' ? [] : await memberOptions(project, site, owner)),
  ];
}

async function moduleOptions(project: Project, files: string[], module = ''): Promise<Option[]> {
  const reached = new Set(files);
  for (const file of reached) for (const other of project.wildcardFiles(file)) reached.add(other);
  const names = (await project.sources(reached)).flatMap(topNames);
  return [
    ...names.map((name) => defined(name, name.from ? 0.2 : 0)),
    ...words(standardLibrary(project.family).get(module.replace('node:', '')), 0),
  ];
}

async function memberOptions(project: Project, site: Name, owner: string | undefined): Promise<Option[]> {
  const { source, node } = site;
  const title = lastWord(owner ?? '') || (isOfSelf(site) ? classOf(node) : '');
  const declaring = title
    ? project.holding(
        title,
        new RegExp(`\\b(class|type|struct|enum|impl|interface) ${title.replaceAll('$', '\\$')}\\b`),
      )
    : [];
  const dotted = wordsIn(project, /\.([\w$]+)/g, site);
  const near = [
    source.path,
    ...declaring.flatMap((file) => project.unitOf(file)),
    ...project.work.map(({ path }) => path),
  ];
  const members = (await project.sources(near)).flatMap(({ names }) =>
    names.filter(({ role, binds, node: { type } }) => (role === 'member' && binds) || type.startsWith('shorthand_')),
  );
  const doubtOf = (name: Name): number => (title === '' ? 0.3 : classOf(name.node) === title ? 0 : 0.7);
  const isUsedHere = (text: string): boolean =>
    named(source, text).some((name) => name.owner?.text === site.owner?.text);
  return [
    ...members.map((name) => (name.role === 'member' ? defined(name, doubtOf(name)) : { text: name.text, doubt: 0.3 })),
    ...words(builtInMembers[source.family], declaring.length > 0 ? 0.8 : 0.2),
    ...dotted.map((option) => (isUsedHere(option.text) ? { ...option, doubt: 0.1 } : option)),
  ];
}

function defined(definition: Name, doubt: number): Option {
  return { text: definition.text, definition, doubt };
}

function words(texts: readonly string[] | undefined, doubt: number): Option[] {
  return (texts ?? []).map((text) => ({ text, doubt }));
}

/** What the project writes in such places, of things that it may not define. */
function wordsIn({ texts }: Project, pattern: RegExp, site: Name): Option[] {
  const found = new Set<string>();
  for (const text of texts.values()) for (const [, word = ''] of text.matchAll(pattern)) found.add(word);
  return words(
    [...found].filter((word) => gapBetween(word, site.text) <= typo),
    0.5,
  );
}
