import { carryOver, reversed, sameBytes } from '../../patch/carry-over.js';
import { decodeSource } from '../../patch/source-text.js';
import type { FileChange, Overlay } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';

/** A change as the diff editor shows it. An absent file is empty. */
export interface ChangeText {
  path: string;
  before: string;
  after: string;
}

interface Carry {
  changes: FileChange[];
  current: Overlay;
}

export async function carryAllOver({ changes, current }: Carry): Promise<FileChange[]> {
  return changes.map((change) => {
    const carried = carryOver(change, current.get(change.path) ?? null);
    if (carried) return carried;
    throw new UserError(
      `${change.path} has changed in the lines that the patch changes. Nothing was changed: run the fix again.`,
      'changed-since-tested',
    );
  });
}

/** The changes that undo `changes` and keep all that came after them. Files that are back already are left out. */
export async function takeBack({ changes, current }: Carry): Promise<FileChange[]> {
  return changes.flatMap((change) => {
    const bytes = current.get(change.path) ?? null;
    if (sameBytes(bytes, change.before)) return [];
    const carried = carryOver(reversed(change), bytes);
    if (carried) return [carried];
    throw new UserError(`The fixed lines of ${change.path} have been edited since. Nothing was changed: undo by hand.`);
  });
}

export async function texts(changes: FileChange[]): Promise<ChangeText[]> {
  return textsOf(changes);
}

export function textsOf(changes: FileChange[]): ChangeText[] {
  return changes.map(({ path, before, after }) => ({
    path,
    before: before ? decodeSource(path, before).text : '',
    after: after ? decodeSource(path, after).text : '',
  }));
}
