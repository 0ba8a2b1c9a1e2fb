import { filtersOf, predictBlobIds } from '../../workspace/git-blobs.js';
import { listSubmodules, openRepository, type GitReader } from '../../workspace/git-reader.js';
import { readStatus, type Status } from '../../workspace/git-status.js';
import type { Project } from '../project.js';
import { fail, listed, pass, warn, type CheckVerdict } from '../report.js';

export interface Uncommitted {
  files: string[];
  /** Journal files and the handoff note. */
  allowed: string[];
  /** Touched files that only their filter could compare with the index. */
  filtered: string[];
}

export function checkGitClean({ files, allowed, filtered }: Uncommitted): CheckVerdict {
  if (files.length > 0) return fail(`${files.length} uncommitted change(s): ${listed(files)}. Commit or discard them.`);
  if (filtered.length > 0) {
    return warn(
      `Cannot tell whether ${listed(filtered)} changed without running a git filter. Run "git status" and check again.`,
    );
  }
  return pass(`Working tree clean${allowed.length > 0 ? ` (except ${allowed.length} journal-only change(s))` : ''}`);
}

export async function listUncommitted({ repository, layout, status }: Project): Promise<Uncommitted> {
  const { changed, filtered } = await changesIn(repository, await status);
  const isAllowed = (path: string): boolean => path === layout.handoff || layout.isJournalFile(path);
  return { files: changed.filter((path) => !isAllowed(path)), allowed: changed.filter(isAllowed), filtered };
}

async function changesIn(
  repository: GitReader,
  { entries }: Status,
): Promise<{ changed: string[]; filtered: string[] }> {
  const touched = entries.filter((entry) => entry.code === '.M');
  const filters = await filtersOf(repository, touched);
  const large = touched.filter((entry) => filters.get(entry.rawPath) === 'lfs');
  const ids = await predictBlobIds(repository, large);
  const unchanged = new Set(large.filter((entry) => ids.get(entry.rawPath) === entry.indexId));
  const opaque = new Set(touched.filter((entry) => (filters.get(entry.rawPath) ?? 'lfs') !== 'lfs'));
  const changed = new Set(
    entries.filter((entry) => !unchanged.has(entry) && !opaque.has(entry)).map((entry) => entry.path),
  );
  const filtered = [...opaque].map((entry) => entry.path);
  for (const { folder, isWatched } of await listSubmodules(repository.root)) {
    if (!isWatched) continue;
    const submodule = await openRepository(`${repository.root}/${folder}`);
    if (submodule.root.length <= repository.root.length) continue;
    const inner = await changesIn(submodule, await readStatus(submodule));
    inner.changed.forEach((path) => changed.add(`${folder}/${path}`));
    filtered.push(...inner.filtered.map((path) => `${folder}/${path}`));
  }
  return { changed: [...changed], filtered };
}
