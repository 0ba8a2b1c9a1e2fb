import { splitAtNul } from '../workspace/git.js';
import type { GitReader } from '../workspace/git-reader.js';
import type { Status } from '../workspace/git-status.js';

export interface Change {
  path: string;
  /** git's letter: A, M, D or T. */
  kind: string;
  /** Blob ids; absent on the side where the file is absent, and for a merge. */
  before?: string;
  after?: string;
}

export interface Commit {
  hash: string;
  parents: string[];
  author: string;
  authoredAt: number;
  committedAt: number;
  subject: string;
  body: string;
  changes: Change[];
}

const start = '\x01';
const placeholders = ['%x01%H', '%P', '%ae', '%at', '%ct', '%s', '%b'];
const format = placeholders.join('%x00');

/** Newest first, never a parent before its child. A root commit's files are listed only for a query with paths. */
export async function readLog(repository: GitReader, revisions: string[], paths: string[] = []): Promise<Commit[]> {
  const output = await repository.read([
    ...['log', '-z', `--format=${format}`, '--raw', '-c', '--no-abbrev', '--no-renames', '--no-color', '--no-notes'],
    ...['--no-ext-diff', '--no-textconv', '--encoding=UTF-8', ...(paths.length > 0 ? ['--root'] : [])],
    ...[...revisions, '--', ...paths],
  ]);
  const items = splitAtNul(output);
  const commits: Commit[] = [];
  for (let index = 0; index < items.length; index++) {
    const item = items[index]?.replace(/^\n/, '') ?? '';
    if (item.startsWith(start)) {
      commits.push(commitOf(item.slice(start.length), items.slice(index + 1, index + placeholders.length)));
      index += placeholders.length - 1;
    } else if (item.startsWith(':')) {
      index++;
      commits.at(-1)?.changes.push(changeOf(item, items[index] ?? ''));
    }
  }
  return commits;
}

function commitOf(hash: string, fields: string[]): Commit {
  const [parents = '', author = '', authored, committed, subject = '', body = ''] = fields;
  const times = { authoredAt: Number(authored), committedAt: Number(committed) };
  return { hash, parents: parents.match(/\w+/g) ?? [], author, ...times, subject, body, changes: [] };
}

/** `raw` is `:mode mode id id letter`. That of a merge has a colon for each parent. */
function changeOf(raw: string, path: string): Change {
  const fields = raw.split(' ');
  const ids = raw.startsWith('::') ? [] : fields.slice(2, 4);
  const [before, after] = ids.map((id) => (/^0+$/.test(id) ? undefined : id));
  return { path, kind: fields.at(-1)?.[0] ?? 'M', before, after };
}

export function uncommittedChanges({ entries }: Status): Change[] {
  return entries.map(({ path, code }) => {
    if (code.includes('D')) return { path, kind: 'D' };
    return { path, kind: /[?A]/.test(code) ? 'A' : 'M' };
  });
}

/** The files of a commit, below `folders` if any are given. */
export async function listFilesAt(repository: GitReader, commit: string, folders: string[] = []): Promise<string[]> {
  return splitAtNul(await repository.read(['ls-tree', '-r', '-z', '--name-only', commit, '--', ...folders]));
}

/** Empty if git has none for the user. */
export async function ownEmail(repository: GitReader): Promise<string> {
  return (await repository.ask(['config', 'user.email'])).stdout.toString().trim();
}

/** A name that stands for itself within a `:(glob)` pathspec. */
export const escapeGlob = (name: string): string => name.replace(/[*?[\\]/g, '\\$&');

/** The bytes of each named blob (`id` or `commit:path`) that is here. */
export async function readBlobs(repository: GitReader, names: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  const wanted = [...new Set(names)].filter((name) => !name.includes('\n'));
  if (wanted.length === 0) return blobs;
  const output = await repository.read(['cat-file', '--batch'], `${wanted.join('\n')}\n`);
  let offset = 0;
  for (const name of wanted) {
    const end = output.indexOf('\n', offset);
    const [, type, size] = /^\w+ (\w+) (\d+)$/.exec(output.toString('utf8', offset, end)) ?? [];
    offset = end + 1;
    if (size === undefined) continue;
    if (type === 'blob') blobs.set(name, output.subarray(offset, offset + Number(size)));
    offset += Number(size) + 1;
  }
  return blobs;
}

/** Whether the commit came with a clone or a fetch, so that whatever led up to it may never have been here. */
export async function wasMadeElsewhere(repository: GitReader, commit: Commit): Promise<boolean> {
  const reflog = await repository.ask(['log', '-g', '--format=%H %gs', 'HEAD', '--']);
  return !new RegExp(`^${commit.hash} (commit|cherry-pick|revert|am|rebase.*\\((?!start|finish))`, 'm').test(
    reflog.stdout.toString(),
  );
}

/** Whether the commit may stand for others that a squash or a rebase erased before it reached this clone. */
export async function mayHideCommits(
  repository: GitReader,
  commit: Commit,
  holdsSource: () => Promise<boolean>,
): Promise<boolean> {
  if (!(await wasMadeElsewhere(repository, commit))) return false;
  if (isMarkedAsSquash(commit)) return true;
  const remotes = await repository.read(['for-each-ref', '--count=1', 'refs/remotes']);
  return remotes.length > 0 && (commit.committedAt !== commit.authoredAt || holdsSource());
}

export function isMarkedAsSquash({ subject, body }: Commit): boolean {
  return /\([#!]\d+\)$|^Merged PR \d+|^Squashed commit|^See merge request /im.test(`${subject}\n${body}`);
}

/** As many as git shows in a small repository. */
const shortHashDigits = 7;
export const short = (hash: string): string => hash.slice(0, shortHashDigits);
