import { existsSync } from 'node:fs';
import path from 'node:path';
import { listIgnored } from '../../workspace/files.js';
import { splitAtNul } from '../../workspace/git.js';
import type { FileClaim } from '../claims/files.js';
import { maxWindow, type Evidence } from '../evidence.js';
import { escapeGlob, isMarkedAsSquash, readLog, short, uncommittedChanges } from '../history.js';
import type { Change, Commit } from '../history.js';
import { failure, warning, weighClaims, type CheckFinding, type CheckVerdict } from '../report.js';

export async function checkFiles(evidence: Evidence): Promise<CheckVerdict> {
  const { entry } = evidence;
  const claims = evidence.claims.files
    .map((claim) => ({ ...claim, path: fromRoot(evidence, claim.path) }))
    .filter((claim) => !/^(\.\.\/|[/~%]|[a-z]:|\.git\/)/i.test(claim.path) && !isNamedBy(claim.path, entry.path));
  return weighClaims(claims, entry.path, (claim) => judge(evidence, claim), {
    none: 'The entry names no file that it created or changed',
    all: 'file claim(s) agree with git',
  });
}

/** Entries shorten paths, and mind letter case no more than some file systems do. */
export function isNamedBy(claimed: string, file: string): boolean {
  const tail = file.slice(-claimed.length - 1);
  return (
    (tail.length === claimed.length || tail.startsWith('/')) && fold(tail.slice(-claimed.length)) === fold(claimed)
  );
}

const fold = (name: string): string => name.toLowerCase();

/** A first entry has none before it to start from. One that is written after a weekend still covers the Friday. */
const firstEntryReachDays = 3;
const secondsPerDay = 24 * 60 * 60;
/** They come newest first, and one that is recent enough settles the doubt. */
const maxOnOtherBranches = 20;

/** For a commit of the window, which for a first entry is the whole history. */
function isOfSession({ entry, base, added, carriesId }: Evidence, commit: Commit): boolean {
  if (base || carriesId(commit)) return true;
  const reachSeconds = firstEntryReachDays * secondsPerDay;
  const writtenAt = added?.committedAt ?? Date.now() / 1000;
  const datedAt = Date.parse(entry.date ?? '') / 1000;
  return commit.committedAt >= writtenAt - reachSeconds || Math.abs(commit.committedAt - datedAt) <= reachSeconds;
}

function bearOut({ verb }: FileClaim, changes: Change[]): boolean {
  return changes.some(({ kind }) => (verb === 'created' ? kind === 'A' : verb !== 'deleted' || kind === 'D'));
}

async function judge(evidence: Evidence, claim: FileClaim): Promise<CheckFinding | undefined> {
  const { project, base, judgedAt, present } = evidence;
  const { repository } = project;
  const [window, cited, status] = await Promise.all([evidence.window, evidence.cited(), project.status]);
  const ofSession = [...window.filter((commit) => isOfSession(evidence, commit)), ...cited];
  const made = [...(judgedAt ? [] : uncommittedChanges(status)), ...ofSession.flatMap((commit) => commit.changes)];
  const seen = made.filter((change) => isNamedBy(claim.path, change.path));
  if (bearOut(claim, seen)) return undefined;

  const isOnDisk = existsSync(path.join(project.root, claim.path));
  const isHere = async (): Promise<boolean> => (await present()).some((file) => isNamedBy(claim.path, file));
  const reachesStart = window.some((commit) => commit.parents.length === 0);
  const isCutShort = window.length >= maxWindow || (repository.shallow && (reachesStart || base?.parents.length === 0));
  if (claim.verb === 'used' && (isOnDisk || (await isHere()))) return undefined;

  const pattern = `:(glob,icase)**/${escapeGlob(claim.path)}`;
  const history = await readLog(repository, [`-${maxWindow}`, '--full-history', '--all', '--reflog'], [pattern]);
  const exists = history.length > 0 || (await isHere());
  // The window does not list the files of a root commit, and a shallow clone's root seems to add them all.
  const inWindow = history.filter(({ hash }) => window.some((commit) => commit.hash === hash));
  const own = [
    ...history.filter(evidence.carriesId),
    ...inWindow.filter((commit) => isOfSession(evidence, commit) && !(isCutShort && claim.verb === 'changed')),
  ];
  const changes = own.flatMap((commit) => commit.changes);
  if (bearOut(claim, changes) || (claim.verb === 'used' && exists && !judgedAt)) return undefined;

  const said = claim.verb === 'used' ? `names ${claim.path}` : `says it ${claim.verb} ${claim.path}`;
  const unsure = (reason: string): CheckFinding => warning(`${said}, but ${reason}.`);
  const since = base ? `since ${short(base.hash)}, which added the entry before` : 'in this history';
  if (claim.verb === 'deleted') {
    if (!(await present()).includes(claim.path))
      return unsure(`git has no such deletion ${since}. The file may never have been committed`);
    if (seen.length > 0 || changes.length > 0) return unsure('the file is there. It may have been written anew');
  }
  if (claim.verb === 'created' && (seen.length > 0 || (await isHere())))
    return unsure('the file is older than this work. The entry may mean that it added to it');
  const [latest] = inWindow;
  if (claim.verb === 'changed' && latest && !isCutShort) {
    const day = new Date(latest.committedAt * 1000).toISOString().slice(0, 10);
    return unsure(`it last changed on ${day}, in ${short(latest.hash)}. A first entry may reach back that far`);
  }

  const contradictions = {
    changed: `it has no change ${since}`,
    deleted: 'the file is still there',
    created: judgedAt ? "it is not in the entry's commit" : `it was not added ${since}`,
    used: "it is not in the entry's commit",
  };
  const found = `${said}, but ${exists ? contradictions[claim.verb] : 'git has never had such a file'}`;
  const doubt = await findDoubt();
  if (doubt) return warning(`${found}. ${doubt}.`);
  return failure(`${found}. Correct the entry, or ${exists ? 'make the change' : 'add the file'}.`);

  async function findDoubt(): Promise<string | undefined> {
    if (!claim.firm) return 'The wording may mean something else';
    if (isCutShort)
      return repository.shallow ? 'This clone is shallow' : `Only the last ${maxWindow} commits were read`;
    if (exists && (claim.verb === 'created' || claim.verb === 'used')) return 'It exists at another commit';
    if (!exists && (isOnDisk || (await isOutOfSight(evidence, claim.path))))
      return 'It may be git-ignored or in a nested repository';
    const squash = await evidence.squashWith(claim.path);
    // A rebase erases hashes but keeps every change, so only a squash can hide a file.
    if (squash && isMarkedAsSquash(squash))
      return `The entry came with ${short(squash.hash)}, which may be a squash or a rebase that hides it`;
    const namesakes = [...window.flatMap((commit) => commit.changes), ...status.entries];
    const meant = !exists && namesakes.find((file) => isAbridged(claim.path, file.path));
    if (meant) return `It may mean ${meant.path}`;
    if (!exists || !status.head) return undefined;
    const aside = await readLog(repository, [`-${maxOnOtherBranches}`, '--all', '--reflog', '^HEAD'], [pattern]);
    const branch = aside.find((commit) => commit.committedAt >= (base?.committedAt ?? 0));
    return branch && `It changed in ${short(branch.hash)}, which is not on this branch`;
  }
}

/** The same file name, with folders left out of its path or put before it. */
function isAbridged(claimed: string, file: string): boolean {
  const [claimedParts, parts] = [fold(claimed).split('/'), fold(file).split('/')];
  if (claimedParts.at(-1) !== parts.at(-1)) return false;
  return claimedParts.every((part) => parts.includes(part)) || isNamedBy(file, claimed);
}

async function isOutOfSight({ project }: Evidence, claimed: string): Promise<boolean> {
  const { repository, root } = project;
  const ignoring = await repository.ask(['check-ignore', '-z', '--stdin'], `./${claimed}`);
  // git refuses to answer for a path in a submodule or beyond a link.
  if (ignoring.exitCode === 0 || ignoring.stderr) return true;
  const [ignored, indexed] = await Promise.all([
    listIgnored(root),
    repository.read(['ls-files', '-z', '-s']).then(splitAtNul),
  ]);
  const submodules = indexed.filter((row) => row.startsWith('160000')).map((row) => row.slice(row.indexOf('\t') + 1));
  const untracked = (await project.status).entries.filter((each) => each.code === '??').map((each) => each.path);
  return [...ignored, ...submodules, ...untracked].some(
    (place) => isNamedBy(claimed, place) || existsSync(path.join(root, place, claimed)),
  );
}

/** A link is relative to the entry; a path under the root may be given in full. */
function fromRoot({ project, entry }: Evidence, claimed: string): string {
  const root = `${project.root.replaceAll('\\', '/')}/`;
  if (claimed.startsWith(root)) return claimed.slice(root.length);
  const isLink = claimed.startsWith('../') && entry.text.includes(`](${claimed}`);
  return isLink ? path.posix.join(path.posix.dirname(entry.path), claimed) : claimed;
}
