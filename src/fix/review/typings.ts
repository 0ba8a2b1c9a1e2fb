import { posix } from 'node:path';
import type { Definition } from '../../patch/outline.js';
import { objectIn, upwards } from '../../runners/folder.js';
import { isPackageIndex } from '../../runners/test-files/modules.js';
import { listSome } from '../../workspace/wording.js';
import type { Codebase } from '../codebase.js';
import type { Note } from '../result.js';
import { identifiersOf } from '../words.js';
import type { PatchedFile } from './patched-file.js';

const script = /\.([cm]?)jsx?$/;
const exporting = /^(export\b|(module\.)?exports\b)/;

/** What the patch adds to the interface of JavaScript code, and the project's own `.d.ts` typings do not declare. */
export async function typingsNotes(files: readonly PatchedFile[], codebase: Codebase): Promise<Note[]> {
  const notes: Note[] = [];
  for (const file of files.filter(({ path }) => script.test(path))) {
    const old = new Set(file.before.definitions.map(({ symbol }) => symbol));
    const offered = file.after.definitions.filter((definition) => isOffered(definition, file));
    const added = offered.filter(({ symbol }) => !old.has(symbol));
    const typings = added.length > 0 ? await typingsOf(file.path, codebase) : undefined;
    if (!typings) continue;
    const text = files.find(({ path }) => path === typings.path)?.after.text ?? (await codebase.text(typings.path));
    const declared = identifiersOf((text ?? '').replace(/\/\*[^]*?\*\/|\/\/.*/g, ''));
    // A package's typings leave its inner modules out.
    const isPassedOn = ({ name }: Definition): boolean =>
      files.some((other) => other !== file && identifiersOf(other.after.text).has(name) && isPackageIndex(other.path));
    const isCovered = typings.isOwn || offered.some(({ name, symbol }) => old.has(symbol) && declared.has(name));
    const lacking = added.filter(
      (one) =>
        !declared.has(one.name) && !added.some((outer) => outer === one.parent) && (isCovered || isPassedOn(one)),
    );
    if (lacking.length === 0) continue;
    const names = listSome(lacking.map(({ symbol }) => symbol));
    const message = `It adds ${names} to ${file.path}, and ${typings.path} does not declare that. Add it there, or TypeScript users cannot call it.`;
    notes.push({ kind: 'stale-typings', message });
  }
  return notes;
}

/** Whether other modules can call it. */
function isOffered(definition: Definition, file: PatchedFile): boolean {
  const { kind, name, symbol, parent } = definition;
  const sourceOf = ({ start, end }: Definition): string => file.after.text.slice(start, end);
  if ((kind !== 'function' && kind !== 'class') || /^([_#[]|(constructor|default|module\.exports)$)/.test(name))
    return false;
  const isExported = (wanted: string): boolean =>
    file.after.definitions.some(
      (one) => one.kind === 'statement' && exporting.test(sourceOf(one)) && identifiersOf(sourceOf(one)).has(wanted),
    );
  if (parent?.kind === 'class') return parent.name === 'default' || isOffered(parent, file);
  if (parent) return parent.kind === 'statement' && (exporting.test(sourceOf(parent)) || isExported(parent.name));
  // `A.prototype.b = …` is offered with `A`.
  return exporting.test(sourceOf(definition)) || isExported(symbol.replace(/\..*/, ''));
}

/** The file's own typings, or else those of its package. Ignored ones are generated, and are not among the files. */
async function typingsOf(path: string, codebase: Codebase): Promise<{ path: string; isOwn: boolean } | undefined> {
  const firstOf = (paths: string[]): string | undefined => paths.find((one) => codebase.files.includes(one));
  const own = firstOf([path.replace(script, '.d.$1ts'), path.replace(script, '.d.ts')]);
  if (own) return { path: own, isOwn: true };
  const manifest = firstOf(upwards(posix.dirname(path)).map((folder) => posix.join(folder, 'package.json')));
  if (!manifest) return undefined;
  const text = (await codebase.text(manifest)) ?? '';
  const { types, typings } = objectIn<{ types?: unknown; typings?: unknown }>(text) ?? {};
  const ofExports = /"types"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  const named = [types, typings, ofExports, 'index.d.ts'].filter((one) => typeof one === 'string');
  const found = firstOf(named.map((one) => posix.join(posix.dirname(manifest), one)));
  return found === undefined ? undefined : { path: found, isOwn: false };
}
