import { simpleGit } from 'simple-git';
import { missingObjectIn, neverFetch } from './git-reader.js';
import { messageOf } from './user-error.js';

export { findRoot, gitDirectory } from './git-reader.js';

/**
 * Runs git without taking the index lock, fetching, or starting a file monitor. A non-zero exit with empty stderr resolves, so judge by the
 * output.
 */
export function git(folder: string, args: string[]): Promise<string> {
  // A git hook that calls us leaves variables set that would redirect every nested repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name));
  const env = { ...Object.fromEntries(inherited), ...neverFetch, LC_ALL: 'C' };
  const client = simpleGit({
    baseDir: folder,
    completion: { onClose: true, onExit: false },
    config: ['core.fsmonitor='],
    allowConfig: ['core.fsmonitor'],
    allowEnvironment: Object.keys(env),
  });
  return client
    .env(env)
    .raw(['--no-optional-locks', ...args])
    .catch((error: unknown) => {
      throw missingObjectIn(messageOf(error)) ?? error;
    });
}
