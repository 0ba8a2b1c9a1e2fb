import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync, type Stats } from 'node:fs';
import path from 'node:path';
import { loadConfig, type ProjectConfig } from './config.js';
import { layoutOf } from './config-layout.js';
import type { Overlay } from './file-change.js';
import { isExecutable } from './files.js';
import { blobId, onDisk, predictBlobIds, type BlobSource } from './git-blobs.js';
import { splitAtNul } from './git.js';
import { openRepository, type GitReader } from './git-reader.js';
import { fromRawPath, readStatus, toRawPath, type Status } from './git-status.js';

/** The files of a working tree at one moment, without its journal, tasks and handoff note. */
export interface Content {
  /** Of what was on disk at the scan, with `overlay` on top. */
  fingerprint(overlay?: Overlay): Promise<string>;
}

/**
 * Each file counts as the mode and blob that a commit would give it, so committing changes nothing, and only files
 * that differ from the index are read. `known` spares a caller that has already asked git.
 */
export async function scanContent(
  root: string,
  config: ProjectConfig,
  known?: { repository: GitReader; status: Status | Promise<Status> },
): Promise<Content> {
  return scan(known?.repository ?? (await openRepository(root)), isRecordOf(config), known?.status);
}

export async function fingerprintWorkspace(root: string): Promise<string> {
  return (await scanContent(root, await loadConfig(root))).fingerprint();
}

/** The fingerprint that a clean checkout of `commit` has. */
export function fingerprintCommit(repository: GitReader, config: ProjectConfig, commit: string): Promise<string> {
  return digestCommit(repository, isRecordOf(config), commit);
}

type Excludes = (rawPath: string) => boolean;

const modes = { file: '100644', executable: '100755', link: '120000', gitlink: '160000' };
/** A row is `H mode id stage<tab>path`, as `git ls-files -s -v` prints it, and stored receipts hold the hash of these. */
const rowOf = (rawPath: string, blob: string): string => `H ${blob} 0\t${rawPath}`;
const gitlinkRow = `H ${modes.gitlink}`;
const pathOf = (row: string): string => row.slice(row.indexOf('\t') + 1);
const blobOf = (row: string): string => row.split(' ', 3).slice(1).join(' ');
const modeOf = (row: string | undefined): string | undefined => row?.split(' ', 2)[1];

function isRecordOf(config: ProjectConfig): Excludes {
  const layout = layoutOf(config);
  return (rawPath) => layout.isRecord(fromRawPath(rawPath));
}

async function scan(repository: GitReader, excludes: Excludes, known?: Status | Promise<Status>): Promise<Content> {
  // What such a filter stores cannot be predicted, so its files always count as they are on disk.
  const opaque = repository.filters.filter((name) => /^[\w-]+$/.test(name) && name !== 'lfs');
  const [{ settled, unsettled }, { entries }, filtered] = await Promise.all([
    readIndex(repository, excludes),
    known ?? readStatus(repository),
    opaque.length > 0
      ? repository.read(['ls-files', '-z', '--', ...opaque.map((name) => `:(attr:filter=${name})`)])
      : Buffer.alloc(0),
  ]);
  // What differs from the settled rows. A path without a row is gone.
  const rows = new Map<string, string | undefined>();
  const toRead = new Set(splitAtNul(filtered, 'latin1'));
  for (const entry of entries) if (entry.code[1] !== '.') toRead.add(entry.rawPath);
  for (const row of unsettled) {
    const rawPath = pathOf(row);
    const isLeftOutOfCheckout = /^s/i.test(row) && !statOf(repository, rawPath);
    rows.set(rawPath, isLeftOutOfCheckout ? rowOf(rawPath, blobOf(row)) : row);
    if (!isLeftOutOfCheckout) toRead.add(rawPath);
  }
  const rowAt = (rawPath: string): string | undefined => {
    if (rows.has(rawPath)) return rows.get(rawPath);
    const row = settled[placeOf(settled, rawPath)];
    return row && pathOf(row) === rawPath ? row : undefined;
  };

  const nested = new Map<string, Content>();
  const files: (BlobSource & { mode: string })[] = [];
  for (const rawPath of toRead) {
    if (excludes(rawPath)) continue;
    const stat = statOf(repository, rawPath);
    const indexedMode = modeOf(rowAt(rawPath));
    const inner = stat?.isDirectory() && (await openNested(repository, rawPath));
    if (stat?.isFile()) {
      const modeOnDisk = isExecutable(stat.mode) ? modes.executable : modes.file;
      files.push({ rawPath, mode: repository.tracksFileMode ? modeOnDisk : (indexedMode ?? modes.file) });
    } else if (stat?.isSymbolicLink()) {
      const id = blobId(repository, readlinkSync(onDisk(repository, rawPath), 'buffer'));
      rows.set(rawPath, rowOf(rawPath, `${modes.link} ${id}`));
    } else if (inner) {
      nested.set(rawPath, await scan(inner, (name) => excludes(`${rawPath}/${name}`)));
    } else if (!stat || indexedMode !== modes.gitlink) {
      rows.set(rawPath, undefined);
    }
  }
  const ids = await predictBlobIds(repository, files);
  for (const { rawPath, mode } of files) rows.set(rawPath, rowOf(rawPath, `${mode} ${ids.get(rawPath)}`));

  return {
    async fingerprint(overlay = new Map()) {
      const own = new Map([...overlay].map(([name, bytes]) => [toRawPath(name), bytes]));
      const changed = new Map(rows);
      for (const [folder, content] of nested) {
        const inside = [...own].filter(([rawPath]) => rawPath.startsWith(`${folder}/`));
        inside.forEach(([rawPath]) => own.delete(rawPath));
        const inner = new Map(inside.map(([rawPath, bytes]) => [fromRawPath(rawPath.slice(folder.length + 1)), bytes]));
        changed.set(folder, rowOf(folder, `${modes.gitlink} ${await content.fingerprint(inner)}`));
      }
      const added = [...own.keys()].filter((rawPath) => !rowAt(rawPath));
      const ignored = await ignoredAmong(repository, added);
      const counted = [...own].filter(([rawPath]) => !excludes(rawPath) && !ignored.has(rawPath));
      for (const [rawPath] of counted) changed.set(rawPath, undefined);
      const written = counted.flatMap(([rawPath, bytes]) => (bytes ? [{ rawPath, bytes }] : []));
      for (const [rawPath, id] of await predictBlobIds(repository, written)) {
        changed.set(rawPath, rowOf(rawPath, `${modeOf(rowAt(rawPath)) ?? modes.file} ${id}`));
      }
      return digest(withChanges(settled, changed));
    },
  };
}

/**
 * `status` speaks for a row that is tagged H, but not for a submodule, a conflict, or a file that git was told to skip.
 * Nearly all rows are settled, so they stay a list in git's order, which spares a map and a sort of every path.
 */
async function readIndex(
  repository: GitReader,
  excludes: Excludes,
): Promise<Record<'settled' | 'unsettled', string[]>> {
  const [settled, unsettled]: [string[], string[]] = [[], []];
  for (const row of splitAtNul(await repository.read(['ls-files', '-z', '-s', '-v']), 'latin1')) {
    if (!excludes(pathOf(row))) (row.startsWith('H ') && !row.startsWith(gitlinkRow) ? settled : unsettled).push(row);
  }
  return { settled, unsettled };
}

/** The index of the first of the sorted rows whose path is not before this one. */
function placeOf(rows: string[], rawPath: string): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (pathOf(rows[middle] ?? '') < rawPath) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The sorted rows, with each change in its place. A change without a row takes its path out. */
function withChanges(rows: string[], changes: Map<string, string | undefined>): string[] {
  const runs: string[][] = [];
  let next = 0;
  for (const rawPath of [...changes.keys()].sort()) {
    const [place, row] = [placeOf(rows, rawPath), changes.get(rawPath)];
    runs.push(rows.slice(next, place), row ? [row] : []);
    next = pathOf(rows[place] ?? '') === rawPath ? place + 1 : place;
  }
  return runs.flat().concat(rows.slice(next));
}

async function digestCommit(repository: GitReader, excludes: Excludes, commit: string): Promise<string> {
  const rows: string[] = [];
  for (const item of splitAtNul((await repository.ask(['ls-tree', '-r', '-z', commit])).stdout, 'latin1')) {
    const rawPath = pathOf(item);
    if (excludes(rawPath)) continue;
    const [mode, , id = ''] = item.slice(0, item.indexOf('\t')).split(' ');
    const inner = mode === modes.gitlink && (await openNested(repository, rawPath));
    const content = inner ? await digestCommit(inner, (name) => excludes(`${rawPath}/${name}`), id) : id;
    rows.push(rowOf(rawPath, `${mode} ${content}`));
  }
  return digest(rows);
}

function digest(rows: string[]): string {
  return createHash('sha256').update(rows.join('\0'), 'latin1').digest('hex');
}

function statOf(repository: GitReader, rawPath: string): Stats | undefined {
  try {
    return lstatSync(onDisk(repository, rawPath));
  } catch {
    return undefined;
  }
}

/** A damaged `.git` makes git answer for the repository above. */
async function openNested({ root }: GitReader, rawPath: string): Promise<GitReader | undefined> {
  const folder = path.join(root, fromRawPath(rawPath));
  const nested = existsSync(path.join(folder, '.git')) && (await openRepository(folder).catch(() => undefined));
  return nested && path.relative(nested.root, folder) === '' ? nested : undefined;
}

async function ignoredAmong(repository: GitReader, rawPaths: string[]): Promise<Set<string>> {
  if (rawPaths.length === 0) return new Set();
  const input = Buffer.from(rawPaths.map((rawPath) => `./${rawPath}`).join('\0'), 'latin1');
  const { stdout } = await repository.ask(['check-ignore', '-z', '--stdin'], input);
  return new Set(splitAtNul(stdout, 'latin1').map((rawPath) => rawPath.replace(/^\.\//, '')));
}
