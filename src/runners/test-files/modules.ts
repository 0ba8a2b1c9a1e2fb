import path from 'node:path';
import { languageOf } from '../../patch/languages.js';

const pythonImport = /^[ \t]*(?:from (\.*)([\w.]*) )?import +(\([^)]*\)|.+)/gm;
const javaImport = /^import (?:static )?([\w.]+)/gm;
const goImport = /^[ \t]*(?:import )?(?:[\w.]+ )?"([^"\n]+)"$/gm;
const quotedImport = /\b(?:from|import|require\w*|include|source)\s*(?:\(\s*)?['"]([^'"\n]+)['"]/g;

/** What a file's text imports, each as a path with slashes. One that starts with a dot is relative to the file. */
export function specifiersIn(file: string, text: string): string[] {
  const family = languageOf(file)?.family;
  if (family === 'java') return [...text.matchAll(javaImport)].map(([, name = '']) => slashed(name));
  if (family === 'python')
    return pythonImports(text).flatMap(({ base, members }) => [...members, base].filter(Boolean));
  return [...text.matchAll(family === 'go' ? goImport : quotedImport)].map(([, specifier = '']) => specifier);
}

/** For `from a import b`, the base is `a` and the member is `a/b`, which may be a module or only a name. */
export function pythonImports(text: string): { base: string; members: string[] }[] {
  return [...text.matchAll(pythonImport)].map(([, dots = '', from = '', names = '']) => {
    const base = (dots ? `./${'../'.repeat(dots.length - 1)}` : '') + slashed(from);
    return { base, members: (names.match(/[\w.]+/g) ?? []).map((name) => `${base}${from ? '/' : ''}${slashed(name)}`) };
  });
}

function slashed(name: string): string {
  return name.replaceAll('.', '/');
}

export function withoutImportExtension(specifier: string): string {
  return specifier.replace(/\.([cm]?[jt]sx?|h|hpp|rb|sh|php)$/, '');
}

/** A file that an import reaches by the name of its folder. */
export function isPackageIndex(file: string): boolean {
  return /(^|\/)(index|__init__)\.\w+$/.test(file);
}

/** The files of a project by the names that an import can give them: with no extension, and with or without `src`. */
export class Modules {
  private readonly byName = new Map<string, Set<string>>();

  constructor(files: readonly string[]) {
    for (const file of files) {
      const bare = file.replace(/\.\w+$/, '');
      const names = isPackageIndex(file) || file.endsWith('.go') ? [bare, path.posix.dirname(bare)] : [bare];
      const spellings = names.flatMap((full) => [full, full.replace(/(^|\/)(src|lib)(?=\/|$)/, '')]);
      for (const key of spellings.flatMap((name) => [`/${name}`, ...tailsOf(name)]))
        this.byName.set(key, (this.byName.get(key) ?? new Set<string>()).add(file));
    }
  }

  /** By a whole name, from the root. */
  at(name: string): string[] | undefined {
    return this.endingIn(`/${name}`);
  }

  /** By the end of a name. */
  endingIn(tail: string): string[] | undefined {
    const files = this.byName.get(tail);
    return files && [...files];
  }

  /** By a name that is relative to a file. */
  beside(file: string, name: string): string[] {
    const full = path.posix.join(path.posix.dirname(file), name).replace(/\/$/, '');
    // An import of built code names the output folder, which holds no source.
    return this.at(full) ?? this.at(full.replace(/(^|\/)(dist|build|out|lib)(?=\/|$)/, '$1src')) ?? [];
  }
}

/** For `a/b`: `a/b` and `b`. */
export function tailsOf(name: string): string[] {
  return name.split('/').map((_, start, parts) => parts.slice(start).join('/'));
}
