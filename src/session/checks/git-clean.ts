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
  const lists: Uncommitted = { files: [], allowed: [], filtered: [] };
  for (const [path, needsFilter] of await changesIn(repository, await status)) {
    if (needsFilter) lists.filtered.push(path);
    else lists[path === layout.handoff || layout.isJournalFile(path) ? 'allowed' : 'files'].push(path);
  }
  return lists;
}

/** Each touched file, and whether only its filter could tell that it has changed. */
async function changesIn(repository: GitReader, { entries }: Status): Promise<Map<string, boolean>> {
  const touched = entries.filter((entry) => entry.code === '.M');
  const filters = await filtersOf(repository, touched);
  const large = touched.filter((entry) => filters.get(entry.rawPath) === 'lfs');
  const ids = await predictBlobIds(repository, large);
  const changes = new Map(entries.map(({ path, rawPath }) => [path, (filters.get(rawPath) ?? 'lfs') !== 'lfs']));
  for (const { path, rawPath, indexId } of large) if (ids.get(rawPath) === indexId) changes.delete(path);
  for (const { folder, isWatched } of await listSubmodules(repository.root)) {
    const submodule = isWatched && (await openRepository(`${repository.root}/${folder}`));
    if (!submodule || submodule.root.length <= repository.root.length) continue;
    const inner = await changesIn(submodule, await readStatus(submodule));
    inner.forEach((needsFilter, path) => changes.set(`${folder}/${path}`, needsFilter));
  }
  return changes;
}
