import { readdirSync, type Dirent } from 'node:fs';

/** Nothing for a folder that is gone, or that we may not read. */
export function childrenOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function namesIn(folder: string): string[] {
  return childrenOf(folder).map((child) => child.name);
}
