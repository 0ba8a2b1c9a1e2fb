import type { CodeLine } from '../../patch/code-lines.js';
import { plainCode } from '../../patch/line-edit.js';
import { definitionAt } from '../../patch/outline.js';
import type { Codebase } from '../codebase.js';
import type { Failure } from '../failure.js';
import type { Frame } from '../locate/trace.js';
import type { Note } from '../result.js';
import { definitionsTouched, type PatchedFile } from './patched-file.js';

const guard = /\b(if|try|except|catch)\b| \? /g;
const refusal = /\b(raise|throw|panic|assert)\b/;

/**
 * Where the tests crashed inside a function that the patch leaves as it is, and the patch has its caller steer clear of
 * it. To mend an argument is no such thing, and neither is to heed an error that the function raises on purpose.
 */
export async function workaroundNotes(
  files: readonly PatchedFile[],
  failures: readonly Failure[],
  codebase: Codebase,
): Promise<Note[]> {
  const patchedAt = async ({ path, row }: Frame): Promise<PatchedFile | undefined> => {
    const holder = definitionAt((await codebase.file(path))?.definitions ?? [], row);
    return files.find((one) => one.path === path && definitionsTouched(one).some((it) => it.symbol === holder?.symbol));
  };
  for (const { frames, test } of failures) {
    const [crash, caller] = frames;
    if (!crash || !caller || crash.path === test?.file.path || (await patchedAt(crash))) continue;
    const file = await codebase.file(crash.path);
    const callee = file && definitionAt(file.definitions, crash.row);
    const edit = (await patchedAt(caller))?.edit;
    if (!edit || callee?.kind !== 'function' || refusal.test(file?.lines[crash.row] ?? '')) continue;
    const guards = (lines: CodeLine[]): number => plainCode(lines, { strings: false }).match(guard)?.length ?? 0;
    if (guards(edit.added) <= guards(edit.removed)) continue;
    const message = `It works around ${callee.symbol}, which failed at ${crash.path}:${crash.row + 1} and stays as it is. If the fault is there, other callers still meet it.`;
    return [{ kind: 'works-around', message }];
  }
  return [];
}
