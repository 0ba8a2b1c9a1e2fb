import { codeKey, codeLines } from '../../patch/code-lines.js';
import { isCode, languageOf } from '../../patch/languages.js';
import { descendants, withTree } from '../../patch/syntax.js';
import { isRunnerConfiguration, isTestPath } from '../../runners/test-paths.js';
import { isGreen } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { notLoadedAmong } from '../canary.js';
import { findBypassed, likelyCause, native } from './bypasses.js';
import type { Doubt, Trial } from './trial.js';

type Loading = Pick<Trial, 'sandbox' | 'plan' | 'widerPlans' | 'limits' | 'changes' | 'after' | 'selection'>;

/** Code beside the product, which no suite is expected to load. */
const aside =
  /(^|\/)(docs?|examples?|samples?|demos?|bench(es|marks?)?|\.\w+)\/|(^|\/)(\.[^/]+|[\w.-]+\.(config|stories|test-d|bench)\.\w+|(gulp|grunt)file\.\w+)$/i;
const typeDeclarations = [
  'interface_declaration',
  'type_alias_declaration',
  'ambient_declaration',
  'function_signature',
];

/** Each source file of the patch has to be loaded or built. A lone file that turned a test green has shown that it is. */
export async function checkLoading(trial: Trial): Promise<Doubt[]> {
  const { changes, before } = trial;
  const isShown = changes.length === 1 && before.ending === 'exited' && !isGreen(before);
  const doubts = isShown ? [] : await findUnloaded(trial);
  return doubts.some(({ isDecisive }) => isDecisive) ? doubts : [...doubts, ...(await findBypassed(trial))];
}

export async function findUnloaded(loading: Loading): Promise<Doubt[]> {
  const { sandbox, plan, limits, changes, after, selection } = loading;
  const sources: string[] = [];
  for (const change of changes) if (await changesProgram(change)) sources.push(change.path);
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

  const product = unloaded.filter((file) => !aside.test(file) && !isRunnerConfiguration(file));
  const [first] = product;
  const cause = first ? ` ${await likelyCause(loading, first)}` : '';
  const message = `The tests never load or build ${listSome(first ? product : unloaded, 10)}, so they say nothing of the change there.${cause}`;
  return [{ kind: 'not-loaded', message, isDecisive: first !== undefined || unloaded.length === sources.length }];
}

/** False for tests, prose, data, deleted files, and edits to comments or types alone. */
async function changesProgram({ path: file, before, after }: FileChange): Promise<boolean> {
  if (!after || isTestPath(file) || !(isCode(file) || native.test(file))) return false;
  return (await programOf(file, after.toString())) !== (await programOf(file, before?.toString() ?? ''));
}

async function programOf(file: string, text: string): Promise<string> {
  const language = languageOf(file);
  const types =
    !language || !/\.[cm]?tsx?$/.test(file)
      ? []
      : await withTree(language, text, (root) =>
          descendants(root, [...typeDeclarations, 'import_statement', 'export_statement'])
            .filter(({ type, text }) => typeDeclarations.includes(type) || /^(import|export) type\b/.test(text))
            .map(
              ({ startIndex, endIndex, parent }) =>
                [parent?.type === 'export_statement' ? parent.startIndex : startIndex, endIndex] as const,
            ),
        );
  const blanked = types.reduce(
    (code, [start, end]) => code.slice(0, start) + ' '.repeat(end - start) + code.slice(end),
    text,
  );
  const lines = await codeLines(file, language ? blanked : text.replace(/\/\*[^]*?\*\//g, ''), 0, Infinity);
  return lines
    .map((line) => codeKey(line, language))
    .filter(Boolean)
    .join('\n');
}
