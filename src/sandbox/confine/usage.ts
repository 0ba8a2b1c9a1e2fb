import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../../runners/folder.js';
import { namesIn } from '../../workspace/folders.js';
import { systemTable } from './services.js';

interface ProcessRow {
  pid: number;
  parent: number;
  /** The session, or the process group: an orphan keeps it. */
  group: number;
  bytes: number;
}

/** The unit of a file's `blocks`, whatever the disk's own. */
const blockBytes = 512;
const psListing = ['ps', '-axo', 'pid=,ppid=,pgid=,rss='];
const windowsListing =
  'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.ParentProcessId) 0 $([int64]($_.WorkingSetSize/1KB))" }';

/** The process `pid`, and all that it has started. `strangers` remembers the others, so that Linux's are read only once. */
export async function familyOf(pid: number, strangers = new Set<string>()): Promise<ProcessRow[]> {
  const listing = process.platform === 'win32' ? ['powershell', '-NoProfile', '-Command', windowsListing] : psListing;
  if (process.platform !== 'linux') return familyIn(rowsInListing(await systemTable(listing)), pid);
  const names = namesIn('/proc').filter((name) => /^\d+$/.test(name));
  const family = familyIn(rowsInProc(names.filter((name) => !strangers.has(name))), pid);
  strangers.clear();
  for (const name of names) strangers.add(name);
  for (const member of family) strangers.delete(String(member.pid));
  return family.map((row) => ({ ...row, bytes: residentBytes(row.pid) }));
}

export function familyIn(rows: readonly ProcessRow[], pid: number): ProcessRow[] {
  const children = new Map<number, ProcessRow[]>();
  for (const row of rows) children.set(row.parent, [...(children.get(row.parent) ?? []), row]);
  // A set also visits what is added to it during the loop.
  const family = new Set(rows.filter((row) => row.pid === pid || row.group === pid));
  for (const member of family) for (const child of children.get(member.pid) ?? []) family.add(child);
  return [...family];
}

/** Lines of id, parent, group and kilobytes. */
export function rowsInListing(text: string): ProcessRow[] {
  return [...text.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d+)/gm)].map((match) => {
    const [pid = 0, parent = 0, group = 0, kilobytes = 0] = match.slice(1).map(Number);
    return { pid, parent, group, bytes: kilobytes * 1024 };
  });
}

export function freeBytes(folder: string): number {
  const disk = fs.statfsSync(folder);
  return disk.bavail * disk.bsize;
}

/** The size on disk of the files below `folder` that were written since then. Links are not followed. */
export function bytesWritten(folder: string, sinceMs: number): number {
  return namesIn(folder).reduce((sum, name) => {
    const stat = fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false });
    if (stat?.isDirectory()) return sum + bytesWritten(path.join(folder, name), sinceMs);
    return stat && stat.ctimeMs >= sinceMs ? sum + stat.blocks * blockBytes : sum;
  }, 0);
}

/** On Linux, the size of the files that these processes hold open and that have no name, as temp files often do. */
export function namelessBytes(family: readonly ProcessRow[]): number {
  const open = family.flatMap(({ pid }) => namesIn(`/proc/${pid}/fd`).map((name) => `/proc/${pid}/fd/${name}`));
  const stats = open.flatMap((file) => fs.statSync(file, { throwIfNoEntry: false }) ?? []);
  const sizes = new Map(stats.filter((stat) => stat.nlink === 0).map((stat) => [stat.ino, stat.blocks * blockBytes]));
  return [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
}

/** The fields of Linux's /proc/PID/stat, from the state on. The name before them may hold spaces. */
export function statusOf(pid: string): string[] {
  return /.*\) (.*)/s.exec(readText(`/proc/${pid}/stat`))?.[1]?.split(' ') ?? [];
}

function rowsInProc(names: readonly string[]): ProcessRow[] {
  return names.flatMap((name) => {
    const [, parent, , session] = statusOf(name);
    return session ? [{ pid: Number(name), parent: Number(parent), group: Number(session), bytes: 0 }] : [];
  });
}

/** What the process has allocated. Its program and the files that it maps can be dropped and read again. */
function residentBytes(pid: number): number {
  const parts = readText(`/proc/${pid}/status`).matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB/gm);
  return [...parts].reduce((sum, [, kilobytes]) => sum + 1024 * Number(kilobytes), 0);
}
