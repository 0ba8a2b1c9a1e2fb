import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../workspace/files.js';
import { realPathOf, within } from '../../workspace/paths.js';
import type { Tree } from '../../workspace/copy/tree.js';
import type { RunFolders } from '../run-folders.js';

export const systemTmp = '/tmp';

/**
 * On Linux a run has a `/tmp` of its own, as many tests write there whatever TMPDIR says. Of the real one, it shows
 * only the entries that hold something the run needs, such as the workspace or a toolchain.
 */
export class PrivateTmp {
  /** What the run sees as `/tmp`. It is reset with the copy. */
  readonly folder: string;
  /** Where the run sees the real `/tmp`, read-only. */
  readonly view: string;
  /** The real folders that are mounted in their own place. */
  readonly shown = new Set<string>();

  constructor(
    private readonly tree: Tree,
    folders: RunFolders,
  ) {
    this.folder = path.join(tree.top, '.closed-loop-tmp');
    this.view = path.join(folders.sandbox, 'real-tmp');
    tree.addFolder(this.folder);
    fs.mkdirSync(this.view);
    this.show([folders.top]);
  }

  show(files: Iterable<string>): void {
    for (const file of files) {
      for (const entry of [entryOf(file), entryOf(realPathOf(file))]) if (entry) this.showEntry(entry);
    }
  }

  /** The path by which a run reaches a real file. */
  pathTo(file: string): string {
    const entry = entryOf(file);
    return entry && !this.shown.has(entry) ? path.join(this.view, path.relative(systemTmp, file)) : file;
  }

  private showEntry(entry: string): void {
    const place = path.join(this.folder, path.basename(entry));
    const stat = this.tree.kindOf(place) ? undefined : statOf(entry);
    if (!stat) return;
    if (!stat.isDirectory()) return this.tree.addLink(place, this.pathTo(entry));
    this.tree.addFolder(place);
    this.shown.add(entry);
  }
}

function entryOf(file: string): string | undefined {
  const [name] = within(systemTmp, file)?.split('/') ?? [];
  return name ? path.join(systemTmp, name) : undefined;
}
