import path from 'node:path';
import { foldersOf, type ProjectFiles, readText, upwards } from '../folder.js';
import { javaScript, type NodePackage, readPackage } from './package.js';

/** What a JavaScript file leads to through its imports. Paths are root-relative. */
interface Imported {
  /** Files that git lists. */
  listed: Set<string>;
  /** Paths that an import names and git does not list, deepest import first. */
  unlisted: Set<string>;
  /** The names of other packages and of Node's own modules. `*` stands for an import that is computed. */
  outside: Set<string>;
}

/** Follows imports by their text alone, which is enough to tell whether tests lead to built files. */
export class ImportGraph {
  private readonly edges = new Map<string, string[]>();
  private readonly files: ReadonlySet<string>;
  /** By folder. */
  readonly packages: ReadonlyMap<string, NodePackage | undefined>;

  constructor(readonly project: ProjectFiles) {
    const folders = foldersOf('package.json', project.manifests);
    this.packages = new Map(folders.map((folder) => [folder, readPackage(project.root, folder)]));
    this.files = new Set(project.files);
  }

  importedBy(starts: readonly string[]): Imported {
    const imported: Imported = { listed: new Set(starts), unlisted: new Set(), outside: new Set() };
    for (const file of imported.listed) {
      for (const specifier of this.importsOf(file)) {
        const found = this.resolve(specifier, file);
        if (found === undefined) imported.outside.add(specifier.replace(/^node:/, ''));
        else if (this.files.has(found)) imported.listed.add(found);
        else imported.unlisted = new Set([found, ...imported.unlisted]);
      }
    }
    return imported;
  }

  packageOf(file: string): string {
    return upwards(file).find((folder) => this.packages.has(folder)) ?? '.';
  }

  private importsOf(file: string): string[] {
    const known = this.edges.get(file);
    if (known) return known;
    const text = javaScript.test(file) ? readText(this.project.root, file) : '';
    const found = [...text.matchAll(importOrCall)].map((match) => match[1] ?? match[2] ?? '*');
    // A test may start a built program instead of importing it.
    for (const [, output] of /child_process|execa/.test(text) ? text.matchAll(builtPath) : []) {
      found.push(`./${path.posix.relative(path.posix.dirname(file), `${this.packageOf(file)}/${output}/index.js`)}`);
    }
    this.edges.set(file, found);
    return found;
  }

  private targetOf(specifier: string, from: string): string | undefined {
    if (/^\.\.?(\/|$)/.test(specifier)) return path.posix.join(path.posix.dirname(from), specifier, '.');
    for (const [folder, found] of this.packages) {
      if (!found?.name || !`${specifier}/`.startsWith(`${found.name}/`)) continue;
      const subpath = `.${specifier.slice(found.name.length)}`;
      const exported = subpath !== '.' && firstPath((found.exports as Record<string, unknown> | undefined)?.[subpath]);
      return path.posix.join(folder, exported || subpath);
    }
    return undefined;
  }

  private resolve(specifier: string, from: string): string | undefined {
    const target = this.targetOf(specifier, from);
    if (target === undefined || target.startsWith('..')) return undefined;
    const found = this.packages.get(target);
    const entry = found && (firstPath(found.exports) ?? found.main ?? 'index.js');
    const file = entry ? path.posix.join(target, entry) : target;
    const stems = [file, file.replace(/\.[cm]?jsx?$/, ''), `${file}/index`];
    const names = stems.flatMap((stem) => extensions.map((extension) => stem + extension));
    return [file, ...names].find((name) => this.files.has(name)) ?? file;
  }
}

const importOrCall =
  /^[^\n/*]*?\b(?:from|import)\s*['"]([^'"\n]+)['"]|\b(?:require|import)\(\s*(?:['"]([^'"\n]+)['"]\s*\))?/gm;
const builtPath = /['"`/](dist|build|out)['"`/]/g;
const extensions = ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.cjs', '.mts', '.cts', '.json'];

function firstPath(exported: unknown): string | undefined {
  if (typeof exported === 'string') return /\.d\.[cm]?ts$|package\.json$/.test(exported) ? undefined : exported;
  return typeof exported === 'object' && exported ? Object.values(exported).map(firstPath).find(Boolean) : undefined;
}
