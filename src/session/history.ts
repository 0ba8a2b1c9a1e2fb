import { splitAtNul } from '../workspace/git.js';
import type { GitReader } from '../workspace/git-reader.js';
import type { Status } from '../workspace/git-status.js';
import { textOf } from './records.js';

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

const format = ['%H', '%P', '%ae', '%at', '%ct', '%s', '%b'].join('%x00');
/** The seven fields of a commit, or one of its changes and that one's path. A NUL ends each. */
const loggedItem = /(\w+\0(?:[^\0]*\0){6})|(:[^\0]*)\0([^\0]*)\0/g;

/** Newest first, never a parent before its child. A root commit's files are listed only for a query with paths. */
export async function readLog(repository: GitReader, revisions: string[], paths: string[] = []): Promise<Commit[]> {
  const output = await repository.read([
    ...['log', '-z', `--format=${format}`, '--raw', '-c', '--no-abbrev', '--no-renames', '--no-color', '--no-notes'],
    ...['--no-ext-diff', '--no-textconv', '--encoding=UTF-8', ...(paths.length > 0 ? ['--root'] : [])],
    ...[...revisions, '--', ...paths],
  ]);
  const commits: Commit[] = [];
  for (const [, fields, raw = '', path = ''] of output.toString().matchAll(loggedItem)) {
    if (fields) commits.push(commitOf(fields));
    else commits.at(-1)?.changes.push(changeOf(raw, path));
  }
  return commits;
}

function commitOf(fields: string): Commit {
  const [hash = '', parents = '', author = '', authored, committed, subject = '', body = ''] = fields.split('\0');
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

/** `tips` and their ancestors among `commits`. */
export function ancestryWithin(commits: Commit[], tips: Commit[]): Set<string> {
  const reached = new Set(tips.map((commit) => commit.hash));
  const byHash = new Map(commits.map((commit) => [commit.hash, commit]));
  for (const hash of reached) byHash.get(hash)?.parents.forEach((parent) => reached.add(parent));
  return reached;
}

/** Each hash in full, `ambiguous` where it names no single commit, or absent where it names nothing here. */
export type Resolved = Map<string, string>;

/** git is asked only for hashes that `known` lacks, which spares most checks a process. */
export async function resolveHashes(repository: GitReader, hashes: string[], known: Commit[]): Promise<Resolved> {
  const found: Resolved = new Map();
  for (const hash of hashes) {
    const full = known.find((commit) => commit.hash.startsWith(hash))?.hash;
    if (full) found.set(hash, full);
  }
  const unknown = hashes.filter((hash) => !found.has(hash));
  if (unknown.length === 0) return found;
  const { stdout } = await repository.ask(['cat-file', '--batch-check'], `${unknown.join('\n')}\n`);
  const answers = stdout.toString().split('\n');
  for (const [index, hash] of unknown.entries()) {
    const [full = '', type] = answers[index]?.split(' ') ?? [];
    if (type !== 'missing') found.set(hash, type === 'commit' ? full : 'ambiguous');
  }
  return found;
}

/** The files of a commit, or without one those of the index. */
export async function listFilesAt(repository: GitReader, commit?: string): Promise<string[]> {
  const query = commit ? ['ls-tree', '-r', '-z', '--name-only', commit] : ['ls-files', '-z'];
  return splitAtNul(await repository.read(query));
}

/** Empty if git has none for the user. */
export async function ownEmail(repository: GitReader): Promise<string> {
  return (await repository.ask(['config', 'user.email'])).stdout.toString().trim();
}

/** A name that stands for itself within a `:(glob)` pathspec. */
export const escapeGlob = (name: string): string => name.replace(/[*?[\\]/g, '\\$&');

/** The text of each named blob (`id` or `commit:path`) that is here. */
export async function readBlobs(repository: GitReader, names: string[]): Promise<Map<string, string>> {
  const blobs = new Map<string, string>();
  const wanted = [...new Set(names)].filter((name) => !name.includes('\n'));
  if (wanted.length === 0) return blobs;
  const output = await repository.read(['cat-file', '--batch'], `${wanted.join('\n')}\n`);
  let offset = 0;
  for (const name of wanted) {
    const end = output.indexOf('\n', offset);
    const [, type, size] = /^\w+ (\w+) (\d+)$/.exec(output.toString('utf8', offset, end)) ?? [];
    offset = end + 1;
    if (size === undefined) continue;
    if (type === 'blob') blobs.set(name, textOf(output.subarray(offset, offset + Number(size))));
    offset += Number(size) + 1;
  }
  return blobs;
}

/** Empty where `commit:path` names no blob. */
export async function readBlob(repository: GitReader, name: string): Promise<string> {
  return (await readBlobs(repository, [name])).get(name) ?? '';
}

/** Whether the commit came with a clone or a fetch, so that whatever led up to it may never have been here. */
export async function wasMadeElsewhere(repository: GitReader, commit: Commit): Promise<boolean> {
  const reflog = await repository.ask(['log', '-g', '--format=%H %gs', 'HEAD', '--']);
  const madeHere = new RegExp(`^${commit.hash} (commit|cherry-pick|revert|am|rebase.*\\((?!start|finish))`, 'm');
  return !madeHere.test(reflog.stdout.toString());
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
