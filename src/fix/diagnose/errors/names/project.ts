import path from 'node:path';
import { isCode } from '../../../../patch/languages.js';
import { codeOfVue, grammarOf, isVueFile } from '../../../../patch/vue.js';
import { Modules, tailsOf, withoutImportExtension } from '../../../../runners/test-files/modules.js';
import type { IsTest } from '../../../../runners/test-files/test-files.js';
import { isTestPath } from '../../../../runners/test-paths.js';
import { pause } from '../../../../workspace/pause.js';
import { escapeRegExp } from '../../../../workspace/text.js';
import type { Codebase } from '../../../codebase.js';
import { changedRows, type Work } from '../../work.js';
import { lookUp, readSource, type Family, type Name, type Source } from './source.js';

/** Each is read to see which names it holds. Those nearest to the work come first. */
const mostFiles = 3_000;
/** A larger file is generated. */
const mostChars = 500_000;
/** Of one question. Each costs a parse, and a name that more files hold is too common to tell anything. */
const mostParsed = 200;
const wildcard =
  /^[ \t]*from (\S+) import \*|(?:export \* from |(?:\.\.\.|exports = )require\()['"]([^'"]+)|\buse ([\w:]+)::\*/gm;

/** A mend on top of another asks about the same files, nearly all unchanged. */
const memories = new WeakMap<object, { texts: Map<string, string>; sources: Map<string, Promise<Source>> }>();

/** The code of one language, and what the work did to it. */
export class Project {
  private readonly modules: Modules;
  private readonly written = new Map<string, Set<number>>();
  private readonly wildcards = new Map<string, string[]>();

  private constructor(
    readonly family: Family,
    readonly work: Work,
    /** For searching only. */
    readonly texts: ReadonlyMap<string, string>,
    /** The folder of each Go module, by its name. */
    readonly goModules: ReadonlyMap<string, string>,
    /** The same for each package of JavaScript. */
    private readonly packages: ReadonlyMap<string, string>,
    readonly isTest: IsTest,
    private readonly codebase: Codebase,
  ) {
    this.modules = new Modules([...texts.keys(), ...work.map((changed) => changed.path)]);
  }

  static async open(family: Family, codebase: Codebase, work: Work, isTest: IsTest = isTestPath): Promise<Project> {
    const { snapshot, kept } = codebase;
    const isOwn = (file: string): boolean => isCode(file) && familyOf(file) === family;
    const own = work.filter((changed) => isOwn(changed.path));
    const tops = new Set(own.map((changed) => changed.path.split('/')[0]));
    const isNear = (file: string): number => Number(tops.has(file.split('/')[0]));
    const files = [...new Set([...own.map((changed) => changed.path), ...kept.keys(), ...snapshot.files])].filter(
      isOwn,
    );
    const texts = new Map<string, string>();
    const known = memoryOf(codebase).texts;
    for (const file of files.sort((a, b) => isNear(b) - isNear(a)).slice(0, mostFiles)) {
      await pause();
      const text = kept.has(file) ? kept.get(file) : (known.get(file) ?? (await snapshot.read(file))?.toString());
      if (typeof text !== 'string' || text.length > mostChars) continue;
      if (!kept.has(file)) known.set(file, text);
      texts.set(file, text);
    }
    const goModules = await foldersByName(codebase, 'go.mod', /^module\s+(\S+)/m);
    const packages = await foldersByName(codebase, 'package.json', /"name":\s*"([^"]+)"/);
    return new Project(family, own, texts, goModules, packages, isTest, codebase);
  }

  async source(file: string): Promise<Source | undefined> {
    return this.texts.has(file) ? this.parse(file, await this.codebase.text(file)) : undefined;
  }

  async sources(files: Iterable<string>): Promise<Source[]> {
    const sources: (Source | undefined)[] = [];
    for (const file of [...new Set(files)].slice(0, mostParsed)) sources.push(await this.source(file));
    return sources.filter((source) => source !== undefined);
  }

  /** As it was before the work. */
  oldSource(file: string): Promise<Source | undefined> {
    return this.parse(file, this.oldText(file));
  }

  oldText(file: string): string | undefined {
    return this.work.find((changed) => changed.path === file)?.old;
  }

  /** The files that hold a word, in a place that matches `pattern`. Tests come last. */
  holding(word: string, pattern = wordPattern(word)): string[] {
    const files = [...this.texts].flatMap(([file, text]) =>
      text.includes(word) && text.search(pattern) >= 0 ? file : [],
    );
    return files.sort((a, b) => Number(this.isTest(a)) - Number(this.isTest(b)));
  }

  /** How often the project has a word, or matches a global pattern. */
  usage(word: string | RegExp): number {
    const [part, pattern] = typeof word === 'string' ? [word, wordPattern(word)] : ['', word];
    const texts = [...this.texts.values()].filter((text) => text.includes(part));
    return texts.reduce((sum, text) => sum + (text.match(pattern)?.length ?? 0), 0);
  }

  wrote(file: string, row: number): boolean {
    const rows = this.written.get(file) ?? changedRows(this.work, file);
    this.written.set(file, rows);
    return rows.has(row);
  }

  /** The project's files that an import in `from` may mean, those that the work removed among them. */
  resolve(from: string, module: string): string[] {
    const { modules } = this;
    if (this.family === 'go') {
      const [name, folder = ''] = [...this.goModules].findLast(([one]) => `${module}/`.startsWith(`${one}/`)) ?? [];
      return name ? this.filesIn(path.posix.join(folder, module.slice(name.length))) : [];
    }
    if (this.family === 'rust') {
      const last = module.replace(/.*::/, '');
      if (/^(std|core|alloc)\b/.test(module)) return [];
      const parent = /^(self|super)$/.test(last)
        ? [from, ...modules.beside(from, '.'), ...modules.beside(from, 'mod')]
        : [];
      return (
        modules.endingIn(last) ?? [...parent, ...(modules.endingIn('lib') ?? []), ...(modules.endingIn('main') ?? [])]
      );
    }
    if (this.family === 'javascript') {
      const bare = withoutImportExtension(module).replace(/\.vue$/, '');
      if (bare.startsWith('.')) return modules.beside(from, bare);
      const aliased = /^(@\/|[~#]|src\/)/.test(bare) ? tailsOf(bare) : [];
      return aliased.map((tail) => modules.endingIn(tail)).find(Boolean) ?? [];
    }
    const [, dots = '', dotted = ''] = /^(\.*)(.*)/.exec(module) ?? [];
    const name = dotted.replaceAll('.', '/');
    if (dots) return modules.beside(from, `./${'../'.repeat(dots.length - 1)}${name}`);
    // `import json` does not mean the `json.py` of a package.
    const isInPackage = (file: string): boolean =>
      this.texts.has(`${file.slice(0, file.lastIndexOf(name))}__init__.py`);
    return modules.at(name) ?? modules.endingIn(name)?.filter((file) => !isInPackage(file)) ?? [];
  }

  /** Whether an import names, by its package, a part of the project that holds `file`. */
  namesPackageOf(module: string, file: string): boolean {
    const folder = [...this.packages].find(([name]) => `${module}/`.startsWith(`${name}/`))?.[1];
    return folder === '.' || file.startsWith(`${folder}/`);
  }

  /** The files of the module that an imported name stands for. None if it is not a module of the project. */
  moduleFiles({ source, from, item }: Name): string[] {
    if (from === undefined) return [];
    if (!item) return this.resolve(source.path, from);
    if (this.family === 'rust') return this.modules.endingIn(item) ?? [];
    return this.family === 'python' ? this.resolve(source.path, from.replace(/\w$/, '$&.') + item) : [];
  }

  /** The files of the module that stands before a member's dot, if it is one of the project's. */
  ownerFiles({ source, owner }: Name): string[] {
    if (!owner) return [];
    const required = /^require\(['"](.+)['"]\)$/.exec(owner.text)?.[1];
    if (required) return this.resolve(source.path, required);
    const head = lookUp(source, owner.text.replace(/\..*/s, ''), owner);
    // Python's `import a.b` binds `a`, and Rust's paths need no import.
    const isDottedImport = this.family === 'python' && head?.from?.split('.')[0] === head?.text && !head?.item;
    const isPath = !head?.from && /^[a-z_:]+::$/.test(source.text.slice(owner.start, owner.end + 2));
    if ((head && isDottedImport) || isPath) return this.resolve(source.path, owner.text);
    return head?.text === owner.text ? this.moduleFiles(head) : [];
  }

  /** The files whose every name this one takes in. */
  wildcardFiles(file: string): string[] {
    const text = this.texts.get(file) ?? '';
    const files =
      this.wildcards.get(file) ??
      [...text.matchAll(wildcard)].flatMap((match) => this.resolve(file, match[1] ?? match[2] ?? match[3] ?? ''));
    this.wildcards.set(file, files);
    return files;
  }

  /** The files whose top-level names this one sees with no import, itself first. */
  unitOf(file: string): string[] {
    return [...new Set([file, ...(this.family === 'go' ? this.filesIn(path.posix.dirname(file)) : [])])];
  }

  private filesIn(folder: string): string[] {
    return [...this.texts.keys()].filter((file) => path.posix.dirname(file) === folder);
  }

  async parse(file: string, text: string | undefined): Promise<Source | undefined> {
    const language = grammarOf(file);
    if (text === undefined || !language) return undefined;
    const { sources } = memoryOf(this.codebase);
    const key = `${file}\0${text}`;
    const source = sources.get(key) ?? readSource(file, text, language, isVueFile(file) ? codeOfVue(text) : text);
    sources.set(key, source);
    source.catch(() => sources.delete(key));
    return source;
  }
}

export function familyOf(file: string): Family | undefined {
  return grammarOf(file)?.family;
}

export function wordPattern(word: string): RegExp {
  return new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`, 'g');
}

async function foldersByName(codebase: Codebase, manifest: string, naming: RegExp): Promise<Map<string, string>> {
  const folders = new Map<string, string>();
  for (const file of codebase.snapshot.files.filter((one) => path.posix.basename(one) === manifest)) {
    const name = naming.exec((await codebase.text(file)) ?? '')?.[1];
    if (name) folders.set(name, path.posix.dirname(file));
  }
  return folders;
}

function memoryOf({ snapshot }: Codebase): NonNullable<ReturnType<typeof memories.get>> {
  const memory = memories.get(snapshot) ?? { texts: new Map(), sources: new Map() };
  memories.set(snapshot, memory);
  return memory;
}
