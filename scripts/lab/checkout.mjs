import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '../..');

/** A path in the git-ignored folder that holds everything the scripts install. */
export function cachePath(...parts) {
  return path.join(root, '.cache', ...parts);
}
