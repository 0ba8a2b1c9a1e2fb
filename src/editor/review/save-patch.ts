import path from 'node:path';
import * as vscode from 'vscode';
import { savePatchFile } from '../../patch/save.js';
import type { FileChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes, differingOnDisk, startFrom } from '../buffers.js';
import { info, type Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import type { Workbench } from '../workbench.js';

/** It saves what the user is looking at: the edit from the edit's tab, and else the proposal. */
export async function savePatch({ review, edit }: Workbench): Promise<Notification | undefined> {
  const hasEdit = (await edit.editedOffer()) !== undefined;
  const typed = hasEdit && (edit.isInFront || !review.current) ? await edit.read() : undefined;
  const { root, proposal, start, partial } = typed?.offer ?? review.require();
  const { changes } = proposal;
  const { text, encoding } = typed
    ? await runJob('editedPatch', { changes, edited: typed.edited })
    : { text: proposal.patch, encoding: proposal.patchEncoding };
  if (!text) throw new UserError('Your edit changes nothing, so there is no patch to save.');
  const testedName = partial ? 'partial.patch' : 'fix.patch';
  const file = await vscode.window.showSaveDialog({
    title: 'Save as a patch file',
    defaultUri: vscode.Uri.file(path.join(start.folder, typed ? 'untested.patch' : testedName)),
    filters: { Patches: ['patch', 'diff'] },
  });
  if (!file) return undefined;
  await savePatchFile(file.fsPath, Buffer.from(text, encoding), 'w');
  const what = typed ? ' with your edit, which has not been tested' : ' without your untested edit';
  return info(`Saved ${path.basename(file.fsPath)}${hasEdit ? what : ''}. ${await whenGitTakes(root, changes)}`);
}

async function whenGitTakes(root: string, changes: FileChange[]): Promise<string> {
  const differing = await differingOnDisk(root, changes, 'before');
  if (differing.length === 0) return `"git apply" takes it, from the repository's root.`;
  const names = differing.map((change) => change.path).join(', ');
  return startFrom(differing, await currentBytes(root, differing))
    ? `It rests on your unsaved typing: save ${names} before you run "git apply".`
    : `It is for an earlier text of ${names}, so "git apply" may refuse it.`;
}
