import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { sameBytes } from '../../patch/carry-over.js';
import type { FileChange } from '../../workspace/file-change.js';
import { codeOf, messageOf, UserError } from '../../workspace/user-error.js';
import { currentBytes, differingOnDisk } from '../buffers.js';
import { info, type Ending } from '../ending.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../../worker/run-job.js';

/** It saves what the user is looking at: the edit from the edit's tab, and else the proposal. */
export async function savePatch({ review, drafts }: Workbench): Promise<Ending | undefined> {
  const hasEdit = (await drafts.editedOffer()) !== undefined;
  const draft = hasEdit && (drafts.isInFront || !review.current) ? await drafts.read() : undefined;
  const { root, proposal, start, partial } = draft?.offer ?? review.require();
  const { changes } = proposal;
  const { text, encoding } = draft
    ? await runJob('editedPatch', { changes, edited: draft.edited })
    : { text: proposal.patch, encoding: proposal.patchEncoding };
  if (!text) throw new UserError('Your edit changes nothing, so there is no patch to save.');
  const name = draft ? 'untested.patch' : partial ? 'partial.patch' : 'fix.patch';
  const file = await vscode.window.showSaveDialog({
    title: 'Save as a patch file',
    defaultUri: vscode.Uri.file(path.join(start.folder, name)),
    filters: { Patches: ['patch', 'diff'] },
  });
  if (!file) return undefined;
  await writeFile(file.fsPath, text, encoding).catch(async (error: unknown) => {
    // The part that was written could pass for a smaller patch.
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '')) await rm(file.fsPath, { force: true });
    throw new UserError(`The patch could not be saved (${messageOf(error)}). Choose another place.`);
  });
  const what = draft ? ' with your edit, which has not been tested' : hasEdit ? ' without your untested edit' : '';
  return info(`Saved ${path.basename(file.fsPath)}${what}. ${await whenGitTakes(root, changes)}`);
}

async function whenGitTakes(root: string, changes: FileChange[]): Promise<string> {
  const differing = await differingOnDisk(root, changes, 'before');
  if (differing.length === 0) return `"git apply" takes it, from the repository's root.`;
  const names = differing.map((change) => change.path).join(', ');
  const current = await currentBytes(root, differing);
  return differing.every((change) => sameBytes(change.before, current.get(change.path) ?? null))
    ? `It rests on your unsaved typing: save ${names} before you run "git apply".`
    : `It is for an earlier text of ${names}, so "git apply" may refuse it.`;
}
