import path from 'node:path';
import { isCode, languageOf } from '../../patch/languages.js';
import { Modules, specifiersIn, tailsOf, withoutImportExtension } from '../../runners/test-files/modules.js';
import { pause } from '../../workspace/pause.js';
import type { Codebase } from '../codebase.js';

/** Each is read, and may be parsed. In a large project everything leads to everything. */
const mostFiles = 150;
/** Of one import. A name such as `utils` must not fill the list by itself. */
const mostNamesakes = 40;

/** The code that `start` may import, directly or not, with the number of imports between. Nearest first. */
export async function importedFrom(codebase: Codebase, start: readonly string[]): Promise<Map<string, number>> {
  const code = codebase.files.filter(isCode);
  const modules = new Modules(code);
  const distances = new Map(start.map((file) => [file, 0]));
  for (const [file, distance] of distances) {
    await pause();
    const specifiers = specifiersIn(file, (await codebase.text(file)) ?? '').map(withoutImportExtension);
    for (const next of [...specifiers.flatMap((name) => likelyFiles(name, file, modules)), ...sameUnit(file, code)]) {
      if (!distances.has(next) && distances.size < mostFiles) distances.set(next, distance + 1);
    }
  }
  return distances;
}

function likelyFiles(name: string, from: string, modules: Modules): string[] {
  if (name.startsWith('.')) return modules.beside(from, name);
  // Aliases, scopes and module prefixes are not on disk, so the longest tail that is stands for the whole.
  const tails = from.endsWith('.py') ? [name] : tailsOf(name);
  const found = tails.map((tail) => modules.endingIn(tail)).find(Boolean) ?? [];
  return found.filter((file) => languageOf(file)?.family === languageOf(from)?.family).slice(0, mostNamesakes);
}

/** Files that see each other with no import of the file: a Go or Java package, a Rust crate. */
function sameUnit(file: string, code: string[]): string[] {
  const family = languageOf(file)?.family;
  if (family !== 'go' && family !== 'rust' && family !== 'java') return [];
  const unitOf = (other: string): string =>
    family === 'rust'
      ? other.replace(/(^|\/)(src|tests)\/.*/, '')
      : path.posix.dirname(other).replace(/\bsrc\/test\//, 'src/main/');
  const unit = unitOf(file);
  return code.filter(
    (other) => other.endsWith(path.posix.extname(file)) && !other.endsWith('_test.go') && unitOf(other) === unit,
  );
}
