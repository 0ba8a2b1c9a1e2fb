import { lstatSync, readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';

/** Windows lists every file that OneDrive keeps as a link, so each link is looked at again. */
export function readChildren(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).map((child) => {
    const stat = child.isSymbolicLink() && lstatSync(path.join(folder, child.name), { throwIfNoEntry: false });
    if (!stat || stat.isSymbolicLink()) return child;
    const [isFile, isDirectory] = [() => stat.isFile(), () => stat.isDirectory()];
    return Object.assign(child, { isFile, isDirectory, isSymbolicLink: () => false });
  });
}

/** Nothing for a folder that is gone, or that we may not read. */
export function childrenOf(folder: string): Dirent[] {
  try {
    return readChildren(folder);
  } catch {
    return [];
  }
}

export function namesIn(folder: string): string[] {
  return childrenOf(folder).map((child) => child.name);
}
