import fs from 'node:fs';
import path from 'node:path';
import type { FileChange } from '../workspace/file-change.js';
import { statOf } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { UserError } from '../workspace/user-error.js';
import type { Copy } from '../workspace/copy/copy.js';
import { remove } from '../workspace/copy/remove.js';

/** Writes the changes into the copy. No path, and no link on the way, can take a write out of it. */
export function writeChanges({ copyRoot, tree }: Copy, changes: readonly FileChange[]): void {
  for (const change of changes) {
    const file = path.resolve(copyRoot, change.path);
    const parts = within(copyRoot, file)?.split('/');
    const folders = parts?.slice(0, -1).map((_, depth) => path.join(copyRoot, ...parts.slice(0, depth + 1))) ?? [];
    const isBlocked = folders.some((folder) => statOf(folder)?.isDirectory() === false) || statOf(file)?.isDirectory();
    if (!parts || isBlocked || parts.some((part) => part.toLowerCase() === '.git')) {
      throw new UserError(`${change.path} is not a file of the workspace, so no patch may write it.`, 'bad-patch');
    }
    remove(file);
    if (!change.after) continue;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, change.after, { flag: 'wx', mode: tree.modeOf(file) });
  }
}
