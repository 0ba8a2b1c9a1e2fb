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
/** `mode id` by raw path. */
type Blobs = Map<string, string>;

const modes = { file: '100644', executable: '100755', link: '120000', gitlink: '160000' };
const modeOf = (blob: string | undefined): string | undefined => blob?.slice(0, blob.indexOf(' '));

function isRecordOf(config: ProjectConfig): Excludes {
  const layout = layoutOf(config);
  return (rawPath) => layout.isRecord(fromRawPath(rawPath));
}

async function scan(repository: GitReader, excludes: Excludes, known?: Status | Promise<Status>): Promise<Content> {
  const { blobs, toRead } = await readIndex(repository, excludes, known);
  const nested = new Map<string, Content>();
  const files: (BlobSource & { mode: string })[] = [];
  for (const rawPath of toRead) {
    const stat = statOf(repository, rawPath);
    const indexedMode = modeOf(blobs.get(rawPath));
    const folder = path.join(repository.root, fromRawPath(rawPath));
    if (stat?.isFile()) {
      const modeOnDisk = isExecutable(stat.mode) ? modes.executable : modes.file;
      files.push({ rawPath, mode: repository.tracksFileMode ? modeOnDisk : (indexedMode ?? modes.file) });
    } else if (stat?.isSymbolicLink()) {
      blobs.set(rawPath, `${modes.link} ${blobId(repository, readlinkSync(onDisk(repository, rawPath), 'buffer'))}`);
    } else if (stat && (await isRepository(folder))) {
      nested.set(rawPath, await scan(await openRepository(folder), (inner) => excludes(`${rawPath}/${inner}`)));
    } else if (!stat || indexedMode !== modes.gitlink) {
      blobs.delete(rawPath);
    }
  }
  const ids = await predictBlobIds(repository, files);
  for (const { rawPath, mode } of files) blobs.set(rawPath, `${mode} ${ids.get(rawPath)}`);

  return {
    async fingerprint(overlay = new Map()) {
      const all = new Map(blobs);
      const own = new Map([...overlay].map(([name, bytes]) => [toRawPath(name), bytes]));
      for (const [folder, content] of nested) {
        const inside = [...own].filter(([rawPath]) => rawPath.startsWith(`${folder}/`));
        inside.forEach(([rawPath]) => own.delete(rawPath));
        const inner = new Map(inside.map(([rawPath, bytes]) => [fromRawPath(rawPath.slice(folder.length + 1)), bytes]));
        all.set(folder, `${modes.gitlink} ${await content.fingerprint(inner)}`);
      }
      const added = [...own.keys()].filter((rawPath) => !blobs.has(rawPath));
      const ignored = await ignoredAmong(repository, added);
      const counted = [...own].filter(([rawPath]) => !excludes(rawPath) && !ignored.has(rawPath));
      for (const [rawPath] of counted) all.delete(rawPath);
      const written = counted.flatMap(([rawPath, bytes]) => (bytes ? [{ rawPath, bytes }] : []));
      for (const [rawPath, id] of await predictBlobIds(repository, written)) {
        all.set(rawPath, `${modeOf(blobs.get(rawPath)) ?? modes.file} ${id}`);
      }
      return digest(all);
    },
  };
}

/** The blobs of the index, and the paths at which the disk may hold something else. */
async function readIndex(
  repository: GitReader,
  excludes: Excludes,
  known?: Status | Promise<Status>,
): Promise<{ blobs: Blobs; toRead: string[] }> {
  const list = async (...args: string[]): Promise<string[]> =>
    splitAtNul(await repository.read(['ls-files', '-z', ...args]), 'latin1');
  // What such a filter stores cannot be predicted, so its files always count as they are on disk.
  const opaque = repository.filters.filter((name) => /^[\w-]+$/.test(name) && name !== 'lfs');
  const [rows, status, filtered] = await Promise.all([
    list('-s', '-v'),
    known ?? readStatus(repository),
    opaque.length > 0 ? list('--', ...opaque.map((name) => `:(attr:filter=${name})`)) : [],
  ]);
  const blobs: Blobs = new Map();
  const toRead = new Set([
    ...filtered,
    ...status.entries.filter(({ code }) => code[1] !== '.').map((entry) => entry.rawPath),
  ]);
  // A row is `tag mode id stage<tab>path`, with one character for the tag and one for the stage.
  for (const row of rows) {
    const tab = row.indexOf('\t');
    const [tag, blob, rawPath] = [row[0], row.slice(2, tab - 2), row.slice(tab + 1)];
    if (excludes(rawPath)) continue;
    blobs.set(rawPath, blob);
    // `status` does not speak for submodules, conflicts, and files that git was told not to look at.
    const isWatched = tag === 'H' && !blob.startsWith(modes.gitlink);
    const isLeftOutOfCheckout = (tag === 'S' || tag === 's') && !statOf(repository, rawPath);
    if (!isWatched && !isLeftOutOfCheckout) toRead.add(rawPath);
  }
  return { blobs, toRead: [...toRead].filter((rawPath) => !excludes(rawPath)) };
}

async function digestCommit(repository: GitReader, excludes: Excludes, commit: string): Promise<string> {
  const blobs: Blobs = new Map();
  for (const row of splitAtNul((await repository.ask(['ls-tree', '-r', '-z', commit])).stdout, 'latin1')) {
    const rawPath = row.slice(row.indexOf('\t') + 1);
    if (excludes(rawPath)) continue;
    const [mode, , id = ''] = row.slice(0, row.indexOf('\t')).split(' ');
    const folder = mode === modes.gitlink && path.join(repository.root, fromRawPath(rawPath));
    const inner =
      folder && (await isRepository(folder))
        ? await digestCommit(await openRepository(folder), (name) => excludes(`${rawPath}/${name}`), id)
        : id;
    blobs.set(rawPath, `${mode} ${inner}`);
  }
  return digest(blobs);
}

/** Receipts store this, so what it hashes must stay as it is: the rows that `git ls-files -z -s -v` would print. */
function digest(blobs: Blobs): string {
  const rows = [...blobs.keys()].sort().map((rawPath) => `H ${blobs.get(rawPath)} 0\t${rawPath}`);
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
async function isRepository(folder: string): Promise<boolean> {
  if (!existsSync(path.join(folder, '.git'))) return false;
  return openRepository(folder).then(
    (repository) => path.relative(repository.root, folder) === '',
    () => false,
  );
}

async function ignoredAmong(repository: GitReader, rawPaths: string[]): Promise<Set<string>> {
  if (rawPaths.length === 0) return new Set();
  const input = Buffer.from(rawPaths.map((rawPath) => `./${rawPath}`).join('\0'), 'latin1');
  const { stdout } = await repository.ask(['check-ignore', '-z', '--stdin'], input);
  return new Set(splitAtNul(stdout, 'latin1').map((rawPath) => rawPath.replace(/^\.\//, '')));
}
