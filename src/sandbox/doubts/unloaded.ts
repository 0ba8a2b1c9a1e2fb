import path from 'node:path';
import { codeKey, codeLines } from '../../patch/code-lines.js';
import { type Language, languageOf } from '../../patch/languages.js';
import { spliced } from '../../patch/splices.js';
import { descendants, errorRows, withTree } from '../../patch/syntax.js';
import { isSource } from '../../runners/ecosystems.js';
import { upwards } from '../../runners/folder.js';
import { isAsidePath, isRunnerConfiguration } from '../../runners/test-paths.js';
import { isGreen } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { notLoadedAmong } from '../canary.js';
import { likelyCause, native } from './bypasses.js';
import { changeTo, type Doubt, sourceChanges, textOf, type Trial } from './trial.js';

type Loading = Pick<Trial, 'sandbox' | 'plan' | 'widerPlans' | 'limits' | 'changes' | 'isTest' | 'after' | 'selection'>;

const manifest =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const typeNodes = ['interface_declaration', 'type_alias_declaration', 'ambient_declaration', 'function_signature'];
/** More than other lists name, since the reader has to check each of these files by hand. */
const mostListed = 10;

/** The patch's source has to be loaded or built. A lone file that turned a test green has shown that it is. */
export async function checkLoading(trial: Trial): Promise<Doubt[]> {
  const { changes, before } = trial;
  const isShown = changes.length === 1 && before.ending === 'exited' && !isGreen(before);
  return isShown ? [] : findUnloaded(trial);
}

export async function findUnloaded(loading: Loading): Promise<Doubt[]> {
  const { sandbox, plan, limits, changes, after, selection } = loading;
  const sources: string[] = [];
  for (const change of sourceChanges(loading)) if (await changesProgram(change)) sources.push(change.path);
  let unloaded = sources;
  // The targets are quicker than the suite, and mostly enough.
  for (const only of selection ? [selection, undefined] : [undefined])
    unloaded = await notLoadedAmong(sandbox, unloaded, { ...limits, plan, changes, only, reference: after });
  for (const wider of loading.widerPlans ?? []) {
    const options = { ...limits, plan: wider, changes };
    if (unloaded.length > 0)
      unloaded = await notLoadedAmong(sandbox, unloaded, { ...options, reference: await sandbox.run(options) });
  }
  if (unloaded.length === 0) return [];

  const loaded = sources.filter((file) => !unloaded.includes(file));
  const product: string[] = [];
  for (const file of unloaded.filter((one) => !isAsidePath(one) && !isRunnerConfiguration(one)))
    if (!(await isOnlyUntested(loading, file, loaded))) product.push(file);
  const [first] = product;
  const cause = first ? ` ${await likelyCause(loading, first)}` : '';
  const message = `The tests never load or build ${listSome(first ? product : unloaded, mostListed)}, so they say nothing of the change there.${cause}`;
  return [{ kind: 'not-loaded', message, isDecisive: first !== undefined || loaded.length === 0 }];
}

/**
 * Where the tests load the patch's other code of the same package and language, they use no stale copy of this file.
 * They only have no test for it, as for another platform's. It still has to parse.
 */
async function isOnlyUntested({ sandbox, changes }: Loading, file: string, loaded: string[]): Promise<boolean> {
  const language = languageOf(file);
  const packages = new Set(sandbox.files.filter((one) => manifest.test(one)).map((one) => path.posix.dirname(one)));
  const packageOf = (one: string): string | undefined => upwards(one).find((folder) => packages.has(folder));
  const isSibling = (one: string): boolean =>
    languageOf(one)?.family === language?.family && packageOf(one) === packageOf(file);
  if (!language || !loaded.some(isSibling)) return false;
  const change = changeTo(changes, file);
  const errorsIn = (bytes: Buffer | null | undefined): Promise<number> =>
    withTree(language, textOf(bytes), (root) => errorRows(root).length);
  return (await errorsIn(change?.after)) <= (await errorsIn(change?.before));
}

/** False for prose, data, deleted files, and edits to comments or types alone. */
async function changesProgram({ path: file, before, after }: FileChange): Promise<boolean> {
  if (!after || !(isSource(file) || native.test(file))) return false;
  return (await programOf(file, textOf(after))) !== (await programOf(file, textOf(before)));
}

async function programOf(file: string, text: string): Promise<string> {
  const language = languageOf(file);
  const code = language ? await withoutTypes(language, file, text) : text.replace(/\/\*[^]*?\*\//g, '');
  const keys = (await codeLines(file, code, 0, Infinity)).map((line) => codeKey(line, language));
  return keys.filter(Boolean).join('\n');
}

async function withoutTypes(language: Language, file: string, text: string): Promise<string> {
  if (!/\.[cm]?tsx?$/.test(file)) return text;
  return withTree(language, text, (root) => {
    const blanks = descendants(root, [...typeNodes, 'import_statement', 'export_statement'])
      .filter((node) => typeNodes.includes(node.type) || /^(import|export) type\b/.test(node.text))
      .map(({ startIndex, endIndex: end, parent }) => {
        const start = parent?.type === 'export_statement' ? parent.startIndex : startIndex;
        return { start, end, text: ' '.repeat(end - start) };
      });
    return spliced(text, blanks);
  });
}
