import { isSource } from '../../runners/ecosystems.js';
import { UserError } from '../../workspace/user-error.js';
import { fromRoot } from '../repair.js';
import type { Pointers } from '../locate/suspect.js';
import type { Problem } from '../problem.js';

/** The files, the selection and the hint of the request, as the snapshot names them. */
export async function readPointers({ repair, codebase, protection }: Problem): Promise<Pointers> {
  const { files: given = [], selection, hint = '' } = repair.request;
  const files: string[] = [];
  for (const name of given) {
    const wanted = fromRoot(repair, name);
    const file = await repair.sandbox.resolve(wanted);
    const within = file
      ? [file]
      : repair.sandbox.files.filter((path) => wanted === '' || path.startsWith(`${wanted}/`)).filter(isSource);
    if (within.length === 0) {
      throw new UserError(
        `${name} is not a file of this repository, nor a folder with code, or git ignores it. Name a source file that git sees.`,
        'unknown-file',
      );
    }
    if (file && !(await codebase.file(file)))
      throw new UserError(codebase.unreadable.get(file) ?? `${file} cannot be read.`, 'unsafe-encoding');
    const reason = file && protection.reasonFor(file);
    if (reason) repair.front.report({ kind: 'notice', message: `${reason.message}, so no patch will touch it.` });
    files.push(...within);
  }
  const path = selection && (await repair.sandbox.resolve(fromRoot(repair, selection.path)));
  return {
    files,
    hint,
    selection:
      selection && path ? { path, startRow: selection.startLine - 1, endRow: selection.endLine - 1 } : undefined,
  };
}
