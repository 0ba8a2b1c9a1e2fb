import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../runners/folder.js';
import { git } from '../workspace/git.js';
import type { Copy } from '../workspace/copy/copy.js';

/** What a repository of the workspace passes on to its copy. */
interface RepositoryFacts {
  /** Relative to the root; empty for the root itself. */
  folder: string;
  gitDirectory: string;
  /** Shared by all linked worktrees. */
  commonDirectory: string;
  head: string;
  refs: string;
  config: string;
}

// Remotes, hooks and filters stay behind: through them a test could reach beyond the sandbox.
const keptSettings = '^(user\\.(name|email)|core\\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode))$';
const sha256Format = '[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n';

export async function describeRepository(root: string, folder: string): Promise<RepositoryFacts> {
  const cwd = path.join(root, folder);
  const [places, refs, settings] = await Promise.all([
    git(cwd, ['rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-object-format']),
    git(cwd, ['for-each-ref', '--format=%(objectname) %(refname)']),
    gitSettingsText(cwd, ['--local'], keptSettings),
  ]);
  const [gitDirectory = '', common = '', objectFormat = ''] = places.split(/\r?\n/);
  return {
    folder,
    gitDirectory: path.resolve(gitDirectory),
    commonDirectory: path.resolve(cwd, common),
    head: await headOf(cwd, gitDirectory),
    refs,
    config: `${objectFormat === 'sha256' ? sha256Format : ''}[gc]\n\tauto = 0\n${settings}`,
  };
}

/**
 * A repository with the workspace's history, refs and index, which borrows the objects and writes only to itself.
 * `git clone --shared` would fetch a shallow repository whole, and would lose what is staged.
 */
export function addRepository({ copyRoot, tree }: Copy, facts: RepositoryFacts, excluded: string[]): void {
  const own = path.join(copyRoot, facts.folder, '.git');
  const write = (name: string, text: string): void => tree.writeFile(path.join(own, name), text);
  write('HEAD', facts.head);
  write('packed-refs', facts.refs);
  write('config', facts.config);
  write('objects/info/alternates', `${path.join(facts.commonDirectory, 'objects')}\n`);
  for (const folder of ['refs/heads', 'refs/tags', 'hooks']) tree.addFolder(path.join(own, folder));

  const ownLines = readText(facts.commonDirectory, 'info', 'exclude');
  write('info/exclude', [ownLines, ...excluded.map((name) => `/${name}`), ''].join('\n'));

  const indexes = fs.readdirSync(facts.gitDirectory).filter((name) => /^(index$|sharedindex\.)/.test(name));
  const sources = [...indexes.map((name) => path.join(facts.gitDirectory, name)), `${facts.commonDirectory}/shallow`];
  for (const source of sources.filter((file) => fs.existsSync(file))) {
    tree.copyFile(source, path.join(own, path.basename(source)));
  }
}

/** The settings of one scope whose keys match, as the text of a configuration file. */
export async function gitSettingsText(cwd: string, scope: string[], keys: string): Promise<string> {
  const listing = await git(cwd, ['config', ...scope, '-z', '--get-regexp', keys]);
  const settings = [...listing.matchAll(/([^\0.]+)\.([^\0\n]+)\n([^\0]*)\0/g)];
  return settings.map(([, section, key, value]) => `[${section}]\n\t${key} = ${JSON.stringify(value)}\n`).join('');
}

async function headOf(cwd: string, gitDirectory: string): Promise<string> {
  const head = fs.readFileSync(path.join(gitDirectory, 'HEAD'), 'utf8');
  // A repository that keeps its refs in a reftable has only this placeholder in the file.
  if (!head.includes('refs/heads/.invalid')) return head;
  const branch = await git(cwd, ['symbolic-ref', '-q', 'HEAD']);
  return branch ? `ref: ${branch}` : git(cwd, ['rev-parse', 'HEAD']);
}
