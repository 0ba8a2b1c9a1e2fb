import { outline } from '../../patch/outline.js';
import { listSome } from '../../workspace/wording.js';
import type { Patch } from '../prove/prove.js';
import type { Verdict } from '../prove/verdict.js';
import type { Context } from '../search/context.js';
import { symbolOf, type Missing } from './missing.js';

/**
 * What a patch has written of the missing things, in a sentence, if it breaks nothing that was seen to work. That is a
 * step even where the new code is wrong: from then on it is code like any other, to be mended.
 */
export async function whatItSupplies(patch: Patch, { run }: Verdict, context: Context): Promise<string | undefined> {
  const { run: before, missing } = context;
  const passed = new Set(before.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
  const losesTest = run.tests.some(({ id, status }) => passed.has(id) && status !== 'passed');
  const ranBefore = new Set(before.tests.map(({ file }) => file));
  const losesFile = run.loadErrors.some(({ file }) => before.loadErrors.length === 0 || (file && ranBefore.has(file)));
  if (run.problem || losesTest || losesFile) return undefined;
  const supplied: string[] = [];
  for (const one of missing) if (await isSupplied(one, patch, context)) supplied.push(symbolOf(one) || one.file.path);
  return supplied.length > 0 ? `It adds ${listSome(supplied)}.` : undefined;
}

async function isSupplied(missing: Missing, { texts }: Patch, { codebase }: Context): Promise<boolean> {
  const { name, kind, file, isDefault, mayMove } = missing;
  if (!name || isDefault) return texts.has(file.path);
  const symbol = symbolOf(missing);
  // A field is no definition of its own in most languages.
  const amountIn = async (path: string, text = ''): Promise<number> =>
    kind === 'field' || kind === 'name'
      ? text.split(name).length
      : (await outline(path, text)).filter((one) => `.${one.symbol}`.endsWith(`.${symbol}`)).length;
  for (const [path, text] of texts) {
    if (!text || (path !== file.path && !mayMove)) continue;
    if ((await amountIn(path, text)) > (await amountIn(path, await codebase.text(path)))) return true;
  }
  return false;
}
