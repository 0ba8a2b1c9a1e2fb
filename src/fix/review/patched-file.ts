import { readLineEdit, type LineEdit } from '../../patch/line-edit.js';
import { definitionAt, outline, type Definition } from '../../patch/outline.js';
import { decodeSource } from '../../patch/source-text.js';
import type { FileChange } from '../../workspace/file-change.js';

/** One file of a patch, read for the review. */
export interface PatchedFile {
  path: string;
  before: { text: string; definitions: Definition[] };
  after: { text: string; definitions: Definition[] };
  edit: LineEdit;
}

export async function readPatchedFile({ path, before, after }: FileChange): Promise<PatchedFile> {
  const side = async (bytes: Buffer | null): Promise<PatchedFile['before']> => {
    const { text } = decodeSource(path, bytes ?? Buffer.alloc(0));
    return { text, definitions: await outline(path, text) };
  };
  const [old, patched] = [await side(before), await side(after)];
  return { path, before: old, after: patched, edit: await readLineEdit(path, old.text, patched.text) };
}

/** Those that hold a removed line, then those that hold an added one. */
export function definitionsTouched({ before, after, edit }: PatchedFile): Definition[] {
  return [
    ...edit.removed.flatMap(({ row }) => definitionAt(before.definitions, row) ?? []),
    ...edit.added.flatMap(({ row }) => definitionAt(after.definitions, row) ?? []),
  ];
}
