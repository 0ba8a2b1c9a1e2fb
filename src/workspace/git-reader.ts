import { existsSync } from 'node:fs';
import { answerOf, findWorkingTree, missingObjectIn, runGit, splitAtNul, withSettings } from './git.js';
import type { GitOutput, WorkingTree } from './git.js';
import { within } from './paths.js';
import { UserError } from './user-error.js';

/** Reads a repository without running any program that it configures, fetching an object, or writing to it. */
export interface GitReader extends WorkingTree {
  /** The content filters that are configured, all of which are switched off here. */
  filters: string[];
  tracksFileMode: boolean;
  hashAlgorithm: string;
  /** Whether git has so far stopped at an object that a partial clone lacks. */
  hasMetGap(): boolean;
  /** What git printed, whether or not it failed. */
  ask(args: string[], input?: string | Buffer): Promise<GitOutput>;
  /** Throws if git fails. */
  read(args: string[], input?: string | Buffer): Promise<Buffer>;
}

export async function openRepository(folder: string): Promise<GitReader> {
  const keys = '^(filter\\..*\\.(clean|process)|core\\.filemode|extensions\\.objectformat)$';
  const [tree, settings] = await Promise.all([findWorkingTree(folder), readSettings(folder, keys)]);
  const filters = [...new Set([...settings.keys()].flatMap((key) => /^filter\.(.*)\.\w+$/.exec(key)?.[1] ?? []))];
  const withoutFilters = withSettings(filters.flatMap(settingsThatSwitchOff));
  let hasMetGap = false;
  const ask: GitReader['ask'] = async (args, input) => {
    const output = await runGit(tree.root, [...withoutFilters, ...args], { input });
    if (missingObjectIn(output.stderr)) hasMetGap = true;
    return output;
  };
  return {
    ...tree,
    filters,
    tracksFileMode: !/^(false|no|off|0)$/i.test(settings.get('core.filemode') ?? ''),
    hashAlgorithm: settings.get('extensions.objectformat') ?? 'sha1',
    hasMetGap: () => hasMetGap,
    ask,
    read: async (args, input) => answerOf(tree.root, args, await ask(args, input)),
  };
}

/** The submodules that are checked out. `isWatched`: the project has not chosen to ignore changes in it. */
export async function listSubmodules(root: string): Promise<{ folder: string; isWatched: boolean }[]> {
  if (!existsSync(`${root}/.gitmodules`)) return [];
  const settings = await readSettings(root, '^submodule\\..*\\.(path|ignore)$', '.gitmodules');
  return [...settings]
    .filter(([key, folder]) => key.endsWith('.path') && within(root, `${root}/${folder}`))
    .filter(([, folder]) => existsSync(`${root}/${folder}/.git`))
    .map(([key, folder]) => ({
      folder,
      isWatched: !/all|dirty/.test(settings.get(key.replace(/path$/, 'ignore')) ?? ''),
    }));
}

/** The settings whose keys match, from git's own files or from `file`. */
async function readSettings(folder: string, keys: string, file?: string): Promise<Map<string, string>> {
  const { stdout } = await runGit(folder, ['config', '-z', ...(file ? ['--file', file] : []), '--get-regexp', keys]);
  return new Map(splitAtNul(stdout).map((item) => [item.split('\n', 1)[0] ?? '', item.slice(item.indexOf('\n') + 1)]));
}

function settingsThatSwitchOff(filter: string): string[] {
  if (filter.includes('=')) {
    throw new UserError(`The git filter "${filter}" cannot be switched off. Rename it without "=".`, 'git-refused');
  }
  return [`filter.${filter}.clean=`, `filter.${filter}.process=`, `filter.${filter}.required=false`];
}
