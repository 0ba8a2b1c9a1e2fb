import path from 'node:path';
import { addImport } from '../../../../patch/imports.js';
import { standardClassPackage } from '../../../../patch/java-classes.js';
import { packageIn } from '../../../../runners/java/classes.js';
import { escapeRegExp } from '../../../../workspace/text.js';
import type { Frame } from '../../../locate/trace.js';
import { differingTokens } from '../../../words.js';
import type { ErrorLeads, ErrorReader, Mend } from '../mend.js';
import { gapBetween, isVariant, typo } from '../names/nearness.js';

/** A name that javac cannot find, and every row in which it says so. */
interface Unknown {
  name: string;
  isMethod: boolean;
  sites: [Frame, ...Frame[]];
}

/** The project's Java, by path. */
type Sources = ReadonlyMap<string, string>;

/** One way to make a name known. */
interface Cure extends Pick<Mend, 'why' | 'cost'> {
  paths: string[];
  /** It moves the rows below, so it is made last. */
  addsLine?: boolean;
  edit(file: string, text: string): Promise<string> | string;
}

const unknownName =
  /^(.+?\.java):(\d+)(?::\d+)?: error: (?:cannot find symbol: (\w+) ([\w$]+)|package ([A-Z]\w*) does not exist)/gm;
/** Each costs a build and a test run. */
const mostMends = 4;
/** Each is read. */
const mostFiles = 3000;
/** A name from another file may be out of reach. */
const elsewhereCost = 0.3;

/** Mends the names that javac cannot find: one that is not imported, is misspelt, or was renamed in part. */
export const readJavac: ErrorReader = async (leads) => {
  const { codebase, protection } = leads;
  const unknowns = unknownsIn(leads);
  const [first] = unknowns;
  if (!first) return [];
  const sources = new Map<string, string>();
  const files = codebase.snapshot.files.filter((file) => file.endsWith('.java')).slice(0, mostFiles);
  for (const file of new Set([...unknowns.flatMap(pathsOf), ...files]))
    sources.set(file, (await codebase.text(file)) ?? '');

  const [cures = [], ...others] = unknowns.map((unknown) =>
    [...renames(unknown, leads), ...imports(unknown, sources), ...respellings(unknown, sources)]
      .filter(({ paths }) => paths.every((file) => !protection.reasonFor(file)))
      .sort((a, b) => a.cost - b.cost),
  );
  const mends = new Map<string, Mend>();
  for (const cure of cures.slice(0, mostMends)) {
    // Code builds only with all its names known.
    const texts = new Map<string, string>();
    const all = [cure, ...others.flatMap(([likeliest]) => likeliest ?? [])];
    const why = all.map((one) => one.why).join(', and ');
    for (const { paths, edit } of all.sort((a, b) => Number(a.addsLine ?? false) - Number(b.addsLine ?? false)))
      for (const file of paths) texts.set(file, await edit(file, texts.get(file) ?? sources.get(file) ?? ''));
    const key = JSON.stringify([...texts]);
    if (!mends.has(key)) mends.set(key, { texts, why, at: first.sites[0], cost: cure.cost });
  }
  return [...mends.values()];
};

function unknownsIn({ failures }: ErrorLeads): Unknown[] {
  const unknowns = new Map<string, Unknown>();
  for (const [, file = '', line, kind, symbol, owner] of failures.flatMap(({ text }) => [
    ...text.matchAll(unknownName),
  ])) {
    const [name, site] = [symbol ?? owner ?? '', { path: file, row: Number(line) - 1 }];
    const known = unknowns.get(name);
    if (known) known.sites.push(site);
    else unknowns.set(name, { name, isMethod: kind === 'method', sites: [site] });
  }
  return [...unknowns.values()];
}

/** Where the work put another name in this one's place, it was either renaming it, or mistyped it. */
function renames(unknown: Unknown, { work }: ErrorLeads): Cure[] {
  const { name } = unknown;
  return work.flatMap(({ path: file, old = '', file: now, hunks }) =>
    hunks.flatMap(({ start, end, newStart, newEnd }): Cure[] => {
      if (!now || !file.endsWith('.java')) return [];
      const before = old.split('\n').slice(start, end).join('\n');
      const { removed, added } = differingTokens(before, now.lines.slice(newStart, newEnd).join('\n'));
      const to = removed.length === added.length ? added[removed.indexOf(name)] : undefined;
      if (!to || !/^[\p{L}_$]/u.test(to)) return [];
      if (gapBetween(name, to) > typo || isVariant(name, to))
        return [respell(unknown, to, `\`${name}\` was renamed to \`${to}\`, but not everywhere`, 1)];
      const edit = (_file: string, text: string): string => text.replace(wordOf(to), () => name);
      return [{ paths: [file], edit, why: `\`${to}\` is a misspelling of \`${name}\``, cost: 1 }];
    }),
  );
}

/** As other files import the name, or from where the project or the standard library has such a class. */
function imports(unknown: Unknown, sources: Sources): Cure[] {
  const { name } = unknown;
  const importing = new RegExp(`^import (static )?[\\w.]+\\.${escapeRegExp(name)};`, 'm');
  const all = [...sources];
  const homes = all.flatMap(([file, text]) => (path.posix.parse(file).name === name ? packageIn(text) : []));
  const statements = new Set([
    ...all.flatMap(([, text]) => importing.exec(text)?.[0] ?? []),
    ...[...homes, standardClassPackage(name)].flatMap((home) => (home ? `import ${home}.${name};` : [])),
  ]);
  return [...statements].map((statement) => ({
    paths: pathsOf(unknown),
    addsLine: true,
    edit: (file, text) => addImport(file, text, statement),
    why: `\`${name}\` is used but not imported`,
    cost: statements.size === 1 ? 1 : 2,
  }));
}

/** To a name that is nearly the same, and is called if this one is. */
function respellings(unknown: Unknown, sources: Sources): Cure[] {
  const { name, isMethod } = unknown;
  const used = isMethod ? /[\p{L}_$][\p{L}\d_$]*(?=\()/gu : /[\p{L}_$][\p{L}\d_$]*(?![\p{L}\d_$(])/gu;
  const namesIn = (text = ''): string[] => text.replace(/\/\*[^]*?\*\/|\/\/.*/g, '').match(used) ?? [];
  const own = new Set(pathsOf(unknown).flatMap((file) => namesIn(sources.get(file))));
  return [...new Set([...sources.values()].flatMap((text) => [...new Set(namesIn(text))]))].flatMap((to) => {
    const gap = gapBetween(name, to);
    const cost = 1 + gap + (own.has(to) ? 0 : elsewhereCost);
    return gap <= typo ? respell(unknown, to, `\`${name}\` is a misspelling of \`${to}\``, cost) : [];
  });
}

function respell(unknown: Unknown, to: string, why: string, cost: number): Cure {
  const { name, sites } = unknown;
  const edit = (file: string, text: string): string => {
    const lines = text.split('\n');
    const isSite = (row: number): boolean => sites.some((site) => site.path === file && site.row === row);
    return lines.map((line, row) => (isSite(row) ? line.replace(wordOf(name), () => to) : line)).join('\n');
  };
  return { paths: pathsOf(unknown), edit, why, cost };
}

function pathsOf({ sites }: Unknown): string[] {
  return [...new Set(sites.map((site) => site.path))];
}

function wordOf(name: string): RegExp {
  return new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`, 'g');
}
