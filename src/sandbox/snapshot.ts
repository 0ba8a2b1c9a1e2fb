import fs from 'node:fs';
import path from 'node:path';
import type { ProjectConfig } from '../workspace/config.js';
import type { Overlay } from '../workspace/file-change.js';
import { statOf } from '../workspace/files.js';
import { scanContent } from '../workspace/fingerprint.js';
import { git } from '../workspace/git.js';
import { realPathOf, within } from '../workspace/paths.js';
import { type Copy, copyEntries } from '../workspace/copy/copy.js';
import type { Inventory } from './inventory.js';

/** The user's files as the sandbox holds them. */
export interface Snapshot {
  /** Regular files that are not git-ignored, sorted. */
  files: string[];
  fingerprint(overlay: Overlay): Promise<string>;
}

// A file system's clock can lag ours by a tick.
const clockSlackMs = 20;

export async function takeSnapshot(
  copy: Copy,
  inventory: Inventory,
  config: ProjectConfig,
  unsaved: Overlay,
): Promise<Snapshot> {
  const { root, copyRoot, tree } = copy;
  const scannedAtMs = Date.now() - clockSlackMs;
  const content = await scanContent(root, config);

  // Ignored files keep their age and sources are new, so a build tool never takes an old output for a current one.
  await copyEntries(copy, inventory.ignored, (file, stat) => {
    fs.utimesSync(path.join(copyRoot, file), stat.atime, stat.mtime);
  });
  const files = new Set<string>();
  const unlikeScan = new Set<string>();
  await copyEntries(copy, inventory.working, (file, stat) => {
    files.add(file);
    if (stat.ctimeMs >= scannedAtMs && stat.ctimeMs <= Date.now() + clockSlackMs) unlikeScan.add(file);
  });

  // A folder that the configuration names may be empty, and is then needed for the tests to write in.
  for (const name of config.copyIgnored ?? []) {
    const folder = within(root, realPathOf(path.join(root, name)));
    if (folder && statOf(path.join(root, folder))?.isDirectory()) tree.addFolder(path.join(copyRoot, folder));
  }

  for (const [file, bytes] of unsaved) {
    const inCopy = path.join(copyRoot, file);
    const isNew =
      !statOf(path.join(root, file)) && !(await git(root, ['check-ignore', '--no-index', '--', `./${file}`]));
    if (!isNew && tree.kindOf(inCopy) !== 'file') continue;
    if (isNew || files.has(file)) unlikeScan.add(file);
    if (bytes) {
      tree.writeFile(inCopy, bytes);
      if (isNew) files.add(file);
    } else {
      fs.rmSync(inCopy, { force: true });
      tree.adopt(inCopy);
      files.delete(file);
    }
  }

  return {
    files: [...files].sort(),
    fingerprint(overlay) {
      const own = [...unlikeScan].map((file) => [file, tree.read(path.join(copyRoot, file)) ?? null] as const);
      return content.fingerprint(new Map([...own, ...overlay]));
    },
  };
}
