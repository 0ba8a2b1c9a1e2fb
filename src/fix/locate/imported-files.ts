import path from 'node:path';
import { isCode, languageOf } from '../../patch/languages.js';
import { pause } from '../../workspace/pause.js';
import type { Codebase } from '../codebase.js';

const mostFiles = 150;

/** The code that `start` imports, directly or not, with the number of imports between. Nearest first. */
export async function importedFrom(codebase: Codebase, start: readonly string[]): Promise<Map<string, number>> {
  const code = codebase.snapshot.files.filter(isCode);
  const byModule = indexByModule(code);
  const distances = new Map(start.map((file) => [file, 0]));
  for (const [file, distance] of distances) {
    await pause();
    const text = (await codebase.text(file)) ?? '';
    const found = [
      ...specifiersIn(file, text).flatMap((specifier) => resolve(specifier, file, byModule)),
      ...sameUnit(file, code),
    ];
    for (const next of found) {
      if (!distances.has(next) && distances.size < mostFiles) distances.set(next, distance + 1);
    }
  }
  return distances;
}

/** Each as a path with slashes. One that starts with a dot is relative to the file. */
function specifiersIn(file: string, text: string): string[] {
  const family = languageOf(file)?.family;
  if (family === 'python') {
    return [...text.matchAll(/^[ \t]*(?:from (\.*)([\w.]*) )?import +(\([^)]*\)|.+)/gm)].flatMap(
      ([, dots = '', from = '', names = '']) => {
        const base = (dots ? `./${'../'.repeat(dots.length - 1)}` : '') + from.replaceAll('.', '/');
        const inner = (names.match(/[\w.]+/g) ?? []).map(
          (name) => `${base}${from ? '/' : ''}${name.replaceAll('.', '/')}`,
        );
        return [...inner, base].filter(Boolean);
      },
    );
  }
  if (family === 'java')
    return [...text.matchAll(/^import (?:static )?([\w.]+)/gm)].map(([, name = '']) => name.replaceAll('.', '/'));
  const quoted =
    family === 'go'
      ? /^[ \t]*(?:import )?(?:[\w.]+ )?"([^"\n]+)"$/gm
      : /\b(?:from|import|require\w*|include|source)\s*(?:\(\s*)?['"]([^'"\n]+)['"]/g;
  return [...text.matchAll(quoted)].map(([, specifier = '']) => specifier);
}

/** Every way to name each file: by its path without the extension, its folder where that is a module, and their tails. */
function indexByModule(files: string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  const add = (key: string, file: string): void => void (index.get(key)?.push(file) ?? index.set(key, [file]));
  for (const file of files) {
    const bare = file.replace(/\.\w+$/, '');
    const isFolderModule = /(^|\/)(index|__init__)$/.test(bare) || file.endsWith('.go');
    const names = isFolderModule ? [bare, path.posix.dirname(bare)] : [bare];
    for (const name of new Set(names.flatMap((full) => [full, full.replace(/(^|\/)(src|lib)(?=\/|$)/, '')]))) {
      add(`/${name}`, file);
      const parts = name.split('/');
      parts.forEach((_, from) => add(parts.slice(from).join('/'), file));
    }
  }
  return index;
}

function resolve(specifier: string, from: string, index: Map<string, string[]>): string[] {
  const bare = specifier.replace(/\.([cm]?[jt]sx?|h|hpp|rb|sh|php)$/, '');
  if (bare.startsWith('.')) {
    const full = path.posix.join(path.posix.dirname(from), bare).replace(/\/$/, '');
    // Tests of built code import the output folder, which holds no source.
    const unbuilt = full.replace(/(^|\/)(dist|build|out|lib)(?=\/|$)/, '$1src');
    return index.get(`/${full}`) ?? index.get(`/${unbuilt}`) ?? [];
  }
  // Aliases, scopes and module prefixes are not on disk, so the longest tail that is stands for the whole.
  const parts = bare.split('/');
  const tails = parts
    .map((_, start) => parts.slice(start).join('/'))
    .filter((_, start) => start === 0 || !from.endsWith('.py'));
  const found = tails.map((tail) => index.get(tail)).find(Boolean) ?? [];
  return found.filter((file) => languageOf(file)?.family === languageOf(from)?.family).slice(0, 40);
}

/** Files that see each other with no import of the file: a Go or Java package, a Rust crate. */
function sameUnit(file: string, code: string[]): string[] {
  const family = languageOf(file)?.family;
  const unitOf = (other: string): string =>
    family === 'rust'
      ? other.replace(/(^|\/)(src|tests)\/.*/, '')
      : path.posix.dirname(other).replace(/\bsrc\/test\//, 'src/main/');
  if (family !== 'go' && family !== 'rust' && family !== 'java') return [];
  const unit = unitOf(file);
  return code.filter(
    (other) => other.endsWith(path.posix.extname(file)) && !other.endsWith('_test.go') && unitOf(other) === unit,
  );
}
