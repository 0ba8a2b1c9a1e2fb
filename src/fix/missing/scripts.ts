import { isPackageIndex, specifiersIn, withoutImportExtension } from '../../runners/test-files/modules.js';
import type { SourceFile } from '../codebase.js';
import type { Complaint } from '../diagnose/errors/names/complaints.js';
import { lookUp, named, type Name, type Source } from '../diagnose/errors/names/source.js';
import { standardLibrary } from '../diagnose/errors/names/standard-library.js';
import { around, child, classOf, isCall } from '../diagnose/errors/names/tree.js';
import { identifiersOf } from '../words.js';
import { homeBehind } from './barrels.js';
import { homeOfType } from './homes.js';
import { kindOf, memberKindOf, type Inquiry, type Need, type NeedReader } from './inquiry.js';
import { moduleFile, pathOfNewModule } from './modules.js';

/** What a file takes from a module. Without a name it is the module itself, or its default export. */
interface Taking {
  name?: string;
  alias: string;
}

/** Of the classes that a test names, so many are looked up. */
const mostOwners = 12;

/** Python and JavaScript stop at the first name that they miss, so the rest are read from what the test imports. */
export const readScriptNeeds: NeedReader = async (inquiry) => {
  const needs: Need[] = [];
  for (const asker of inquiry.askers) {
    const source = await inquiry.project.source(asker.path);
    if (!source) continue;
    for (const specifier of modulesOf(source)) needs.push(...(await needsOf(inquiry, asker, source, specifier)));
    for (const complaint of inquiry.complaints) {
      if (needs.some(({ name, alias = name }) => alias === complaint.name)) continue;
      if (complaint.kind === 'member') needs.push(...(await memberNeeds(inquiry, asker, source, complaint)));
      if (complaint.kind === 'unbound') needs.push(...(await unboundNeeds(inquiry, asker, source, complaint)));
    }
  }
  return needs;
};

function modulesOf({ path, text, family, names }: Source): Set<string> {
  if (family !== 'python') return new Set(specifiersIn(path, text));
  const wildcards = text.match(/(?<=^from )\S+(?= import \*)/gm) ?? [];
  return new Set([...names.flatMap(({ from }) => from ?? []), ...wildcards]);
}

async function needsOf(inquiry: Inquiry, asker: SourceFile, source: Source, specifier: string): Promise<Need[]> {
  const { project, complaints } = inquiry;
  const takings = takenFrom(source, specifier);
  const module = await moduleFile(inquiry, asker.path, specifier);
  const isNamespace = source.family === 'python' && !module && takings.some(({ alias }) => membersOf(source, alias));
  if (!module && !(isNamespace && !isUnfound(inquiry, specifier))) {
    const isAnyUnfound = complaints.some(({ kind }) => kind === 'module' || kind === 'export');
    const path = isAnyUnfound ? await pathOfNewModule(inquiry, asker, specifier) : undefined;
    const isPlain = specifier.startsWith('.') || isUnfound(inquiry, specifier) || /^\w+\.\w/.test(specifier);
    return path && isPlain ? inNewFile(asker, path, takings) : [];
  }

  const needs: Need[] = [];
  const isComplainedOf = ({ name, alias }: Taking): boolean =>
    complaints.some((one) => /^(export|member)$/.test(one.kind) && [name, alias].includes(one.name));
  for (const taking of takings) {
    const { name, alias } = taking;
    if (!name || (await offers(inquiry, asker, specifier, module, name))) continue;
    const isAbsent = project.holding(name).every(project.isTest);
    const isNeeded = takings.some(isComplainedOf) || (source.family !== 'python' && isUsedByRedTest(inquiry, alias));
    if (!isComplainedOf(taking) && !(isAbsent && isNeeded)) continue;
    const members = source.family === 'python' && (!module || isPackageIndex(module)) && membersOf(source, alias);
    const path = members && (await pathOfNewModule(inquiry, asker, specifier.replace(/\w$/, '$&.') + name));
    if (path) needs.push(...inNewFile(asker, path, members));
    else if (module) {
      const home = await homeBehind(inquiry, module, name, asker);
      needs.push({ kind: kindOf(asker, alias), name, alias, asker, via: module, ...home });
    }
  }
  return needs;
}

function isUnfound({ complaints, said }: Inquiry, specifier: string): boolean {
  const parts = withoutImportExtension(specifier).split(/[./]/);
  return complaints.some(({ kind, name }) => kind === 'module' && (parts.includes(name) || said.includes(specifier)));
}

function inNewFile(asker: SourceFile, path: string, takings: Taking[]): Need[] {
  if (takings.length === 0 || path.endsWith('.json'))
    return [{ kind: 'file', name: '', alias: takings[0]?.alias, path, asker }];
  return takings.map(({ name, alias }) => {
    return { kind: kindOf(asker, alias), name: name ?? alias, alias, isDefault: !name, path, via: path, asker };
  });
}

function takenFrom(source: Source, specifier: string): Taking[] {
  const imports = source.names.filter(
    ({ from, binds, node }) => from === specifier && (binds || node.parent?.type === 'export_specifier'),
  );
  return imports.flatMap(({ item, text, node }): Taking[] => {
    if (item) return [{ name: item === 'default' ? undefined : item, alias: text }];
    // Python's `import a.b` binds `a`.
    const spelling = source.family === 'python' && specifier.startsWith(`${text}.`) ? specifier : text;
    const isWhole = source.family === 'python' || node.parent?.type === 'namespace_import';
    const members = membersUsed(source, spelling);
    if (isWhole) return members;
    const isItself = named(source, text).some((use) => use.node.parent && isCall(use.node.parent));
    return isItself || members.length === 0 ? [{ alias: text }] : members;
  });
}

/** What is used of a name that is used only as a module is: in lower case, and before a dot. */
function membersOf(source: Source, alias: string): Taking[] | undefined {
  const members = membersUsed(source, alias);
  const isCalled = named(source, alias).some(({ node }) => node.field === 'function');
  return members.length > 0 && !isCalled && /^[a-z_][a-z\d_]*$/.test(alias) ? members : undefined;
}

function membersUsed({ names }: Source, spelling: string): Taking[] {
  const members = names.filter(({ role, owner, binds }) => role === 'member' && !binds && owner?.text === spelling);
  return [...new Set(members.map(({ text }) => text))].map((name) => ({ name, alias: name }));
}

/** Whether the module has the name: as its own, from a module that it takes in whole, or as a module of its package. */
async function offers(
  { project }: Inquiry,
  asker: SourceFile,
  specifier: string,
  module: string | undefined,
  name: string,
): Promise<boolean> {
  const files = new Set(module ? [module] : []);
  for (const file of files) for (const next of project.wildcardFiles(file)) files.add(next);
  const holders = await project.sources(project.holding(name).filter((file) => files.has(file)));
  const isOffered = (one: Name): boolean =>
    (one.binds && one.scope === one.source.root) || one.node.parent?.type === 'export_specifier';
  if (holders.some((holder) => named(holder, name).some(isOffered))) return true;
  return project.family === 'python' && project.resolve(asker.path, specifier.replace(/\w$/, '$&.') + name).length > 0;
}

function isUsedByRedTest({ failures }: Inquiry, word: string): boolean {
  return failures.some(
    ({ test }) => test && identifiersOf(test.file.lines.slice(test.startRow, test.endRow + 1).join('\n')).has(word),
  );
}

async function memberNeeds(
  inquiry: Inquiry,
  asker: SourceFile,
  source: Source,
  { name, owner: saidOwner, frames }: Complaint,
): Promise<Need[]> {
  const sites = named(source, name).filter(({ role, owner }) => role === 'member' && owner);
  const rows = frames.filter(({ path }) => path === asker.path).map(({ row }) => row);
  const site = sites.find(({ node }) => rows.includes(node.row)) ?? sites[0];
  if (!site) return [];
  const [module] = inquiry.project.ownerFiles(site);
  const isOfModule = module && (source.family === 'python' || site.owner?.text.startsWith('require('));
  if (isOfModule) {
    const home = await homeBehind(inquiry, module, name, asker);
    return [{ kind: kindOf(asker, name), name, asker, via: module, ...home }];
  }
  const type = saidOwner?.replace(/<.*/, '');
  for (const owner of type ? [type] : await likelyOwners(inquiry, source, site)) {
    const home = await homeOfType(inquiry, owner, asker);
    if (!home) continue;
    // An attribute that is only set on some path is a slip there, and has been written.
    const isSet = new RegExp(`\\b(self|this|cls)\\.${name.replaceAll('$', '\\$')}\\s*(:[^=\\n]+)?=(?!=)`).test(
      home.text,
    );
    return isSet ? [] : [{ kind: memberKindOf(asker, name), name, owner, path: home.path, asker }];
  }
  return [];
}

/** JavaScript does not say whose method it misses. It is the class that made the value, or one that has its other methods. */
async function likelyOwners({ project, codebase }: Inquiry, source: Source, site: Name): Promise<string[]> {
  const receiver = site.owner?.text ?? '';
  if (receiver === 'this') return [classOf(site.node)];
  const [head = ''] = identifiersOf(receiver.replace(/^\W*new /, ''));
  const values = named(source, head)
    .filter(({ node }) => node.field === 'name' || node.field === 'left')
    .sort((a, b) => Number(a.node.row > site.node.row) - Number(b.node.row > site.node.row) || b.node.row - a.node.row)
    .map(({ node }) => (child(node.parent, 'value') ?? child(node.parent, 'right'))?.text ?? '');
  const made = [receiver, ...values].flatMap((code) => /^\W*new (?:[\w$]+\.)*([\w$]+)/.exec(code)?.[1] ?? []);
  const isImported = lookUp(source, head, site.node)?.from !== undefined;
  const own = isImported && head === receiver ? [head] : [];

  const test = around(site.node, ({ type }) => /function/.test(type))?.text ?? receiver;
  const called = identifiersOf([test, ...values].join('\n'));
  const imported = new Set(source.names.flatMap(({ from }) => (from ? project.resolve(source.path, from) : [])));
  for (const path of [...imported].filter(isPackageIndex))
    for (const next of specifiersIn(path, project.texts.get(path) ?? '').flatMap((one) => project.resolve(path, one)))
      imported.add(next);
  const votes = new Map<string, number>();
  for (const path of [...imported].slice(0, mostOwners)) {
    for (const { name, parent } of (await codebase.file(path))?.definitions ?? []) {
      if (parent?.kind === 'class' && called.has(name)) votes.set(parent.name, (votes.get(parent.name) ?? 0) + 1);
    }
  }
  const voted = [...votes].sort((a, b) => b[1] - a[1]).map(([owner]) => owner);
  return [...made, ...own, ...voted];
}

/** A test may take a module in whole, and new code may call a helper that is yet to come. */
async function unboundNeeds(inquiry: Inquiry, asker: SourceFile, source: Source, { name }: Complaint): Promise<Need[]> {
  const { project } = inquiry;
  const isStandard = [...standardLibrary(source.family)].some(([module, members]) =>
    [module, ...members].includes(name),
  );
  const holders = await project.sources(project.holding(name));
  const isKnown = holders.some((holder) => lookUp(holder, name, holder.root));
  if (named(source, name).length === 0 || isStandard || isKnown) return [];
  const kind = kindOf(asker, name);
  if (!project.isTest(asker.path)) return [{ kind, name, path: asker.path, asker }];
  const via = project.wildcardFiles(asker.path).findLast((path) => !project.isTest(path));
  return via ? [{ kind, name, asker, via, ...(await homeBehind(inquiry, via, name, asker)) }] : [];
}
