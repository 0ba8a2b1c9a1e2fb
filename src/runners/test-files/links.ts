import path from 'node:path';
import { parse } from 'jsonc-parser';
import { languageOf } from '../../patch/languages.js';
import { upwards } from '../folder.js';
import { Modules, pythonImports, specifiersIn, withoutImportExtension } from './modules.js';

/** Comments, imports of types alone, and the new name of an import. None of them loads anything. */
const inert = /^\s*(\/\/|\/?\*|import type |export type ).*|(^|\s)(#|\/\/)(\s.*|$)|(?<=\w) as \w+/gm;
/** Code that does something else under test, or when it is started by itself. */
const testMode = /__main__|require\.main|TESTING|TYPE_CHECKING|NODE_ENV|import\.meta\.(vitest|env)|pytest|def _?test/;
const importLine = /^.*\b(import |import\(|require\().*/gm;
const rustModule = /^((?:#\[[^\]]*\]\s*)*)(?:pub\S* )?mod (\w+);/gm;
const goDeclaration = /(?<=^(?:func (?:\([^)]*\) )?|type |var |const ))\w+/gm;

/** A file that is absent has no text. */
export type TextOf = (file: string) => Promise<string>;

/** Which of a project's files a file loads. */
export class Links {
  private readonly modules: Modules;

  constructor(
    files: readonly string[],
    readonly textOf: TextOf,
  ) {
    this.modules = new Modules(files.filter(languageOf));
  }

  /** A `sure` link is none that may hold only under test, or that may mean another's package. */
  async from(file: string, kind: 'sure' | 'possible', isWanted: (target: string) => boolean): Promise<string[]> {
    const text = (await this.textOf(file)).replace(inert, '');
    const family = file.endsWith('package.json') ? 'javascript' : languageOf(file)?.family;
    const filesOf = (specifier: string): string[] => {
      const name = withoutImportExtension(specifier);
      return this.resolve(name, file) ?? (kind === 'possible' ? this.modules.endingIn(name) : undefined) ?? [];
    };
    const found =
      family === 'go'
        ? await this.usedByGo(file, text, isWanted)
        : importedBy(file, kind === 'sure' ? unconditional(text) : text, filesOf);
    return [...new Set(found)].filter((one) => one !== file && isWanted(one) && languageOf(one)?.family === family);
  }

  private resolve(specifier: string, from: string): string[] | undefined {
    if (specifier.startsWith('.')) return this.modules.beside(from, specifier);
    const name = specifier.replace(/^([@~]\/|#\/?)/, '');
    const roots = upwards(path.posix.dirname(from)).map((folder) => (folder === '.' ? '' : `${folder}/`));
    // Python searches the folder above a package, and never the package itself.
    const searched = roots.filter((root) => !this.modules.at(`${root}__init__`));
    return searched.map((root) => this.modules.at(root + name)).find(Boolean);
  }

  /** Go builds whole packages, with any helpers of their tests, so a file counts only if a name of its is used. */
  private async usedByGo(file: string, text: string, isWanted: (target: string) => boolean): Promise<string[]> {
    const packages = [path.posix.dirname(file)];
    for (const folder of upwards(path.posix.dirname(file))) {
      const module = /^module\s+"?([^\s"]+)/m.exec(await this.textOf(path.posix.join(folder, 'go.mod')))?.[1];
      const own = module ? specifiersIn(file, text).filter((name) => `${name}/`.startsWith(`${module}/`)) : [];
      packages.push(...own.map((name) => path.posix.join(folder, name.slice(module?.length))));
    }
    const members = packages.flatMap((folder) => this.modules.at(folder) ?? []).filter(isWanted);
    const words = new Set(members.length > 0 ? text.match(/\w+/g) : []);
    const used: string[] = [];
    for (const member of members) {
      if ((await this.textOf(member)).match(goDeclaration)?.some((name) => words.has(name))) used.push(member);
    }
    return used;
  }
}

function importedBy(file: string, code: string, filesOf: (specifier: string) => string[]): string[] {
  if (file.endsWith('package.json')) return entriesOf(code).flatMap((entry) => filesOf(`./${entry}`));
  if (file.endsWith('.rs')) return rustModules(file, code).flatMap(filesOf);
  if (!file.endsWith('.py')) return specifiersIn(file, code).flatMap(filesOf);
  return pythonImports(code).flatMap(({ base, members }) => {
    const modules = members.map(filesOf);
    const takesNames = base !== '' && (members.length === 0 || modules.some(({ length }) => length === 0));
    return [...modules.flat(), ...(takesNames ? filesOf(base) : [])];
  });
}

/** The modules that a Rust file declares for every build. */
function rustModules(file: string, code: string): string[] {
  const built = [...code.matchAll(rustModule)].filter(([, attributes = '']) => !/\btest\b/.test(attributes));
  const folders = ['.', `./${path.posix.basename(file, '.rs')}`];
  return built.flatMap(([, , name]) => folders.flatMap((folder) => [`${folder}/${name}`, `${folder}/${name}/mod`]));
}

/** Where a file has a mode for tests, any import within a block may be for that alone. */
function unconditional(code: string): string {
  return testMode.test(code)
    ? code.replace(importLine, (line) => (/^\s/.test(line) || testMode.test(line) ? '' : line))
    : code;
}

/** The files that a `package.json` offers. A private package may offer them to nothing but tests. */
function entriesOf(manifest: string): string[] {
  const { private: isPrivate, main, module, exports, bin } = Object(parse(manifest)) as Record<string, unknown>;
  const pathsIn = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(pathsIn);
  return pathsIn(isPrivate ? bin : [main, module, exports, bin]);
}
