import { realpath } from 'node:fs/promises';
import { simpleGit } from 'simple-git';
import { messageOf, UserError } from './user-error.js';

/** Runs git without taking the index lock. A non-zero exit with empty stderr resolves, so judge by the output. */
export function git(folder: string, args: string[]): Promise<string> {
  const client = simpleGit({ baseDir: folder, completion: { onClose: true, onExit: false } });
  return client.raw(['--no-optional-locks', ...args]);
}

/** The real path of the top of the working tree that holds `folder`. */
export async function findRoot(folder: string): Promise<string> {
  try {
    return await realpath((await git(folder, ['rev-parse', '--show-toplevel'])).replace(/\r?\n$/, ''));
  } catch (error) {
    const message = messageOf(error);
    if (/spawn git ENOENT/.test(message)) {
      throw new UserError('git was not found. Install it and put it on PATH.', 'git-missing');
    }
    if (/dubious ownership/.test(message)) throw new UserError(message.trim(), 'git-refused');
    throw new UserError(
      `${folder} is not in a git repository. Closed Loop asks git which files are yours: run "git init" there.`,
      'not-a-repository',
    );
  }
}

/** This working tree's own git directory: a linked worktree has one to itself. */
export async function gitDirectory(root: string): Promise<string> {
  return (await git(root, ['rev-parse', '--absolute-git-dir'])).replace(/\r?\n$/, '');
}
