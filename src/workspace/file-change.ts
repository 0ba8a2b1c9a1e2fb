import path from 'node:path';
import { realPathOf, within } from './paths.js';

/** One file of a patch. `path` is relative to the repository's root, with forward slashes; `null` is an absent file. */
export interface FileChange {
  path: string;
  before: Buffer | null;
  after: Buffer | null;
}

/** Bytes that stand in for files on disk, by root-relative path; `null` removes the file. */
export type Overlay = ReadonlyMap<string, Buffer | null>;

export function overlayOf(changes: readonly FileChange[]): Overlay {
  return new Map(changes.map((change) => [change.path, change.after]));
}

/** Unsaved buffers by root-relative path. Those of other folders are left out. */
export function unsavedOverlay(root: string, unsaved: Overlay | undefined): Overlay {
  return new Map(
    [...(unsaved ?? [])].flatMap(([file, bytes]) => {
      const relative = within(root, realPathOf(path.resolve(root, file)));
      return relative ? [[relative, bytes] as const] : [];
    }),
  );
}

/** A change as JSON can hold it. Bytes are in base64. */
export interface StoredChange {
  path: string;
  before: string | null;
  after: string | null;
}

export function toStored({ path, before, after }: FileChange): StoredChange {
  return { path, before: before && before.toString('base64'), after: after && after.toString('base64') };
}

export function fromStored({ path, before, after }: StoredChange): FileChange {
  const decode = (text: string | null): Buffer | null => (text === null ? null : Buffer.from(text, 'base64'));
  return { path, before: decode(before), after: decode(after) };
}
