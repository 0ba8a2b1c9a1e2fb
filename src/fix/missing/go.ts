import { posix } from 'node:path';
import { escapeRegExp } from '../../workspace/text.js';
import type { SourceFile } from '../codebase.js';
import { standardLibrary } from '../diagnose/errors/names/standard-library.js';
import { homeOfType, isNewTest, likeliestHome } from './homes.js';
import { kindOf, memberKindOf, type Inquiry, type Need, type NeedReader } from './inquiry.js';

const importSpec = /^(?:import |\t)(?:([\w.]+) )?"([^"\n]+)"/gm;

/** The compiler names all that a package misses, but nothing of a package that is not there. */
export const readGoNeeds: NeedReader = async (inquiry) => {
  const needs = inquiry.askers.flatMap((asker) => inNewPackages(inquiry, asker));
  for (const { kind, name, owner, frames } of inquiry.complaints) {
    const asker = inquiry.askers.find(({ path }) => path === frames[0]?.path);
    if (!asker || (kind !== 'unbound' && kind !== 'member')) continue;
    const imports = importsOf(inquiry, asker);
    const isOfPackage = kind === 'unbound' || inquiry.said.includes(`undefined: ${owner}.${name}`);
    if (isOfPackage) {
      const isExternal = /^package \w+_test\b/m.test(asker.text) && inquiry.project.isTest(asker.path);
      const folder = imports.get(owner ?? '.') ?? (owner || isExternal ? undefined : posix.dirname(asker.path));
      const isPackageName =
        standardLibrary('go').has(name) || new RegExp(`(?<![\\w.])(?=[a-z])${name}\\.[A-Z]`).test(asker.text);
      if (folder && (owner || !isPackageName)) needs.push(await inPackage(inquiry, folder, name, asker));
      continue;
    }
    const type = owner?.replace(/\[.*/, '').replace(/.*\./, '') ?? '';
    const home = await homeOfType(inquiry, type, asker);
    if (home) needs.push(inType(inquiry, home, type, name, asker));
  }
  return needs;
};

/** The folder of each of the project's own packages, by what the file calls it. */
function importsOf({ project }: Inquiry, { text }: SourceFile): Map<string, string> {
  const folders = new Map<string, string>();
  for (const [, alias, path = ''] of text.matchAll(importSpec)) {
    const [module, root = ''] = [...project.goModules].findLast(([one]) => `${path}/`.startsWith(`${one}/`)) ?? [];
    if (!module) continue;
    const folder = posix.join(root, `.${path.slice(module.length)}`);
    const [source = ''] = sourcesIn(project, folder);
    const name = /^package (\w+)/m.exec(project.texts.get(source) ?? '')?.[1] ?? posix.basename(path);
    folders.set(alias ?? name, folder);
  }
  return folders;
}

function inNewPackages(inquiry: Inquiry, asker: SourceFile): Need[] {
  return [...importsOf(inquiry, asker)].flatMap(([alias, folder]): Need[] => {
    if (sourcesIn(inquiry.project, folder).length > 0) return [];
    const path =
      posix.dirname(asker.path) === folder ? besideTest(asker) : posix.join(folder, `${posix.basename(folder)}.go`);
    const names = new Set(asker.text.match(new RegExp(`(?<=(?<![\\w.])${escapeRegExp(alias)}\\.)[A-Z]\\w*`, 'g')));
    return [...names].map((name) => ({ kind: kindOf(asker, name), name, path, mayMove: true, asker }));
  });
}

/** `a_test.go` tests `a.go`, so a new test file asks for a new source file. */
async function inPackage(inquiry: Inquiry, folder: string, name: string, asker: SourceFile): Promise<Need> {
  const { project, pointed } = inquiry;
  const sources = sourcesIn(project, folder);
  const own = posix.join(folder, posix.basename(besideTest(asker)));
  const isPointedAt = sources.some((path) => pointed.includes(path));
  const isBeside = own === besideTest(asker) && (sources.includes(own) || isNewTest(project, asker));
  const path = (isBeside && !isPointedAt ? own : await likeliestHome(inquiry, sources, name, asker)) ?? own;
  return { kind: kindOf(asker, name), name, path, mayMove: true, asker };
}

/** A method goes with its type, unless the package spreads that type's methods over files that each have their test. */
function inType({ project }: Inquiry, home: SourceFile, owner: string, name: string, asker: SourceFile): Need {
  const kind = memberKindOf(asker, name);
  const method = new RegExp(`^func \\(\\w* ?\\*?${owner}\\b`, 'm');
  const holders = sourcesIn(project, posix.dirname(home.path)).filter((path) =>
    method.test(project.texts.get(path) ?? ''),
  );
  const own = besideTest(asker);
  const isNew = holders.length > 1 && isNewTest(project, asker) && posix.dirname(own) === posix.dirname(home.path);
  const path = kind === 'method' && (holders.includes(own) || isNew) ? own : home.path;
  return { kind, name, owner, path, ownerPath: home.path, mayMove: kind === 'method', asker };
}

function besideTest({ path }: SourceFile): string {
  return path.replace(/_test\.go$/, '.go');
}

function sourcesIn(project: Inquiry['project'], folder: string): string[] {
  return [...project.texts.keys()].filter((path) => posix.dirname(path) === folder && !path.endsWith('_test.go'));
}
