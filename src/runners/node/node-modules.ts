import fs from 'node:fs';
import path from 'node:path';
import type { FileEntry } from '../../workspace/files.js';
import { realPathOf, within } from '../../workspace/paths.js';
import { type Copy, copyEntries, copyLink, walk } from '../../workspace/copy/copy.js';
import { linkInstalledCopies } from './installed-copies.js';

/** Below this, copying everything takes about as long as starting Node, and leaves no link to write through. */
export const wholeCopyLimit = { files: 1000, bytes: 20 * 1024 * 1024 };

// Other dot entries are caches, or tell a package manager that the folder is as it installed it.
const keptDotEntries = new Set(['.bin', '.pnpm', '.store', '.bun', '.prisma', '.yarn-state.yml']);
const stores = new Set(['.pnpm', '.store', '.bun']);

export interface NodeModules {
  /** Root-relative packages that are links to the workspace's own. */
  linked: string[];
  hasWorkspacePackages: boolean;
}

/** What one or more `node_modules` folders hold, by root-relative path. */
interface Listing {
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
  const listing: Listing = { packages: [], others: [] };
  for (const folder of folders) {
    tree.addFolder(path.join(copyRoot, folder));
    list(root, folder, listing);
  }
  const isAbsent = (relative: string): boolean => !tree.kindOf(path.join(copyRoot, relative));
  const replaced = linkInstalledCopies(copy, folders, listing.packages);
  listing.packages = listing.packages.filter((folder) => !replaced.includes(folder));
  const workspaceLinks = listing.others.filter((entry) => isWorkspaceLink(root, entry)).map((entry) => entry.path);
  const workspaceNames = [...workspaceLinks, ...replaced].map(nameOf);

  // Node follows a link before it resolves imports, so a linked package would import the workspace's real source,
  // or a second instance of a copied package.
  const copied = fitsWholeCopy(root, listing.packages)
    ? new Set(listing.packages)
    : new Set([
        ...dependentsOf(root, [...workspaceNames, ...selfWriting], listing.packages),
        ...listing.packages.filter((folder) => selfWriting.includes(nameOf(folder))),
      ]);
  const linked = listing.packages.filter((folder) => !copied.has(folder) && isAbsent(folder));
  const linkedSet = new Set(linked);
  for (const folder of listing.packages) {
    if (linkedSet.has(folder)) tree.addLink(path.join(copyRoot, folder), path.join(root, folder));
    else
      await copyEntries(
        copy,
        [...walk(root, folder)].filter((entry) => isAbsent(entry.path)),
      );
  }
  for (const entry of listing.others.filter((other) => isAbsent(other.path))) {
    if (entry.kind === 'link') copyLink(copy, entry.path);
    else tree.copyFile(path.join(root, entry.path), path.join(copyRoot, entry.path));
  }
  return { linked, hasWorkspacePackages: workspaceNames.length > 0 };
}

function list(root: string, folder: string, listing: Listing): void {
  for (const child of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const { name } = child;
    const relative = `${folder}/${name}`;
    if (name.startsWith('.') && !keptDotEntries.has(name)) continue;
    if (child.isSymbolicLink()) listing.others.push({ path: relative, kind: 'link', bytes: 0 });
    else if (child.isFile()) listing.others.push({ path: relative, kind: 'file', bytes: 0 });
    else if (!child.isDirectory()) continue;
    else if (holdsPackages(folder, name)) list(root, relative, listing);
    else listing.packages.push(relative);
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
  let { files, bytes } = wholeCopyLimit;
  for (const folder of packages) {
    for (const entry of walk(root, folder)) if (--files < 0 || (bytes -= entry.bytes) < 0) return false;
  }
  return true;
}

/** The packages that depend on one of `names`, directly or through others. */
function dependentsOf(root: string, names: string[], packages: string[]): Set<string> {
  const dependents = new Set<string>();
  if (names.length === 0) return dependents;
  const needs = new Map(packages.map((folder) => [folder, dependenciesOf(root, folder)]));
  // A set also visits what is added to it during the loop.
  const reached = new Set(names);
  for (const name of reached) {
    for (const [folder, dependencies] of needs) {
      if (!dependencies.has(name)) continue;
      dependents.add(folder);
      reached.add(nameOf(folder));
    }
  }
  return dependents;
}

function dependenciesOf(root: string, folder: string): Set<string> {
  const inStore = stores.has(path.posix.basename(path.posix.dirname(folder)));
  const manifest = path.join(root, folder, inStore ? `node_modules/${nameOf(folder)}` : '', 'package.json');
  try {
    const fields = JSON.parse(fs.readFileSync(manifest, 'utf8')) as Record<string, object | undefined>;
    return new Set(Object.keys({ ...fields.dependencies, ...fields.peerDependencies, ...fields.optionalDependencies }));
  } catch {
    return new Set();
  }
}

/** `node_modules/@scope/name` and `node_modules/.pnpm/@scope+name@1.0.0` both hold `@scope/name`. */
function nameOf(folder: string): string {
  const below = folder.replace(/^.*node_modules\//, '');
  return /^\.\w+\/(@?[^@]+)@/.exec(below)?.[1]?.replace('+', '/') ?? below;
}
