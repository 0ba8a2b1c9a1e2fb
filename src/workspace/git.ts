import { simpleGit } from 'simple-git';

export { findRoot, gitDirectory } from './git-reader.js';

/** Runs git without taking the index lock. A non-zero exit with empty stderr resolves, so judge by the output. */
export function git(folder: string, args: string[]): Promise<string> {
  const client = simpleGit({ baseDir: folder, completion: { onClose: true, onExit: false } });
  return client.raw(['--no-optional-locks', ...args]);
}
