import { changedSinceTested, hasAppeared } from '../patch/apply.js';
import { carryOver } from '../patch/carry-over.js';
import { formatPatch, type PatchText } from '../patch/diff.js';
import { decodeSource } from '../patch/source-text.js';
import { followRenames, takeBack } from '../patch/take-back.js';
import type { FileChange, Overlay } from '../workspace/file-change.js';

/** A change as the diff editor shows it. An absent file is empty. */
export interface ChangeText {
  path: string;
  before: string;
  after: string;
  isNew?: boolean;
}

interface Carry {
  changes: FileChange[];
  current: Overlay;
}

export function carryAllOver({ changes, current, edited }: Carry & { edited?: Map<string, string> }): FileChange[] {
  return withEdits(changes, edited).map((change) => {
    const bytes = current.get(change.path) ?? null;
    const carried = carryOver(change, bytes);
    if (carried) return carried;
    throw change.before
      ? changedSinceTested(change.path, bytes, 'in the lines that the patch changes')
      : hasAppeared(change.path);
  });
}

export function takeAllBack({ changes, current }: Carry): FileChange[] {
  return takeBack(changes, current);
}

export function renamed(fix: { root: string; changes: FileChange[]; sinceMs: number }): Promise<FileChange[]> {
  return followRenames(fix.root, fix.changes, fix.sinceMs);
}

/** `edited` holds each file's new text by path. Lines that the user left alone keep their bytes. */
function withEdits(changes: FileChange[], edited?: Map<string, string>): FileChange[] {
  return changes.map((change) => {
    const text = edited?.get(change.path);
    if (text === undefined || !change.after) return change;
    return { ...change, after: decodeSource(change.path, change.before ?? change.after).encode(text) };
  });
}

export function editedPatch(edit: { changes: FileChange[]; edited: Map<string, string> }): PatchText {
  return formatPatch(withEdits(edit.changes, edit.edited));
}

export function textsOf(changes: FileChange[]): ChangeText[] {
  return changes.map(({ path, before, after }) => ({
    path,
    before: before ? decodeSource(path, before).text : '',
    after: after ? decodeSource(path, after).text : '',
    isNew: !before,
  }));
}
