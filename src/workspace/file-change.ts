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
