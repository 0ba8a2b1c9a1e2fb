import fs from 'node:fs';
import path from 'node:path';
import { readPackage } from './package.js';
import { isUnder, realPathOf, within } from '../../workspace/paths.js';
import { type Copy, walk } from '../../workspace/copy/copy.js';

/** A `file:` dependency on a folder of the workspace, which the package manager copied. Paths are root-relative. */
interface InstalledCopy {
  /** Where Node looks for it. */
  entry: string;
  /** Where its files are, which under pnpm is in the store. */
  installed: string;
  source: string;
  project: string;
}

/**
 * pnpm, Yarn and `npm --install-links` copy a `file:` dependency, and no patch to its source arrives in that copy.
 * Links each to its source where that can stand for it, and warns of the others. Gives the entries that it linked.
 */
export function linkInstalledCopies(copy: Copy, folders: readonly string[], packages: readonly string[]): string[] {
  const { copyRoot, tree } = copy;
  const found = folders.flatMap((folder) => installedIn(copy, folder));
  const linked = found.filter((one) => canUseSource(copy, one, folders));
  for (const { entry, source } of linked) {
    const link = path.join(copyRoot, entry);
    tree.addLink(link, path.relative(path.dirname(link), path.join(copyRoot, source)));
  }

  const inStore = packages.flatMap((folder) => {
    const [, project = '', name] = /^(.*)node_modules\/\.pnpm\/[^/]+@file\+([^/_]+)/.exec(folder) ?? [];
    return name && !found.some((one) => isUnder(folder, one.installed)) ? [project + name.replaceAll('+', '/')] : [];
  });
  const unlinked = found.filter((one) => !linked.includes(one)).map((one) => one.source);
  for (const source of new Set([...unlinked, ...inStore])) {
    if (tree.kindOf(path.join(copyRoot, source)) !== 'folder') continue;
    copy.onNotice?.(
      `${source || 'The project'} is installed as a copy, so tests that import it by name do not see a patch to it. ` +
        'Depend on it with "workspace:" or "link:" instead of "file:".',
    );
  }
  return linked.map(({ entry }) => entry);
}

function installedIn({ root, copyRoot, tree }: Copy, folder: string): InstalledCopy[] {
  const project = path.posix.dirname(folder);
  const manifest = readPackage(root, project);
  return Object.entries({ ...manifest?.dependencies, ...manifest?.devDependencies }).flatMap(([name, version]) => {
    const written = /^(?:file:|(?=\.\.?\/))(.+)/.exec(String(version))?.[1];
    const entry = `${folder}/${name}`;
    if (!written || !fs.existsSync(path.join(root, entry))) return [];
    const source = within(root, realPathOf(path.resolve(root, project, written)));
    const installed = within(root, realPathOf(path.join(root, entry)));
    if (source === undefined || !installed || installed === source) return [];
    return tree.kindOf(path.join(copyRoot, source)) === 'folder' ? [{ entry, installed, source, project }] : [];
  });
}

/** The source has to hold each installed file, built ones too, and to find its own dependencies from where it is. */
function canUseSource({ root, copyRoot, tree }: Copy, one: InstalledCopy, folders: readonly string[]): boolean {
  const { entry, installed, source, project } = one;
  if (tree.kindOf(path.join(copyRoot, entry))) return false;
  const manifest = readPackage(root, source);
  const needs = Object.keys({ ...manifest?.dependencies, ...manifest?.peerDependencies });
  const hasOwn = folders.includes(path.posix.join(source, 'node_modules'));
  const isHoisted = installed === entry && (project === '.' || isUnder(project, source));
  if (needs.length > 0 && !hasOwn && !isHoisted) return false;
  return [...walk(root, installed)]
    .map((file) => file.path.slice(installed.length + 1))
    .every((file) => (hasOwn && file.startsWith('node_modules/')) || tree.kindOf(path.join(copyRoot, source, file)));
}
