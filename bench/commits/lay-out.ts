import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { git, makeFolder } from '../../test/support/repository.js';

/** No other ignored file is taken from a clone, as its build output would hold the authors' code. */
const dependencies = ['node_modules', '.venv'];
/** An editable install may write this into a package, which does not load without it. */
const versionFiles = ':(glob)src/*/_version.py';

/**
 * Makes `root` a repository whose history ends at the commit's parent, with the commit as uncommitted work: all of it,
 * or its changes to `files`.
 */
export function layOutCommit(clone: string, commit: string, root: string, files?: string[]): void {
  const parent = git(clone, 'rev-parse', `${commit}^`).trim();
  fs.mkdirSync(root, { recursive: true });
  git(root, 'init', '-q', '-b', 'main');
  const pack = path.join(root, '.git/objects/pack/pack');
  execaSync('git', ['pack-objects', '-q', '--revs', '--window=0', pack], { cwd: clone, input: `${parent}\n` });
  git(root, 'reset', '-q', '--hard', parent);
  const change = execaSync('git', ['diff-tree', '--binary', parent, commit, '--', ...(files ?? [])], {
    cwd: clone,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  if (files?.length !== 0) execaSync('git', ['apply', '--whitespace=nowarn'], { cwd: root, input: change.stdout });

  // Maven's `target` is all build output. Cargo's holds the compiled dependencies too.
  const folders = fs.existsSync(path.join(root, 'Cargo.toml')) ? [...dependencies, 'target'] : dependencies;
  fs.mkdirSync(path.join(root, '.git/info'), { recursive: true });
  fs.appendFileSync(path.join(root, '.git/info/exclude'), folders.map((name) => `/${name}/\n`).join(''));
  for (const name of folders.filter((name) => fs.existsSync(path.join(clone, name)))) copyDependency(clone, root, name);
  for (const file of git(clone, 'ls-files', '-z', '--others', '--', versionFiles).split('\0').filter(Boolean))
    fs.cpSync(path.join(clone, file), path.join(root, file));
}

/** Gives `use` a folder in which `layOut` has put a task, and removes it afterwards. */
export async function inLayout<T>(layOut: (root: string) => void, use: (root: string) => Promise<T>): Promise<T> {
  const root = makeFolder();
  try {
    layOut(root);
    return await use(root);
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

export function changedFiles(clone: string, commit: string): string[] {
  return git(clone, 'diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit).split('\0').filter(Boolean);
}

/** Empty where the commit has no such file. */
export function textAt(clone: string, commit: string, file: string): string {
  return git(clone, 'ls-tree', commit, '--', file) && git(clone, 'cat-file', 'blob', `${commit}:${file}`);
}

function copyDependency(clone: string, root: string, relative: string): void {
  const [from, to] = [path.join(clone, relative), path.join(root, relative)];
  const stat = fs.lstatSync(from);
  if (stat.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
  else if (stat.isDirectory()) {
    fs.mkdirSync(to);
    for (const name of fs.readdirSync(from)) copyDependency(clone, root, `${relative}/${name}`);
  } else if (/^\.venv\/(bin\/.*|.*\.pth)$/.test(relative)) {
    // A venv's scripts and its editable install name the clone, and must run the task's code.
    const [oldRoot, newRoot] = [clone, root].map((folder) => Buffer.from(folder).toString('latin1'));
    const text = fs.readFileSync(from, 'latin1').split(oldRoot).join(newRoot);
    fs.writeFileSync(to, text, { encoding: 'latin1', mode: stat.mode });
  } else if (!isLinked(from, to, relative)) fs.cpSync(from, to, { preserveTimestamps: true });
}

/** Cargo writes its files in place, which would reach the clone through a link. No link crosses file systems. */
function isLinked(from: string, to: string, relative: string): boolean {
  if (relative.startsWith('target/')) return false;
  try {
    fs.linkSync(from, to);
    return true;
  } catch {
    return false;
  }
}
