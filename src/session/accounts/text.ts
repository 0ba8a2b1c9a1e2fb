import { isNamedBy } from '../claims/paths.js';
import { readClaims } from '../claims/read.js';
import type { Voice } from '../claims/statements.js';
import { memoized } from '../deferred.js';
import { maxWindow, readWindow } from '../evidence.js';
import { listFilesAt, resolveHashes, type Commit } from '../history.js';
import type { Project } from '../project.js';
import { reachSeconds, type Account, type Work } from './account.js';

export interface Text {
  /** What findings call its place. */
  name: string;
  content: string;
  voice: Voice;
  /** Root-relative, where it is a file of the working tree. */
  file?: string;
}

/** Where the work began: a revision, and the user's name for it. */
export interface Start {
  hash: string;
  name: string;
}

const mainLines = ['heads/main', 'heads/master', 'remotes/*/HEAD', 'remotes/*/main', 'remotes/*/master'];

/** A text speaks for what is uncommitted, and for the commits after `start`, else the branch's, else those of the last days. */
export function accountOfText(project: Project, { name, content, voice, file }: Text, start?: Start): Account {
  const { repository } = project;
  const { blocks, claims } = readClaims(content, name, voice);
  const hashes = claims.commits.map(({ hash }) => hash);
  const account: Account = {
    project,
    noun: voice === 'reply' ? 'message' : 'text',
    file,
    blocks,
    claims,
    at: ({ line }) => ({ path: name, line }),
    present: memoized(() => listFilesAt(repository)),
    resolved: memoized(() => resolveHashes(repository, hashes, [])),
    work: memoized(() => workOf(account, start)),
  };
  return account;
}

async function workOf(account: Account, start?: Start): Promise<Work> {
  const { project } = account;
  const startedAt = Date.now() / 1000 - reachSeconds;
  const bounded = start ? await readWindow(project, ['HEAD', `^${start.hash}`]) : await commitsOfBranch(project);
  const isBounded = !!start || bounded.length > 0;
  const commits = isBounded ? bounded : await recentCommits(account, startedAt);
  const isShallow = project.repository.shallow && (!isBounded || commits.some(isFirstCommit));
  const isFull = commits.length >= maxWindow;
  const unnamedSpan = isBounded ? 'on this branch' : 'in this history';
  return {
    commits,
    reachable: commits,
    span: start ? `since ${start.name}` : unnamedSpan,
    startedAt,
    async owns(commit) {
      if (commits.some(({ hash }) => hash === commit.hash)) return 'yes';
      if (start || (isBounded && commit.committedAt < startedAt)) return 'no';
      return !isFirstCommit(commit) || (await tellsOfFirstCommit(account, commit)) ? 'maybe' : 'no';
    },
    gap:
      (isShallow && 'This clone is shallow') || (isFull ? `Only the last ${maxWindow} commits were read` : undefined),
    erased: async () => undefined,
    overtakenAt: async () => undefined,
    answersFor: async () => ({ maybe: commits, surely: async () => (isBounded ? commits : []) }),
  };
}

/** Those that no main line has. On a main line itself, they are the ones that are not pushed. */
async function commitsOfBranch(project: Project): Promise<Commit[]> {
  const patterns = mainLines.map((name) => `refs/${name}`);
  const refs = await project.repository.read(['for-each-ref', '--format=%(HEAD)%(objectname)', ...patterns]);
  const others = refs.toString().match(/(?<=^ )\w+/gm);
  return others ? readWindow(project, ['HEAD', '--not', ...others]) : [];
}

/** A first commit is what the work started from, unless there is nothing else. */
async function recentCommits({ project, file }: Account, startedAt: number): Promise<Commit[]> {
  const recent = await readWindow(project, [`--max-age=${Math.floor(startedAt)}`, 'HEAD']);
  const isDirty = (await project.status).entries.some(({ path }) => path !== file && !project.layout.isRecord(path));
  return recent.length > 1 || isDirty ? recent.filter((commit) => !isFirstCommit(commit)) : recent;
}

async function tellsOfFirstCommit({ project, claims }: Account, { hash }: Commit): Promise<boolean> {
  const files = await listFilesAt(project.repository, hash);
  return claims.files.some(({ verb, path }) => verb === 'created' && files.some((file) => isNamedBy(path, file)));
}

function isFirstCommit({ parents }: Commit): boolean {
  return parents.length === 0;
}
