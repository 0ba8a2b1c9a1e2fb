import path from 'node:path';
import { type Copy, copyEntries, copyLink, walk } from '../../workspace/copy/copy.js';
import type { FileEntry } from '../../workspace/files.js';
import { readChildren } from '../../workspace/folders.js';
import { realPathOf, within } from '../../workspace/paths.js';
import { linkInstalledCopies } from './installed-copies.js';
import { readPackage } from './package.js';

/** Below this, copying everything takes about as long as starting Node, and leaves no link to write through. */
export const wholeCopyLimit = { files: 1000, bytes: 20 * 1024 * 1024 };

// Other dot entries are caches, or tell a package manager that the folder is as it installed it.
const keptDotEntries = new Set(['.bin', '.pnpm', '.store', '.bun', '.prisma', '.yarn-state.yml']);
const stores = new Set(['.pnpm', '.store', '.bun']);

interface NodeModules {
  /** Root-relative packages that are links to the workspace's own. */
  linked: string[];
  hasWorkspacePackages: boolean;
}

/** What one or more `node_modules` folders hold, by root-relative path. */
interface Contents {
  /** Real folders: a package, or an entry of pnpm's store. */
  packages: string[];
  /** Links and launchers. */
  others: FileEntry[];
}

/**
 * Gives the copy real `node_modules` folders with a link for each package. Tools then write their caches in the copy,
 * an install there removes only links, and the links of a monorepo lead to the copy's packages. The packages
 * named in `selfWriting` are copied.
 */
export async function addNodeModules(
  copy: Copy,
  folders: readonly string[],
  selfWriting: readonly string[],
): Promise<NodeModules> {
  const { root, copyRoot, tree } = copy;
  const contents: Contents = { packages: [], others: [] };
  for (const folder of folders) {
    tree.addFolder(path.join(copyRoot, folder));
    list(root, folder, contents);
  }
  const isAbsent = (relative: string): boolean => !tree.kindOf(path.join(copyRoot, relative));
  const replaced = linkInstalledCopies(copy, folders, contents.packages);
  const packages = contents.packages.filter((folder) => !replaced.includes(folder));
  const workspaceLinks = contents.others.filter((entry) => isWorkspaceLink(root, entry)).map((entry) => entry.path);
  const workspaceNames = [...workspaceLinks, ...replaced].map(nameOf);

  const copied = fitsWholeCopy(root, packages)
    ? new Set(packages)
    : mustBeCopied(root, packages, workspaceNames, selfWriting);
  const linked: string[] = [];
  for (const folder of packages) {
    if (!copied.has(folder) && isAbsent(folder)) {
      tree.addLink(path.join(copyRoot, folder), path.join(root, folder));
      linked.push(folder);
      continue;
    }
    const absent = [...walk(root, folder)].filter((entry) => isAbsent(entry.path));
    await copyEntries(copy, absent);
  }
  for (const entry of contents.others.filter((other) => isAbsent(other.path))) {
    if (entry.kind === 'link') copyLink(copy, entry.path);
    else tree.copyFile(path.join(root, entry.path), path.join(copyRoot, entry.path));
  }
  return { linked, hasWorkspacePackages: workspaceNames.length > 0 };
}

function list(root: string, folder: string, contents: Contents): void {
  for (const child of readChildren(path.join(root, folder))) {
    const { name } = child;
    const relative = `${folder}/${name}`;
    if (name.startsWith('.') && !keptDotEntries.has(name)) continue;
    if (child.isSymbolicLink()) contents.others.push({ path: relative, kind: 'link', bytes: 0 });
    else if (child.isFile()) contents.others.push({ path: relative, kind: 'file', bytes: 0 });
    else if (!child.isDirectory()) continue;
    else if (holdsPackages(folder, name)) list(root, relative, contents);
    else contents.packages.push(relative);
  }
}

function holdsPackages(folder: string, name: string): boolean {
  if (stores.has(path.posix.basename(folder))) return name === 'node_modules';
  return name.startsWith('@') || name === '.bin' || stores.has(name);
}

function isWorkspaceLink(root: string, entry: FileEntry): boolean {
  if (entry.kind !== 'link' || entry.path.includes('/.bin/')) return false;
  const destination = within(root, realPathOf(path.join(root, entry.path)));
  return destination !== undefined && !destination.split('/').includes('node_modules');
}

function fitsWholeCopy(root: string, packages: string[]): boolean {
  const size = { files: 0, bytes: 0 };
  for (const folder of packages) {
    for (const entry of walk(root, folder)) {
      size.files++;
      size.bytes += entry.bytes;
      if (size.files > wholeCopyLimit.files || size.bytes > wholeCopyLimit.bytes) return false;
    }
  }
  return true;
}

/**
 * The packages in `selfWriting`, and those that depend on them or on the workspace's own, directly or through others.
 * Node follows a link before it resolves imports, so these would import the real source, or a second instance of a copy.
 */
function mustBeCopied(root: string, packages: string[], own: string[], selfWriting: readonly string[]): Set<string> {
  const copied = new Set(packages.filter((folder) => selfWriting.includes(nameOf(folder))));
  const reached = new Set([...own, ...selfWriting]);
  const needs = reached.size > 0 ? packages.map((folder) => ({ folder, names: dependenciesOf(root, folder) })) : [];
  // A set also visits what is added to it during the loop.
  for (const name of reached) {
    for (const { folder } of needs.filter(({ names }) => names.has(name))) {
      copied.add(folder);
      reached.add(nameOf(folder));
    }
  }
  return copied;
}

function dependenciesOf(root: string, folder: string): Set<string> {
  const inStore = stores.has(path.posix.basename(path.posix.dirname(folder)));
  const found = readPackage(root, inStore ? `${folder}/node_modules/${nameOf(folder)}` : folder);
  return new Set(Object.keys({ ...found?.dependencies, ...found?.peerDependencies, ...found?.optionalDependencies }));
}

/** `node_modules/@scope/name` and `node_modules/.pnpm/@scope+name@1.0.0` both hold `@scope/name`. */
function nameOf(folder: string): string {
  const below = folder.replace(/^.*node_modules\//, '');
  return /^\.\w+\/(@?[^@]+)@/.exec(below)?.[1]?.replace('+', '/') ?? below;
}
