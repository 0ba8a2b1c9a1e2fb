import { deserialize, serialize } from 'node:v8';
import * as vscode from 'vscode';
import type { ProposalEdit, EditState } from './edit.js';
import type { Review, ReviewState } from './review.js';

/** One value, so that the edit's offer is still the very one that the review has. */
interface Kept {
  review: ReviewState;
  edit: EditState;
}

const key = 'review';
const version = 2;

/** Keeps the review and the edit of a proposal in the workspace's state, so that they outlive a reload. */
export function keepReview(memory: vscode.Memento, review: Review, edit: ProposalEdit): vscode.Disposable {
  const keep = (): void => {
    const kept: Kept = { review: review.state, edit: edit.state };
    const isEmpty = kept.review.offers.length === 0 && !kept.edit.copy;
    void memory.update(key, isEmpty ? undefined : { version, base64: serialize(kept).toString('base64') });
  };
  return vscode.Disposable.from(review.onDidChange(keep), edit.onDidChange(keep));
}

/** The state is back before the first wait, as the editor asks for the edit's files as soon as activation ends. */
export async function restoreReview(memory: vscode.Memento, review: Review, edit: ProposalEdit): Promise<void> {
  const stored = memory.get<{ version: number; base64: string }>(key);
  const kept = stored?.version === version ? (deserialize(Buffer.from(stored.base64, 'base64')) as Kept) : undefined;
  if (kept) {
    edit.restore(kept.edit);
    review.restore(kept.review);
  }
  // A reload may bring back the diff's tab, though never its text.
  if (!review.current || kept?.review.diff === 'closed') return review.documents.clear();
  await review.show();
  if (kept?.review.diff !== 'behind') return;
  if (kept.edit.copy) await edit.show();
  else await vscode.commands.executeCommand('workbench.action.openPreviousRecentlyUsedEditorInGroup');
}
