import { deserialize, serialize } from 'node:v8';
import * as vscode from 'vscode';
import type { Drafts, DraftsState } from './drafts.js';
import type { Review, ReviewState } from './review.js';

/** One value, so that a draft's offer is still the very one that the review has. */
interface Kept {
  review: ReviewState;
  drafts: DraftsState;
}

const key = 'review';

/** Keeps the review and the edit of a proposal in the workspace's state, so that they outlive a reload. */
export function keepReview(memory: vscode.Memento, review: Review, drafts: Drafts): vscode.Disposable {
  const keep = (): void => {
    const kept: Kept = { review: review.state, drafts: drafts.state };
    const isEmpty = kept.review.offers.length === 0 && !kept.drafts.draft;
    void memory.update(key, isEmpty ? undefined : { version: 1, base64: serialize(kept).toString('base64') });
  };
  return vscode.Disposable.from(review.onDidChange(keep), drafts.onDidChange(keep));
}

/** The state is back before the first wait, as the editor asks for a draft's files as soon as activation ends. */
export async function restoreReview(memory: vscode.Memento, review: Review, drafts: Drafts): Promise<void> {
  const stored = memory.get<{ version: number; base64: string }>(key);
  const kept = stored?.version === 1 ? (deserialize(Buffer.from(stored.base64, 'base64')) as Kept) : undefined;
  if (kept) {
    drafts.restore(kept.drafts);
    review.restore(kept.review);
  }
  // A reload may bring back the diff's tab, though never its text.
  if (!review.current || kept?.review.diff === 'closed') return review.documents.clear();
  await review.show();
  if (kept?.review.diff !== 'behind') return;
  if (kept.drafts.draft) await drafts.show();
  else await vscode.commands.executeCommand('workbench.action.openPreviousRecentlyUsedEditorInGroup');
}
