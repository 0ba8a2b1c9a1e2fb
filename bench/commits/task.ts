import path from 'node:path';

/** A task that is made from a real commit. */
export interface CommitTask {
  /** The library, and seven digits of the commit. */
  name: string;
  library: string;
  commit: string;
  set: string;
  kind: string;
}

export const venvPython = path.normalize(process.platform === 'win32' ? '.venv/Scripts/python' : '.venv/bin/python');

export function taskOf({ repo, commit, set, kind }: Record<string, string>): CommitTask {
  const library = path.posix.basename(repo);
  return { name: `${library}-${commit.slice(0, 7)}`, library, commit, set, kind };
}
