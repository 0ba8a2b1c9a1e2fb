import { splitAtNul } from './git.js';
import type { GitReader } from './git-reader.js';

export interface StatusEntry {
  /** An untracked nested repository has no trailing slash. */
  path: string;
  /** The name's bytes as Latin-1, for names that are not UTF-8. */
  rawPath: string;
  /** git's two letters, for the index and the working tree: `.` is unchanged, `??` untracked. */
  code: string;
  /** The blob in the index, for an ordinary tracked file. */
  indexId?: string;
}

export interface Status {
  /** Absent before the first commit. */
  head?: string;
  entries: StatusEntry[];
}

/** Changes inside a submodule are left out: git would look for them with the submodule's own filters on. */
export async function readStatus(repository: GitReader): Promise<Status> {
  const output = await repository.read([
    'status',
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules=dirty',
  ]);
  const status: Status = { entries: [] };
  for (const item of splitAtNul(output, 'latin1')) {
    const fields = item.split(' ');
    const fieldsBeforePath = { '?': 1, '1': 8, u: 10 }[fields[0] ?? ''];
    const rawPath = fields.slice(fieldsBeforePath).join(' ').replace(/\/$/, '');
    const names = { path: fromRawPath(rawPath), rawPath };
    if (fields[0] === '?') status.entries.push({ ...names, code: '??' });
    else if (fields[0] === '1') status.entries.push({ ...names, code: fields[1] ?? '', indexId: fields[7] });
    else if (fields[0] === 'u') status.entries.push({ ...names, code: 'UU' });
    else if (fields[1] === 'branch.oid' && fields[2] !== '(initial)') status.head = fields[2];
  }
  return status;
}

export function toRawPath(path: string): string {
  return Buffer.from(path).toString('latin1');
}

export function fromRawPath(rawPath: string): string {
  return /[\x80-\xff]/.test(rawPath) ? Buffer.from(rawPath, 'latin1').toString() : rawPath;
}
