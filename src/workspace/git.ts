import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { codeOf, UserError } from './user-error.js';

export interface GitOptions {
  input?: string | Buffer;
  /** In the place of this process's own. */
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface GitOutput {
  /** Null when git was ended, as at its time limit. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: string;
}

export interface WorkingTree {
  /** The real path of its top. */
  root: string;
  /** Its own: a linked worktree has one to itself. */
  gitDirectory: string;
  shallow: boolean;
}

/** Every call of git goes through here. None takes the index lock, fetches an object or starts a file monitor. */
export function runGit(folder: string, args: string[], options: GitOptions = {}): Promise<GitOutput> {
  const { input, env = process.env, timeoutMs, signal } = options;
  const how = { cwd: folder, env: { ...env, ...inertVariables }, timeout: timeoutMs, signal, windowsHide: true };
  const allArgs = ['--no-optional-locks', ...withSettings(inertSettings), ...args];
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      allArgs,
      { ...how, encoding: 'buffer', maxBuffer: Infinity },
      (error, stdout, stderr) => {
        if (signal?.aborted) reject(signal.reason as Error);
        else if (!child.pid) reject(codeOf(error) === 'ENOENT' ? notStarted(folder) : (error as Error));
        else resolve({ exitCode: child.exitCode, stdout, stderr: stderr.toString() });
      },
    );
    // git may stop reading early; its exit code tells why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** What git prints, as text. */
export async function git(folder: string, args: string[]): Promise<string> {
  return answerOf(folder, args, await runGit(folder, args)).toString();
}

/** It throws if git failed, but not for the silent exit code 1 by which git says "none". */
export function answerOf(folder: string, args: string[], { exitCode, stdout, stderr }: GitOutput): Buffer {
  if (exitCode === 0 || (exitCode === 1 && stderr === '')) return stdout;
  const id = missingObjectIn(stderr);
  const message = id
    ? `This partial clone lacks an object that git needs, and Closed Loop never fetches. "git cat-file -t ${id}" fetches it.`
    : `git ${args[0]} failed in ${folder}: ${stderr.trim()}`;
  throw new UserError(message, 'git-failed');
}

/** The id of the object that a partial clone has yet to fetch, if git stopped at one. */
export function missingObjectIn(stderr: string): string | undefined {
  return /could not fetch (\w+) from promisor remote/.exec(stderr)?.[1];
}

export async function findWorkingTree(folder: string): Promise<WorkingTree> {
  const args = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--is-shallow-repository'];
  const { exitCode, stdout, stderr } = await runGit(folder, args);
  const [top, directory, shallow] = stdout.toString().split(/\r?\n/);
  if (exitCode === 0 && top && directory) {
    return { root: realpathSync.native(top), gitDirectory: directory, shallow: shallow === 'true' };
  }
  if (stderr && !/not a git repository|must be run in a work tree/.test(stderr)) {
    throw new UserError(stderr.trim(), 'git-refused');
  }
  throw new UserError(
    [`${folder} is not in a git repository.`, 'Closed Loop asks git which files are yours: run "git init" there.'],
    'not-a-repository',
  );
}

export async function findRoot(folder: string): Promise<string> {
  return (await findWorkingTree(folder)).root;
}

export async function gitDirectory(root: string): Promise<string> {
  return (await findWorkingTree(root)).gitDirectory;
}

/** The arguments that give git these `key=value` settings for one call. */
export function withSettings(settings: string[]): string[] {
  return settings.flatMap((setting) => ['-c', setting]);
}

/** The items of git's `-z` output. Latin-1 keeps every byte of a name, and sorts as git does. */
export function splitAtNul(output: Buffer, encoding: 'utf8' | 'latin1' = 'utf8'): string[] {
  const items = output.toString(encoding).split('\0');
  if (items.at(-1) === '') items.pop();
  return items;
}

const inertSettings = [
  'core.fsmonitor=',
  'core.quotePath=false',
  'log.showSignature=false',
  'log.follow=false',
  'log.showRoot=false',
];

const inertVariables = {
  // A git hook that calls us leaves these set, and they would redirect every nested repository.
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  // These would change what our arguments mean.
  GIT_CONFIG: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  // A partial clone fetches missing objects on demand. Older versions of git know only the second switch.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_FLUSH: '0',
  LC_ALL: 'C',
};

function notStarted(folder: string): UserError {
  return existsSync(folder)
    ? new UserError(['git was not found.', 'Install it and put it on PATH.'], 'git-missing')
    : new UserError([`${folder} does not exist.`, 'Open a folder of a git repository.'], 'not-a-repository');
}
