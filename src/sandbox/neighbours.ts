import fs from 'node:fs';
import path from 'node:path';
import { ecosystems } from '../runners/ecosystems.js';
import { readText } from '../runners/folder.js';
import { type FileEntry, statOf } from '../workspace/files.js';
import { isDirect, within } from '../workspace/paths.js';
import { escapeRegExp } from '../workspace/text.js';
import type { Copy } from '../workspace/copy/copy.js';

/** Folders outside the workspace that its manifests reach with `..`, such as a Go `replace` or a Cargo `path`. */
export interface Neighbours {
  /** The lowest folder that holds the workspace and all of them. The sandbox repeats the way down from it. */
  ancestor: string;
  folders: string[];
  /** Root-relative manifests that name the workspace by its absolute path, so that a build would read the real source. */
  absoluteManifests: string[];
}

const manifestNames = ecosystems.flatMap(({ sandbox }) => sandbox?.linkingManifests ?? []);
const pathInManifest = /"((?:\.\.|\/|[A-Z]:)[^"\n]*)"|'((?:\.\.|\/)[^'\n]*)'|(?<=\s)((?:\.\.|\/)[^\s)]*)/g;

export function findNeighbours(root: string, entries: readonly FileEntry[]): Neighbours {
  const listed = entries.filter((entry) => manifestNames.includes(path.posix.basename(entry.path)));
  // A set also visits what is added to it during the loop: a neighbour can have neighbours.
  const manifests = new Set(listed.map((entry) => path.join(root, entry.path)));
  const folders = new Set<string>();
  const absoluteManifests = new Set<string>();
  // Code reaches beside the repository too, with `../shared` or `../../shared`.
  let ancestor = path.dirname(path.dirname(root));
  for (const manifest of manifests) {
    for (const written of pathsIn(manifest)) {
      const folder = path.resolve(path.dirname(manifest), written);
      const found = manifestNames.map((name) => path.join(folder, name)).filter((file) => fs.existsSync(file));
      if (found.length === 0) continue;
      if (within(root, folder) !== undefined) {
        const own = within(root, manifest);
        if (own && path.isAbsolute(written)) absoluteManifests.add(own);
      } else if (!path.isAbsolute(written) && within(folder, root) === undefined) {
        folders.add(folder);
        found.forEach((file) => manifests.add(file));
        while (within(ancestor, folder) === undefined) ancestor = path.dirname(ancestor);
      }
    }
  }
  return { ancestor, folders: [...folders].sort(), absoluteManifests: [...absoluteManifests] };
}

/** Links each neighbour where the copy expects it. */
export function linkNeighbours({ root, tree }: Copy, { ancestor, folders }: Neighbours): void {
  for (let folder of folders) {
    // A neighbour may need the folders above it, as a member of a Cargo workspace does.
    while (within(path.dirname(folder), root) === undefined) folder = path.dirname(folder);
    tree.addLinkIfAbsent(path.join(tree.top, path.relative(ancestor, folder)), folder);
  }
}

/** For one run, leads the manifests that name the workspace by its absolute path to the copy. */
export function redirectManifests({ root, copyRoot }: Copy, { absoluteManifests }: Neighbours): void {
  const mention = new RegExp(`${escapeRegExp(root)}(?![\\w.-])`, 'g');
  for (const file of absoluteManifests.map((manifest) => path.join(copyRoot, manifest))) {
    if (!isDirect(file) || !statOf(file)?.isFile()) continue;
    const redirected = readText(file).replace(mention, () => copyRoot);
    fs.writeFileSync(file, redirected);
  }
}

function pathsIn(manifest: string): string[] {
  return [...readText(manifest).matchAll(pathInManifest)].flatMap((match) => match.slice(1).find(Boolean) ?? []);
}
