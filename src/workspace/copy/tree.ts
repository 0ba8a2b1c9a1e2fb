import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { statOf } from '../files.js';
import { Pack, type Span } from './pack.js';
import { remove } from './remove.js';

interface Folder {
  kind: 'folder';
  children: Map<string, Entry>;
  inode: number;
  mode: number;
}
type File = Span & { kind: 'file'; mode: number };
type Entry = Folder | File | { kind: 'link'; target: string };

/** A folder that remembers what was put in it, and can return to exactly that. All paths are absolute. */
export class Tree {
  private readonly folders = new Map<string, Folder>();
  private readonly pack: Pack;
  private readonly clock: string;
  private sealedAtMs = 0;

  constructor(
    readonly top: string,
    storage: string,
  ) {
    this.pack = new Pack(path.join(storage, 'snapshot'));
    this.clock = path.join(storage, 'clock');
    fs.mkdirSync(top);
    this.folders.set(top, describeFolder(top));
  }

  addFolder(folder: string): void {
    this.folderAt(folder);
  }

  copyFile(source: string, file: string): void {
    this.addFolder(path.dirname(file));
    this.fill(source, file, fs.openSync(file, 'wx'));
  }

  /** Copies into a `file` that the caller has just made, and closes it. Gives the source's status as it was opened. */
  fill(source: string, file: string, descriptor: number): fs.Stats {
    let from: number | undefined;
    try {
      from = fs.openSync(source, 'r');
      const stat = fs.fstatSync(from);
      const mode = stat.mode & 0o777;
      // A new file has the usual mode already, and to set it costs a call.
      if ((mode & 0o755) !== 0o644) fs.fchmodSync(descriptor, mode);
      const { offset, length } = this.pack.addFrom(from, stat.size, descriptor);
      this.folderAt(path.dirname(file)).children.set(path.basename(file), { kind: 'file', offset, length, mode });
      return stat;
    } catch (error) {
      fs.unlinkSync(file);
      throw error;
    } finally {
      fs.closeSync(descriptor);
      if (from !== undefined) fs.closeSync(from);
    }
  }

  /** Replaces the file, keeping its mode, or adds it. */
  writeFile(file: string, bytes: Buffer | string): void {
    this.addFolder(path.dirname(file));
    remove(file);
    fs.writeFileSync(file, bytes, { mode: this.modeOf(file) });
    this.adopt(file);
  }

  addLink(link: string, target: string): void {
    const parent = this.folderAt(path.dirname(link));
    makeLink(link, target);
    parent.children.set(path.basename(link), { kind: 'link', target });
  }

  /** Says whether it did. */
  addLinkIfAbsent(link: string, target: string): boolean {
    if (this.kindOf(link)) return false;
    this.addLink(link, target);
    return true;
  }

  /** Takes in what another program made at `target`, or the fact that it is gone. */
  adopt(target: string): void {
    const siblings = this.folderAt(path.dirname(target)).children;
    const name = path.basename(target);
    const stat = statOf(target);
    if (!stat) siblings.delete(name);
    else if (stat.isSymbolicLink()) siblings.set(name, { kind: 'link', target: fs.readlinkSync(target) });
    else if (stat.isDirectory()) {
      this.addFolder(target);
      for (const child of fs.readdirSync(target)) this.adopt(path.join(target, child));
    } else {
      const descriptor = fs.openSync(target, 'r');
      siblings.set(name, { kind: 'file', mode: stat.mode & 0o777, ...this.pack.addFrom(descriptor, stat.size) });
      fs.closeSync(descriptor);
    }
  }

  /** Where each link leads. */
  destinations(): string[] {
    return [...this.folders].flatMap(([folder, { children }]) =>
      [...children.values()].flatMap((entry) => (entry.kind === 'link' ? path.resolve(folder, entry.target) : [])),
    );
  }

  kindOf(target: string): Entry['kind'] | undefined {
    return this.entryAt(target)?.kind;
  }

  modeOf(file: string): number | undefined {
    const entry = this.entryAt(file);
    return entry?.kind === 'file' ? entry.mode : undefined;
  }

  /** The remembered bytes, whatever is on disk now. */
  read(file: string): Buffer | undefined {
    const entry = this.entryAt(file);
    return entry?.kind === 'file' ? this.pack.read(entry) : undefined;
  }

  /** From here on, whatever touches an entry gives it a later change time, which no program can set back. */
  async seal(): Promise<void> {
    this.sealedAtMs = this.readClock();
    while (this.readClock() <= this.sealedAtMs) await delay(1);
  }

  /** The topmost paths that were added, removed or touched since the seal. */
  differences(): string[] {
    const found: string[] = [];
    const visit = (target: string, entry: Entry): void => {
      const stat = statOf(target);
      const touched = !stat || stat.ctimeMs > this.sealedAtMs;
      if (entry.kind !== 'folder' || !stat || stat.ino !== entry.inode || stat.mode !== entry.mode) {
        if (touched || entry.kind === 'folder') found.push(target);
        return;
      }
      const strays = touched ? fs.readdirSync(target).filter((name) => !entry.children.has(name)) : [];
      // A name that is not UTF-8 has no path that we can spell, so its whole folder goes.
      if (strays.some((name) => name.includes('\uFFFD'))) return void found.push(target);
      for (const name of strays) found.push(target + path.sep + name);
      for (const [name, child] of entry.children) visit(target + path.sep + name, child);
    };
    visit(this.top, this.folderAt(this.top));
    return found;
  }

  /** Restored files get a fresh modification time, so that no build tool takes them for what it last built. */
  async reset(): Promise<void> {
    const differences = this.differences();
    // All removals come first: where letter case is ignored, a stray name and a known one can be the same file.
    differences.forEach(remove);
    for (const target of differences) {
      const entry = this.entryAt(target);
      if (entry) this.restore(target, entry);
    }
    await this.seal();
  }

  close(): void {
    this.pack.close();
  }

  private restore(target: string, entry: Entry): void {
    if (entry.kind === 'link') return makeLink(target, entry.target);
    if (entry.kind === 'file') {
      const descriptor = fs.openSync(target, 'wx', entry.mode);
      this.pack.writeTo(entry, descriptor);
      return fs.closeSync(descriptor);
    }
    fs.mkdirSync(target);
    Object.assign(entry, describeFolder(target), { children: entry.children });
    for (const [name, child] of entry.children) this.restore(path.join(target, name), child);
  }

  private entryAt(target: string): Entry | undefined {
    return this.folders.get(target) ?? this.folders.get(path.dirname(target))?.children.get(path.basename(target));
  }

  private folderAt(target: string): Folder {
    const known = this.folders.get(target);
    if (known) return known;
    if (!target.startsWith(this.top + path.sep)) throw new Error(`${target} is outside the sandbox.`);
    const parent = this.folderAt(path.dirname(target));
    // A link in the folder's place fails here, so nothing is ever written through one.
    if (!statOf(target)?.isDirectory()) fs.mkdirSync(target);
    const folder = describeFolder(target);
    parent.children.set(path.basename(target), folder);
    this.folders.set(target, folder);
    return folder;
  }

  /** The file system's clock, which is coarser than ours. */
  private readClock(): number {
    fs.writeFileSync(this.clock, '.', { flag: 'a' });
    return fs.statSync(this.clock).ctimeMs;
  }
}

function describeFolder(folder: string): Folder {
  const stat = fs.lstatSync(folder);
  return { kind: 'folder', children: new Map(), inode: stat.ino, mode: stat.mode };
}

function makeLink(link: string, target: string): void {
  if (process.platform !== 'win32') return fs.symlinkSync(target, link);
  // Windows lets anyone make a junction, but a link to a file takes a privilege.
  const resolved = path.resolve(path.dirname(link), target);
  if (fs.statSync(resolved, { throwIfNoEntry: false })?.isFile()) fs.copyFileSync(resolved, link);
  else fs.symlinkSync(resolved, link, 'junction');
}
