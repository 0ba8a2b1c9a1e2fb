import fs from 'node:fs';
import path from 'node:path';
import type { TestRun } from '../../runners/test-run.js';
import { statOf } from '../../workspace/files.js';
import { namesIn } from '../../workspace/folders.js';
import { isDirect, realPathOf, within } from '../../workspace/paths.js';
import { escapeRegExp } from '../../workspace/text.js';
import { systemTmp } from '../confine/private-tmp.js';
import { credentialsAmong, standInFor } from '../credentials.js';
import { isToolState } from '../inventory.js';
import { megabyte } from '../limits.js';
import type { Prepared } from '../prepare.js';
import { remove } from '../../workspace/copy/remove.js';
import { complaintsOf, missingLines } from './failures.js';

/** A real file or folder that the user's own test run can see, and the sandbox has not got. */
export interface LeftOut {
  /** `package` is a dependency that the copy only links to. `beside` is what `..` or `/tmp` leads to. */
  origin: 'workspace' | 'package' | 'beside' | 'home';
  real: string;
  /** Where a run would look for it. */
  place: string;
  /** A trial gets it without its credentials and addresses, which still shows whether it matters. */
  isStandIn?: boolean;
}

/** Up to this it is copied, so that tests can write in it. Anything larger is linked, and can only be read. */
const mostCopied = { files: 5000, bytes: 64 * megabyte };
/** Of a crowded folder such as /tmp, the newest entries are tried. */
const mostOfFolder = 500;
const neverNeeded = /^(\.git|node_modules|__pycache__|\.DS_Store|closed-loop-[0-9a-f]{8}-\d+|\.closed-loop-\w+)$/;

/** Those of the workspace first. */
export function listLeftOut({ copy, home, tmp, confinement, ancestor, isOwn }: Prepared): LeftOut[] {
  const { tree, root, copyRoot } = copy;
  const absent = (origin: LeftOut['origin'], folder: string, places: string): LeftOut[] =>
    newest(folder).flatMap((name) => {
      const [real, place] = [path.join(folder, name), path.join(places, name)];
      const kind = tree.kindOf(place);
      if (
        real === root ||
        neverNeeded.test(name) ||
        (tmp.shown.has(real) && origin === 'beside' && places === tmp.folder)
      )
        return [];
      if (origin === 'workspace' && isOwn(within(root, real) ?? '')) return [];
      if (kind) return kind === 'folder' ? absent(origin, real, place) : [];
      return isToolState(name) || isCache(real) ? [] : [{ origin, real, place }];
    });
  const newest = (folder: string): string[] => {
    const names = namesIn(folder);
    if (names.length <= mostOfFolder || within(root, folder) !== undefined) return names;
    const changed = new Map(names.map((name) => [name, statOf(path.join(folder, name))?.mtimeMs ?? 0]));
    return names.sort((a, b) => (changed.get(b) ?? 0) - (changed.get(a) ?? 0)).slice(0, mostOfFolder);
  };
  return [
    ...absent('workspace', root, copyRoot),
    ...absent('beside', ancestor, tree.top),
    ...absent('home', home.real, home.folder),
    ...(confinement.wall?.hasNamespaces ? absent('beside', systemTmp, tmp.folder) : []),
  ];
}

/** Whether it takes a yes to give this to code that nobody has read. */
export function isPrivate({ origin, real }: LeftOut): boolean {
  if (origin === 'package') return false;
  return origin === 'home' || credentialsAmong(path.dirname(real), contentsOf(real).files).length > 0;
}

/** Whether the lines, which say that something is missing, name the item. */
export function isNamed({ origin, real, place }: LeftOut, lines: string): boolean {
  // Every red candidate asks this of every item, and most miss nothing.
  if (!lines) return false;
  const name = escapeRegExp(path.basename(real));
  const spellings = origin === 'workspace' ? [`(?<![\\w-])${name}`] : [`\\.\\.[\\\\/]${name}`, escapeRegExp(place)];
  if (path.dirname(real) === systemTmp) spellings.push(escapeRegExp(real));
  return new RegExp(`(${spellings.join('|')})(?![\\w-])`).test(lines);
}

/** For what no trial may have without a yes: those that a failure names, or whose variables it does. */
export function namedAmong(items: readonly LeftOut[], run: TestRun): LeftOut[] {
  const missing = missingLines(run);
  const words = new Set(complaintsOf(run).flatMap(({ text }) => text.match(/\w+/g) ?? []));
  const variablesOf = ({ real }: LeftOut): string[] =>
    statOf(real)?.isFile() ? (fs.readFileSync(real, 'utf8').match(/\b[A-Z][A-Z\d_]{2,}(?= *=)/g) ?? []) : [];
  return items.filter((item) => isNamed(item, missing) || variablesOf(item).some((name) => words.has(name)));
}

export function holds({ real }: LeftOut, file: string): boolean {
  return within(realPathOf(real), file) !== undefined;
}

export function isSmall({ real }: LeftOut): boolean {
  return contentsOf(real).isWhole;
}

/** For the next run alone. */
export function linkIn({ confinement }: Prepared, { real, place }: LeftOut): void {
  if (isDirect(place) && !statOf(place)) fs.symlinkSync(confinement.pathTo(real), place, 'junction');
}

/** For the next run alone, unless the tree adopts it. The files keep their age, so a build tool sees what is stale. */
export function putIn(prepared: Prepared, item: LeftOut): void {
  // A patch can put a link in the place of a folder above.
  if (!isDirect(item.place)) return;
  remove(item.place);
  fs.mkdirSync(path.dirname(item.place), { recursive: true });
  if (item.origin !== 'package' && !isSmall(item)) return linkIn(prepared, item);
  const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopyable };
  fs.cpSync(fs.realpathSync(item.real), item.place, options);
}

/** For the next run alone. The item must be small. */
export function putStandIn(prepared: Prepared, item: LeftOut): void {
  putIn(prepared, item);
  const folder = path.dirname(item.real);
  for (const file of credentialsAmong(folder, contentsOf(item.real).files)) {
    const place = path.join(path.dirname(item.place), file);
    if (!isDirect(place)) continue;
    remove(place);
    fs.writeFileSync(place, standInFor(file, fs.readFileSync(path.join(folder, file))));
  }
}

/** The first files at or below `real`, relative to its folder, and whether those are all. */
function contentsOf(real: string): { files: string[]; isWhole: boolean } {
  const files: string[] = [];
  let bytes = 0;
  const visit = (file: string, stat: fs.Stats | undefined): boolean => {
    if (stat?.isDirectory())
      return namesIn(file).every((name) => visit(path.join(file, name), statOf(path.join(file, name))));
    if (stat?.isFile()) files.push(within(path.dirname(real), file) ?? '');
    bytes += stat?.size ?? 0;
    return files.length <= mostCopied.files && bytes <= mostCopied.bytes;
  };
  const isWhole = fs.existsSync(real) && visit(real, fs.statSync(real));
  return { files, isWhole };
}

function isCopyable(file: string): boolean {
  const stat = statOf(file);
  try {
    if (!stat?.isSymbolicLink()) fs.accessSync(file, fs.constants.R_OK);
  } catch {
    return false;
  }
  return Boolean(stat && (stat.isFile() || stat.isDirectory() || stat.isSymbolicLink()));
}

/** macOS asks the user when a program looks into Documents and the like, so only the usual places of caches are tried. */
function isCache(real: string): boolean {
  return /[\\/](\.[^\\/]+|\.cache[\\/][^\\/]+|target)$/.test(real) && fs.existsSync(path.join(real, 'CACHEDIR.TAG'));
}
