import path from 'node:path';
import { parse } from 'jsonc-parser';
import { languageOf } from '../../patch/languages.js';
import { upwards } from '../folder.js';
import { Modules, specifiersIn, withoutImportExtension } from './modules.js';

/** Comments, imports of types alone, and the new name of an import. None of them loads anything. */
const inert = /^\s*(\/\/|\/?\*|import type |export type ).*|(^|\s)(#|\/\/)(\s.*|$)|(?<=\w) as \w+/gm;
/** Code that does something else under test, or when it is started by itself. */
const testMode = /__main__|require\.main|TESTING|TYPE_CHECKING|NODE_ENV|import\.meta\.(vitest|env)|pytest|def _?test/;
const rustModule = /^((?:#\[[^\]]*\]\s*)*)(?:pub\S* )?mod (\w+);/gm;
const goDeclaration = /(?<=^(?:func (?:\([^)]*\) )?|type |var |const ))\w+/gm;

/** Which of a project's files a file loads for certain. An import that may mean another's package does not count. */
export class Links {
  private readonly modules: Modules;

  constructor(
    files: readonly string[],
    readonly textOf: (file: string) => Promise<string>,
  ) {
    this.modules = new Modules(files.filter(languageOf));
  }

  async from(file: string, isWanted: (target: string) => boolean = () => true): Promise<string[]> {
    const text = await this.textOf(file);
    const family = languageOf(file)?.family ?? 'javascript';
    const found =
      family === 'go'
        ? await this.usedByGo(file, text, isWanted)
        : specifiersOf(file, text).flatMap((specifier) => this.resolve(withoutImportExtension(specifier), file));
    return [...new Set(found)].filter((one) => one !== file && isWanted(one) && languageOf(one)?.family === family);
  }

  private resolve(specifier: string, from: string): string[] {
    if (specifier.startsWith('.')) return this.modules.beside(from, specifier);
    const name = specifier.replace(/^([@~]\/|#\/?)/, '');
    const roots = upwards(path.posix.dirname(from)).map((folder) => (folder === '.' ? '' : `${folder}/`));
    // Python searches the folder above a package, and never the package itself.
    const searched = roots.filter((root) => !this.modules.at(`${root}__init__`));
    return searched.map((root) => this.modules.at(root + name)).find(Boolean) ?? [];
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
    const words = new Set(members.length > 0 ? text.replace(inert, '').match(/\w+/g) : []);
    const used: string[] = [];
    for (const member of members) {
      if ((await this.textOf(member)).match(goDeclaration)?.some((name) => words.has(name))) used.push(member);
    }
    return used;
  }
}

function specifiersOf(file: string, text: string): string[] {
  if (file.endsWith('package.json')) return entriesOf(text).map((entry) => `./${entry}`);
  const code = text.replace(inert, '');
  if (file.endsWith('.rs')) {
    const built = [...code.matchAll(rustModule)].filter(([, attributes = '']) => !/\btest\b/.test(attributes));
    const folders = ['.', `./${path.posix.basename(file, '.rs')}`];
    return built.flatMap(([, , name]) => folders.flatMap((folder) => [`${folder}/${name}`, `${folder}/${name}/mod`]));
  }
  const lines = code.split('\n');
  const sure = testMode.test(code) ? lines.filter((line) => !/^\s/.test(line) && !testMode.test(line)) : lines;
  return [...specifiersIn(file, sure.join('\n')), ...(file.endsWith('.py') ? ['./__init__'] : [])];
}

/** The files that a `package.json` offers. A private package may offer them to nothing but tests. */
function entriesOf(manifest: string): string[] {
  const { private: isPrivate, main, module, exports, bin } = Object(parse(manifest)) as Record<string, unknown>;
  const pathsIn = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(pathsIn);
  return pathsIn(isPrivate ? bin : [main, module, exports, bin]);
}
