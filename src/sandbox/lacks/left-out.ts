import fs from 'node:fs';
import path from 'node:path';
import { mayAccess, readText } from '../../runners/folder.js';
import type { TestRun } from '../../runners/test-run.js';
import { remove } from '../../workspace/copy/remove.js';
import { statOf } from '../../workspace/files.js';
import { namesIn } from '../../workspace/folders.js';
import { isDirect, realPathOf, within } from '../../workspace/paths.js';
import { escapeRegExp } from '../../workspace/text.js';
import { systemTmp } from '../confine/private-tmp.js';
import { credentialsAmong, standInFor } from '../credentials.js';
import { isToolState } from '../inventory.js';
import { megabyte } from '../limits.js';
import type { Prepared } from '../prepare.js';
import { complaintsOf, missingLines } from './failures.js';

/** `package` is a dependency that the copy only links to. `beside` is what `..` or `/tmp` leads to. */
type Origin = 'workspace' | 'package' | 'beside' | 'home';

/** The first files at or below a path, relative to its folder, and whether those are all. */
interface Contents {
  files: string[];
  isWhole: boolean;
}

/** Up to this it is copied, so that tests can write in it. Anything larger is linked, and can only be read. */
const mostCopied = { files: 5000, bytes: 64 * megabyte };
/** Of a crowded folder such as /tmp, the newest entries are tried. */
const mostOfFolder = 500;
const neverNeeded = /^(\.git|node_modules|__pycache__|_logs|\.DS_Store|closed-loop-[0-9a-f]{8}-\d+|\.closed-loop-\w+)$/;
/** macOS asks the user when a program looks into Documents and the like, so only the usual places of caches are tried. */
const mayBeCache = /[\\/](\.[^\\/]+|\.cache[\\/][^\\/]+|target)$/;

/** A real file or folder that the user's own test run can see, and the sandbox has not got. It is walked once. */
export class LeftOut {
  private contents?: Contents;
  private secretFiles?: string[];

  constructor(
    readonly origin: Origin,
    readonly real: string,
    /** Where a run would look for it. */
    readonly place: string,
  ) {}

  get isSmall(): boolean {
    return this.walk().isWhole;
  }

  /** Whether it takes a yes to give this to code that nobody has read. */
  get isPrivate(): boolean {
    return this.origin === 'home' || (this.origin !== 'package' && this.credentials().length > 0);
  }

  /** Whether the lines, which say that something is missing, name it. */
  isNamedIn(lines: string): boolean {
    // Every red candidate asks this of every item, and most miss nothing.
    if (!lines) return false;
    const { origin, real, place } = this;
    const name = escapeRegExp(path.basename(real));
    const spellings = origin === 'workspace' ? [`(?<![\\w-])${name}`] : [`\\.\\.[\\\\/]${name}`, escapeRegExp(place)];
    if (path.dirname(real) === systemTmp) spellings.push(escapeRegExp(real));
    return new RegExp(`(${spellings.join('|')})(?![\\w-])`).test(lines);
  }

  holds(file: string): boolean {
    return within(realPathOf(this.real), file) !== undefined;
  }

  /** Like the other ways to put it in, this lasts for the next run alone, unless the tree adopts it. */
  linkIn({ confinement, tmp }: Prepared): void {
    const { real, place } = this;
    const target = confinement.wall?.hasNamespaces ? tmp.pathTo(real) : real;
    if (isDirect(place) && !statOf(place)) fs.symlinkSync(target, place, 'junction');
  }

  /** The files keep their age, so a build tool sees what is stale. */
  copyIn(prepared: Prepared): void {
    // A patch can put a link in the place of a folder above.
    if (!isDirect(this.place)) return;
    remove(this.place);
    fs.mkdirSync(path.dirname(this.place), { recursive: true });
    if (this.origin !== 'package' && !this.isSmall) return this.linkIn(prepared);
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopyable };
    fs.cpSync(fs.realpathSync(this.real), this.place, options);
  }

  /** A copy without its credentials and addresses, which still shows whether it matters. It must be small. */
  standIn(prepared: Prepared): void {
    this.copyIn(prepared);
    for (const file of this.credentials()) {
      const place = path.join(path.dirname(this.place), file);
      if (!isDirect(place)) continue;
      remove(place);
      fs.writeFileSync(place, standInFor(file, fs.readFileSync(path.join(path.dirname(this.real), file))));
    }
  }

  private credentials(): string[] {
    this.secretFiles ??= credentialsAmong(path.dirname(this.real), this.walk().files);
    return this.secretFiles;
  }

  private walk(): Contents {
    this.contents ??= contentsOf(this.real);
    return this.contents;
  }
}

/** Those of the workspace first. */
export function listLeftOut({ copy, home, tmp, confinement, neighbours, inventory }: Prepared): LeftOut[] {
  const { tree, root, copyRoot } = copy;
  const absent = (origin: Origin, folder: string, places: string): LeftOut[] =>
    (within(root, folder) === undefined ? newestIn(folder) : namesIn(folder)).flatMap((name) => {
      const [real, place] = [path.join(folder, name), path.join(places, name)];
      const isMounted = places === tmp.folder && tmp.shown.has(real);
      if (real === root || isMounted || neverNeeded.test(name)) return [];
      if (origin === 'workspace' && inventory.isOwn(within(root, real) ?? '')) return [];
      const kind = tree.kindOf(place);
      if (kind) return kind === 'folder' ? absent(origin, real, place) : [];
      const isCache = mayBeCache.test(real) && fs.existsSync(path.join(real, 'CACHEDIR.TAG'));
      return isCache || isToolState(name) ? [] : [new LeftOut(origin, real, place)];
    });
  return [
    ...absent('workspace', root, copyRoot),
    ...absent('beside', neighbours.ancestor, tree.top),
    ...absent('home', home.real, home.folder),
    ...(confinement.wall?.hasNamespaces ? absent('beside', systemTmp, tmp.folder) : []),
  ];
}

/** For what no trial may have without a yes: those that a failure names, or whose variables it does. */
export function namedAmong(items: readonly LeftOut[], run: TestRun): LeftOut[] {
  const missing = missingLines(run);
  const words = new Set(complaintsOf(run).flatMap(({ message }) => message.match(/\w+/g) ?? []));
  const variablesOf = ({ real }: LeftOut): string[] =>
    statOf(real)?.isFile() ? (readText(real).match(/\b[A-Z][A-Z\d_]{2,}(?= *=)/g) ?? []) : [];
  return items.filter((item) => item.isNamedIn(missing) || variablesOf(item).some((name) => words.has(name)));
}

function newestIn(folder: string): string[] {
  const names = namesIn(folder);
  if (names.length <= mostOfFolder) return names;
  const dated = names.map((name) => ({ name, changedMs: statOf(path.join(folder, name))?.mtimeMs ?? 0 }));
  dated.sort((a, b) => b.changedMs - a.changedMs);
  return dated.slice(0, mostOfFolder).map(({ name }) => name);
}

function contentsOf(real: string): Contents {
  const files: string[] = [];
  let bytes = 0;
  const visit = (file: string, stat = statOf(file)): boolean => {
    if (stat?.isDirectory()) return namesIn(file).every((name) => visit(path.join(file, name)));
    if (stat?.isFile()) files.push(within(path.dirname(real), file) ?? '');
    bytes += stat?.size ?? 0;
    return files.length <= mostCopied.files && bytes <= mostCopied.bytes;
  };
  const isWhole = fs.existsSync(real) && visit(real, fs.statSync(real));
  return { files, isWhole };
}

function isCopyable(file: string): boolean {
  const stat = statOf(file);
  if (stat?.isSymbolicLink()) return true;
  return Boolean(stat?.isFile() || stat?.isDirectory()) && mayAccess(file, fs.constants.R_OK);
}
