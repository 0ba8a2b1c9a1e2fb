import { deserialize, serialize } from 'node:v8';
import * as vscode from 'vscode';
import { hasTabs } from '../documents.js';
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
  if (stored?.version === 1) {
    const kept = deserialize(Buffer.from(stored.base64, 'base64')) as Kept;
    drafts.restore(kept.drafts);
    review.restore(kept.review);
  }
  // A reload brings back the tabs of a review, though not their text.
  if (!review.current || !hasTabs(review.documents.scheme)) return review.documents.clear();
  const wasEditing = drafts.isInFront;
  await review.show();
  if (wasEditing) await drafts.show();
}
