import { existsSync } from 'node:fs';
import path from 'node:path';
import type { FileChange, Overlay } from '../workspace/file-change.js';
import { splitAtNul } from '../workspace/git.js';
import { openRepository } from '../workspace/git-reader.js';
import { UserError } from '../workspace/user-error.js';
import { carryOver, linesApart, reversed, sameBytes } from './carry-over.js';

/** The changes that undo `changes` and keep all that came after them. A file that lacks its change is left out. */
export function takeBack(changes: readonly FileChange[], current: Overlay): FileChange[] {
  return changes.flatMap((change) => {
    const bytes = current.get(change.path) ?? null;
    if (lacks(bytes, change)) return [];
    const carried = carryOver(reversed(change), bytes);
    if (carried) return [carried];
    throw new UserError(
      bytes
        ? `The fixed lines of ${change.path} have been edited since. Nothing was changed: undo by hand.`
        : `${change.path} is not there. Nothing was changed, and Undo stays: bring the file back, or "git add" it if you moved it.`,
    );
  });
}

/** Gives each change whose file has gone the name that git says it has had since. Likeness alone could name a twin. */
export async function followRenames(root: string, changes: FileChange[], sinceMs: number): Promise<FileChange[]> {
  const isGone = (change: FileChange): boolean => change.after !== null && !existsSync(path.join(root, change.path));
  if (!changes.some(isGone)) return changes;
  const renames = await renamesSince(root, sinceMs);
  return changes.map((change) =>
    isGone(change)
      ? { ...change, path: renames.reduce((name, [from, to]) => (name === from ? to : name), change.path) }
      : change,
  );
}

/** Next to added or removed lines both a change and its reverse can fit, and then the nearer side counts. */
function lacks(bytes: Buffer | null, change: FileChange): boolean {
  const { before, after } = change;
  if (!bytes || !before || !after) return sameBytes(bytes, before);
  if (!carryOver(change, bytes)) return false;
  return !carryOver(reversed(change), bytes) || linesApart(before, bytes) < linesApart(after, bytes);
}

/** Oldest first: those of the commits, then those that are staged. */
async function renamesSince(root: string, sinceMs: number): Promise<[string, string][]> {
  const repository = await openRepository(root);
  const onlyRenames = ['-z', '--name-status', '--find-renames', '--diff-filter=R'];
  const since = `--max-age=${Math.floor(sinceMs / 1000)}`;
  const listings = [
    await repository.ask(['log', '--reverse', '--format=', since, ...onlyRenames]),
    await repository.ask(['diff', '--cached', ...onlyRenames]),
  ];
  const items = listings.flatMap(({ exitCode, stdout }) => (exitCode === 0 ? splitAtNul(stdout) : []));
  return items.flatMap((_, at) => (at % 3 === 0 ? [items.slice(at + 1, at + 3) as [string, string]] : []));
}
