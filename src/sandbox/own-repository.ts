import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../runners/folder.js';
import { git } from '../workspace/git.js';
import type { Copy } from '../workspace/copy/copy.js';

// Remotes, hooks and filters stay behind: through them a test could reach beyond the sandbox.
const keptSettings = '^(user\\.(name|email)|core\\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode))$';
const sha256Format = '[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n';

/**
 * Gives a root-relative folder of the copy a repository with the workspace's history, refs and index, which borrows the
 * objects and writes only to itself. `git clone --shared` would fetch a shallow repository whole, and would lose what
 * is staged. Returns the folder of git's data that it borrows from, which all linked worktrees share.
 */
export async function addRepository(
  { root, copyRoot, tree }: Copy,
  folder: string,
  excluded: string[],
): Promise<string> {
  const cwd = path.join(root, folder);
  const [places, branch, refs, settings] = await Promise.all([
    git(cwd, ['rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-object-format']),
    git(cwd, ['symbolic-ref', '-q', 'HEAD']),
    git(cwd, ['for-each-ref', '--format=%(objectname) %(refname)']),
    gitSettingsText(cwd, ['--local'], keptSettings),
  ]);
  const [gitDirectory = '', commonAsPrinted = '', objectFormat] = places.split(/\r?\n/);
  const common = path.resolve(cwd, commonAsPrinted);

  const own = path.join(copyRoot, folder, '.git');
  const write = (name: string, text: string): void => tree.writeFile(path.join(own, name), text);
  write('HEAD', branch ? `ref: ${branch}` : await git(cwd, ['rev-parse', 'HEAD']));
  write('packed-refs', refs);
  write('config', `${objectFormat === 'sha256' ? sha256Format : ''}[gc]\n\tauto = 0\n${settings}`);
  write('objects/info/alternates', `${path.join(common, 'objects')}\n`);
  write('info/exclude', [readText(common, 'info', 'exclude'), ...excluded.map((name) => `/${name}`), ''].join('\n'));
  for (const empty of ['refs/heads', 'refs/tags', 'hooks']) tree.addFolder(path.join(own, empty));

  const indexes = fs.readdirSync(gitDirectory).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const source of [...indexes.map((name) => path.join(gitDirectory, name)), path.join(common, 'shallow')]) {
    if (fs.existsSync(source)) tree.copyFile(source, path.join(own, path.basename(source)));
  }
  return common;
}

/** The settings of one scope whose keys match, as the text of a configuration file. */
export async function gitSettingsText(cwd: string, scope: string[], keys: string): Promise<string> {
  const listing = await git(cwd, ['config', ...scope, '-z', '--get-regexp', keys]);
  const settings = [...listing.matchAll(/([^\0.]+)\.([^\0\n]+)\n([^\0]*)\0/g)];
  return settings.map(([, section, key, value]) => `[${section}]\n\t${key} = ${JSON.stringify(value)}\n`).join('');
}
