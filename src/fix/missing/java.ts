import { posix } from 'node:path';
import { standardClassPackage } from '../../patch/java-classes.js';
import { packageIn } from '../../runners/java/classes.js';
import { upwards } from '../../runners/folder.js';
import type { SourceFile } from '../codebase.js';
import { homeOfType } from './homes.js';
import type { Inquiry, Need, NeedReader } from './inquiry.js';

/** One of javac's errors, with the lines below it. Errors at one place share those. */
const compileError = /^\s*(\S+\.java):\d+(?::\d+)?: error: (.*)(?=(?:\n.*: error: .*)*((?:\n(?!.*: error: ).*)*))/gm;
const unknownSymbol = /^cannot find symbol: (\w+) (?:<.*?>)?([\w$]+)/;
const otherParameters =
  /^(?:no suitable (?:method|constructor) found for ([\w$]+)|(?:method|constructor) ([\w$]+) in (?:class|interface|enum|record) ([\w.$]+).* cannot be applied)/;

/** javac says of each name what it is, and in which class it looked. */
export const readJavaNeeds: NeedReader = async (inquiry) => {
  const needs: (Need | undefined)[] = [];
  for (const [, path, message = '', details = ''] of inquiry.said.matchAll(compileError)) {
    const asker = inquiry.askers.find((file) => file.path === path);
    if (asker) needs.push(await needOf(inquiry, asker, message, details));
  }
  return needs.filter((need) => need !== undefined);
};

async function needOf(
  inquiry: Inquiry,
  asker: SourceFile,
  message: string,
  details: string,
): Promise<Need | undefined> {
  const code = /^\s*\| (.*)/m.exec(details)?.[1] ?? '';
  const [, isStatic, imported] = /^import (static )?([\w.]+)\s*;/.exec(code) ?? [];
  const [, sort, name] = unknownSymbol.exec(message) ?? [];
  const absentPackage = /^package ([\w.]+) does not exist/.exec(message)?.[1];
  if (imported && (name || absentPackage)) {
    const parts = imported.split('.');
    const at = parts.findIndex((part) => /^[A-Z]/.test(part));
    const [type = '', inner] = parts.slice(at);
    const home = await homeOfType(inquiry, type, asker);
    if (!home) return newClass(inquiry, asker, type, parts.slice(0, at).join('.'));
    return inner ? member(inquiry, asker, parts.at(-2), parts.at(-1) ?? '', isStatic ? undefined : 'class') : undefined;
  }
  if (absentPackage && /^[A-Z]\w*$/.test(absentPackage)) return newClass(inquiry, asker, absentPackage);

  const [, called, applied, of] = otherParameters.exec(message) ?? [];
  const overloaded = called ?? applied;
  if (overloaded) {
    const rival = new RegExp(`(?:method|constructor) (?:[\\w$]+\\.)*?([\\w$]+)\\.(?:<.*?>)?${overloaded}\\(`).exec(
      details,
    );
    const need = await member(inquiry, asker, of ?? rival?.[1], overloaded, 'method');
    return need && { ...need, isOverload: true };
  }
  if (!name) return undefined;

  const location = /^\s*location: (?:variable \S+ of type|[\w@]+) ([\w.$]+)/m.exec(details)?.[1];
  const isQualified = new RegExp(`(\\.|::)\\s*${name.replaceAll('$', '\\$')}\\b`).test(code);
  const isType = sort === 'class' || (sort === 'variable' && /^[A-Z].*[a-z]/.test(name));
  if (!isQualified && isType) return newClass(inquiry, asker, name);
  const kind = sort === 'method' ? 'method' : isType ? 'class' : 'field';
  if (isQualified || !inquiry.project.isTest(asker.path)) return member(inquiry, asker, location, name, kind);
  for (const [, owner, what] of asker.text.matchAll(/^import static ([\w.]+)\.(\w+|\*);/gm)) {
    const need = what === '*' || what === name ? await member(inquiry, asker, owner, name, kind) : undefined;
    if (need) return need;
  }
  return undefined;
}

async function member(
  inquiry: Inquiry,
  asker: SourceFile,
  type: string | undefined,
  name: string,
  kind: Need['kind'] = asker.text.includes(`${name}(`) ? 'method' : 'field',
): Promise<Need | undefined> {
  const owner = type?.replace(/.*\./, '');
  const home = owner ? await homeOfType(inquiry, owner, asker) : undefined;
  return home && { kind, name, owner, path: home.path, asker };
}

/** Only in a package of the project's own. One that another file has is missing an import, and not its code. */
async function newClass(inquiry: Inquiry, asker: SourceFile, name: string, named?: string): Promise<Need | undefined> {
  const { project } = inquiry;
  const imported = named ?? new RegExp(`^import (?:static )?([a-z\\d_.]+)\\.${name}\\b`, 'm').exec(asker.text)?.[1];
  const isImportedElsewhere = project.holding(name, new RegExp(`^import [\\w.]+\\.${name};`, 'm')).length > 0;
  const isKnown = isImportedElsewhere || standardClassPackage(name) || (await homeOfType(inquiry, name, asker));
  // A class that a test only calls on, and is not named after, is a library's helper that lacks its import.
  const isHelper = !new RegExp(`\\b${name}\\b(?!\\.[a-z])`).test(asker.text) && !asker.path.includes(name);
  if (!imported && (isKnown || isHelper)) return undefined;

  const sources = [...project.texts].filter(([path]) => !project.isTest(path));
  const packages = new Map(sources.map(([path, text]) => [path, packageIn(text)]));
  const home = imported ?? packageIn(asker.text);
  if (home !== packageIn(asker.text) && !isOwnPackage(home, [...packages.values()])) return undefined;

  const rootOf = (path: string, name: string): string =>
    posix.join(
      path,
      '..',
      ...name
        .split('.')
        .filter(Boolean)
        .map(() => '..'),
    );
  const nearest = (paths: string[]): string | undefined =>
    upwards(posix.dirname(asker.path))
      .map((folder) => paths.find((path) => folder === '.' || path.startsWith(`${folder}/`)))
      .find(Boolean);
  const paths = [...packages.keys()];
  const ownRoot = rootOf(asker.path, packageIn(asker.text));
  const sibling = nearest(paths.filter((path) => packages.get(path) === home));
  const usualRoot = ownRoot.replace(/(?<=(^|\/)src\/)\w+(?=\/java$)/, 'main');
  const other = sibling ?? (/(^|\/)src\/main\/java$/.test(usualRoot) ? undefined : nearest(paths));
  const root = other ? rootOf(other, packages.get(other) ?? '') : usualRoot;
  const path = posix.join(root, ...home.split('.'), `${name}.java`);
  return { kind: 'class', name, path, via: home === packageIn(asker.text) ? undefined : path, asker };
}

/** It lies below a package of the project, or below what all of them share, if that is more than a domain's ending. */
function isOwnPackage(name: string, packages: string[]): boolean {
  const isBelow = (outer: string): boolean => outer !== '' && `${name}.`.startsWith(`${outer}.`);
  const [first = [], ...others] = packages.filter(Boolean).map((one) => one.split('.'));
  const shared = first.filter((_, index) =>
    others.every((parts) => parts.slice(0, index + 1).join() === first.slice(0, index + 1).join()),
  );
  return packages.some(isBelow) || (!/^(com|org|net|io)$/.test(shared.join('.')) && isBelow(shared.join('.')));
}
