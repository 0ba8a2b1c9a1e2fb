import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { codeOf, UserError } from './user-error.js';

export interface GitOutput {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/**
 * Reads a repository without running any program that it configures, fetching an object, or writing to it.
 * It gives git's output as bytes, where simple-git gives text.
 */
export interface GitReader {
  root: string;
  gitDirectory: string;
  shallow: boolean;
  /** The content filters that are configured, all of which are switched off here. */
  filters: string[];
  tracksFileMode: boolean;
  hashAlgorithm: string;
  /** Whether git has so far stopped at an object that a partial clone lacks. */
  hasMetGap(): boolean;
  attempt(args: string[], input?: string | Buffer): Promise<GitOutput>;
  /** Throws if git fails. */
  read(args: string[], input?: string | Buffer): Promise<Buffer>;
}

/** A partial clone fetches missing objects on demand. Older versions of git know only the second switch. */
export const neverFetch = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

const inertSettings = [
  'core.fsmonitor=',
  'core.quotePath=false',
  'log.showSignature=false',
  'log.follow=false',
  'log.showRoot=false',
];
const settingsToRead = '^(filter\\..*\\.(clean|process)|core\\.filemode|extensions\\.objectformat)$';

export async function openRepository(folder: string): Promise<GitReader> {
  const [place, listed] = await Promise.all([
    locate(folder),
    runGit(folder, ['config', '-z', '--get-regexp', settingsToRead]),
  ]);
  const settings = new Map(
    splitAtNul(listed.stdout).map((item) => [item.split('\n', 1)[0] ?? '', item.slice(item.indexOf('\n') + 1)]),
  );
  const filters = [...new Set([...settings.keys()].flatMap((key) => /^filter\.(.*)\.\w+$/.exec(key)?.[1] ?? []))];
  const unsafe = filters.find((name) => name.includes('='));
  if (unsafe) {
    throw new UserError(`The git filter "${unsafe}" cannot be switched off. Rename it without "=".`, 'git-refused');
  }
  const withoutFilters = filters
    .flatMap((name) => [`filter.${name}.clean=`, `filter.${name}.process=`, `filter.${name}.required=false`])
    .flatMap((setting) => ['-c', setting]);
  let hasMetGap = false;
  const attempt: GitReader['attempt'] = async (args, input) => {
    const output = await runGit(place.root, [...withoutFilters, ...args], input);
    hasMetGap ||= missingObjectIn(output.stderr) !== undefined;
    return output;
  };
  return {
    ...place,
    filters,
    tracksFileMode: !/^(false|no|off|0)$/i.test(settings.get('core.filemode') ?? ''),
    hashAlgorithm: settings.get('extensions.objectformat') ?? 'sha1',
    hasMetGap: () => hasMetGap,
    attempt,
    async read(args, input) {
      const { ok, stdout, stderr } = await attempt(args, input);
      if (ok) return stdout;
      throw (
        missingObjectIn(stderr) ??
        new UserError(`git ${args[0]} failed in ${place.root}: ${stderr.trim()}`, 'git-failed')
      );
    },
  };
}

/** The real path of the top of the working tree that holds `folder`. */
export async function findRoot(folder: string): Promise<string> {
  return (await locate(folder)).root;
}

/** This working tree's own git directory: a linked worktree has one to itself. */
export async function gitDirectory(root: string): Promise<string> {
  return (await locate(root)).gitDirectory;
}

/** The error for git's complaint, if it stopped at an object that a partial clone has yet to fetch. */
export function missingObjectIn(stderr: string): UserError | undefined {
  const id = /could not fetch (\w+) from promisor remote/.exec(stderr)?.[1];
  if (id === undefined) return undefined;
  return new UserError(
    `This partial clone lacks an object that git needs, and Closed Loop never fetches. "git cat-file -t ${id}" fetches it.`,
    'git-failed',
  );
}

/** The items of git's `-z` output. Latin-1 keeps every byte of a name, and sorts as git does. */
export function splitAtNul(output: Buffer, encoding: 'utf8' | 'latin1' = 'utf8'): string[] {
  const items = output.toString(encoding).split('\0');
  if (items.at(-1) === '') items.pop();
  return items;
}

async function locate(folder: string): Promise<Pick<GitReader, 'root' | 'gitDirectory' | 'shallow'>> {
  const args = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--is-shallow-repository'];
  const { ok, stdout, stderr } = await runGit(folder, args);
  const [top, directory, shallow] = stdout.toString().split(/\r?\n/);
  if (ok && top && directory) {
    return { root: realpathSync.native(top), gitDirectory: directory, shallow: shallow === 'true' };
  }
  if (stderr && !/not a git repository|must be run in a work tree/.test(stderr)) {
    throw new UserError(stderr.trim(), 'git-refused');
  }
  throw new UserError(
    `${folder} is not in a git repository. Closed Loop asks git which files are yours: run "git init" there.`,
    'not-a-repository',
  );
}

function runGit(folder: string, args: string[], input?: string | Buffer): Promise<GitOutput> {
  return new Promise((resolve, reject) => {
    const settings = inertSettings.flatMap((setting) => ['-c', setting]);
    const child = spawn('git', ['--no-optional-locks', ...settings, ...args], {
      cwd: folder,
      env: inertEnvironment(),
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      windowsHide: true,
    });
    const chunks: Buffer[] = [];
    let stderr = '';
    child.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
    child.stderr?.on('data', (chunk: Buffer) => (stderr += chunk.toString()));
    // git may stop reading early; its exit code tells why.
    child.stdin?.on('error', () => undefined).end(input);
    child.on('close', (code) => resolve({ ok: code === 0, stdout: Buffer.concat(chunks), stderr }));
    child.on('error', (error) => {
      if (codeOf(error) !== 'ENOENT') reject(error);
      else if (existsSync(folder))
        reject(new UserError('git was not found. Install it and put it on PATH.', 'git-missing'));
      else reject(new UserError(`${folder} does not exist. Open a folder of a git repository.`, 'not-a-repository'));
    });
  });
}

function inertEnvironment(): NodeJS.ProcessEnv {
  return {
    ...process.env,
    // A git hook that calls us leaves these set, and they would redirect every nested repository.
    GIT_DIR: undefined,
    GIT_WORK_TREE: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_LITERAL_PATHSPECS: undefined,
    ...neverFetch,
    GIT_FLUSH: '0',
    LC_ALL: 'C',
  };
}
