import { definitionAt } from '../../patch/outline.js';
import { complaintsIn } from '../diagnose/errors/names/complaints.js';
import type { Patch } from '../prove/prove.js';
import type { Verdict } from '../prove/verdict.js';
import { readPatchedFile } from '../review/patched-file.js';
import { differingTokens, identifiersOf } from '../words.js';
import type { Context } from './context.js';

const leftoverLog = /^\s*(print|console\.\w+|fmt\.Print\w*|e?println!|dbg!)\(/;

/**
 * Why a patch that turns tests green only hides their error, if it does. A name that is not defined is mended by
 * defining it, qualifying it, or writing another in its place. Any other patch has dropped its use, or steers the tests round it.
 */
export async function hiddenError(
  patch: Patch,
  { result, green }: Verdict,
  context: Context,
): Promise<string | undefined> {
  if (patch.origin.why || (result !== 'passed' && green.length === 0)) return undefined;
  const ended = context.failures.filter(({ name }) => result === 'passed' || green.some((test) => test.name === name));
  // Python's local variable is defined, and the way to it is what is wrong.
  const certain = ended.filter(({ text }) => !text.includes('UnboundLocalError'));
  const unbound = complaintsIn(certain, context.codebase.snapshot.files).filter(({ kind }) => kind === 'unbound');
  if (unbound.length === 0) return undefined;

  const files = await Promise.all(patch.changes.map(readPatchedFile));
  const addsImport = files.some(({ after, edit }) =>
    edit.added.some(({ row }) => definitionAt(after.definitions, row)?.kind === 'import'),
  );
  const isMended = (name: string): boolean =>
    files.some(({ before, after, edit }) => {
      const [olds, news] = [edit.removed, edit.added].map((lines) =>
        lines.filter(({ text }) => identifiersOf(text).has(name)),
      );
      const isReplaced = differingTokens(before.text, after.text).added.some((one) => /^\p{L}/u.test(one));
      return news?.length || (olds?.length && (isReplaced || olds.every(({ text }) => leftoverLog.test(text))));
    });
  const left = addsImport ? undefined : unbound.find(({ name }) => !isMended(name));
  return left && `It only keeps the tests from using ${left.name}, which is still not defined`;
}
