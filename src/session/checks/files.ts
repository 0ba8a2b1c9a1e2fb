import { existsSync } from 'node:fs';
import path from 'node:path';
import { splitAtNul } from '../../workspace/git-reader.js';
import type { FileClaim } from '../claims/files.js';
import { once } from '../deferred.js';
import { maxWindow, type Evidence } from '../evidence.js';
import { isMarkedAsSquash, readLog, short, type Commit } from '../history.js';
import { baseName } from '../records.js';
import { skip, verdictOf, type Finding, type Verdict } from '../report.js';

export async function checkFiles(evidence: Evidence): Promise<Verdict> {
  const { project, entry, judgedAt } = evidence;
  const claims = evidence.claims.files
    .map((claim) => ({ ...claim, path: fromRoot(evidence, claim.path) }))
    .filter((claim) => !/^(\.\.\/|[/~%]|[a-z]:|\.git\/)/i.test(claim.path) && !isNamedBy(claim.path, entry.path));
  if (claims.length === 0)
    return { ...skip('The entry names no file that it created or changed'), claims: { found: 0, checked: 0 } };
  const uncommitted = judgedAt ? [] : (await project.status).entries.map((each) => each.path);
  const changed = [...uncommitted, ...pathsOf(await evidence.window()), ...pathsOf(await evidence.cited())];
  const present = once(() => listPresent(evidence));
  const findings: Finding[] = [];
  for (const claim of claims) {
    const finding = changed.some((file) => isNamedBy(claim.path, file))
      ? undefined
      : await judge(evidence, claim, present);
    if (finding) findings.push({ ...finding, at: evidence.at(claim) });
  }
  const checked = claims.length - findings.filter((finding) => finding.status === 'warn').length;
  return {
    ...verdictOf(findings, `${claims.length} file claim(s) agree with git`),
    claims: { found: claims.length, checked },
  };
}

/** Entries shorten paths, and mind letter case no more than some file systems do. */
export function isNamedBy(claimed: string, file: string): boolean {
  const tail = file.slice(-claimed.length - 1);
  return (
    (tail.length === claimed.length || tail.startsWith('/')) && fold(tail.slice(-claimed.length)) === fold(claimed)
  );
}

const fold = (name: string): string => name.toLowerCase();
const pathsOf = (commits: Commit[]): string[] =>
  commits.flatMap((commit) => commit.changes.map((change) => change.path));

/** For a file with no change in the entry's window. */
async function judge(
  evidence: Evidence,
  claim: FileClaim,
  present: () => Promise<string[]>,
): Promise<Finding | undefined> {
  const { project, timeline, judgedAt } = evidence;
  const { repository } = project;
  const window = await evidence.window();
  const isOnDisk = existsSync(path.join(project.root, claim.path));
  const isHere = async (): Promise<boolean> => (await present()).some((file) => isNamedBy(claim.path, file));
  const reachesStart = window.some((commit) => commit.parents.length === 0);
  const isCutShort =
    window.length >= maxWindow || (repository.shallow && (reachesStart || timeline.base?.parents.length === 0));
  const needsOnlyToExist = claim.verb !== 'changed' || (reachesStart && !isCutShort);
  if (needsOnlyToExist && ((claim.verb === 'used' && isOnDisk) || (await isHere()))) return undefined;

  const pattern = `:(glob,icase)**/${claim.path.replace(/[*?[\\]/g, '\\$&')}`;
  const history = await readLog(repository, [`-${maxWindow}`, '--full-history', '--all', '--reflog'], [pattern]);
  const exists = history.length > 0 || (await isHere());
  if (history.some(evidence.carriesId) || (claim.verb !== 'changed' && exists && !judgedAt)) return undefined;

  const since = timeline.base ? `since ${short(timeline.base.hash)}, which added the entry before` : 'in this history';
  const said = claim.verb === 'used' ? `names ${claim.path}` : `says it ${claim.verb} ${claim.path}`;
  const found = `${said}, but ${!exists ? 'git has never had such a file' : claim.verb === 'changed' ? `it has no change ${since}` : "it is not in the entry's commit"}`;
  const doubt = await findDoubt();
  if (doubt) return { status: 'warn', message: `${found}. ${doubt}.` };
  return { status: 'fail', message: `${found}. Correct the entry, or ${exists ? 'make the change' : 'add the file'}.` };

  async function findDoubt(): Promise<string | undefined> {
    if (!claim.firm) return 'The wording may mean something else';
    if (isCutShort)
      return repository.shallow ? 'This clone is shallow' : `Only the last ${maxWindow} commits were read`;
    if (exists && claim.verb !== 'changed') return 'It exists at another commit';
    if (!exists && (isOnDisk || (await isOutOfSight(evidence, claim.path))))
      return 'It may be git-ignored or in a nested repository';
    const squash = await evidence.squashWith(claim.path);
    // A rebase erases hashes but keeps every change, so only a squash can hide a file.
    if (squash && isMarkedAsSquash(squash))
      return `The entry came with ${short(squash.hash)}, which may be a squash or a rebase that hides it`;
    const namesakes = [...pathsOf(window), ...(await project.status).entries.map((each) => each.path)];
    const meant = !exists && namesakes.find((file) => isAbridged(claim.path, file));
    if (meant) return `It may mean ${meant}`;
    const { head } = await project.status;
    const aside = exists && head ? await readLog(repository, ['-20', '--all', '--reflog', `^${head}`], [pattern]) : [];
    const branch = aside.find((commit) => commit.committedAt >= (timeline.base?.committedAt ?? 0));
    return branch && `It changed in ${short(branch.hash)}, which is not on this branch`;
  }
}

/** The same file name, with folders left out of its path or put before it. */
function isAbridged(claimed: string, file: string): boolean {
  const folders = fold(file).split('/');
  return (
    fold(baseName(claimed)) === folders.at(-1) &&
    (fold(claimed)
      .split('/')
      .every((part) => folders.includes(part)) ||
      isNamedBy(file, claimed))
  );
}

async function isOutOfSight({ project }: Evidence, claimed: string): Promise<boolean> {
  const { repository, root } = project;
  const ignoring = await repository.attempt(['check-ignore', '-z', '--stdin'], `./${claimed}`);
  // git refuses to answer for a path in a submodule or beyond a link.
  if (ignoring.ok || ignoring.stderr) return true;
  const [ignored, indexed] = await Promise.all([
    repository.read(['ls-files', '-z', '-o', '-i', '--exclude-standard', '--directory']).then(splitAtNul),
    repository.read(['ls-files', '-z', '-s']).then(splitAtNul),
  ]);
  const submodules = indexed.filter((row) => row.startsWith('160000')).map((row) => row.slice(row.indexOf('\t') + 1));
  const untracked = (await project.status).entries.filter((each) => each.code === '??').map((each) => each.path);
  return [...ignored, ...submodules, ...untracked].some(
    (place) => isNamedBy(claimed, place) || existsSync(path.join(root, place, claimed)),
  );
}

async function listPresent({ project, judgedAt }: Evidence): Promise<string[]> {
  return splitAtNul(
    await project.repository.read(judgedAt ? ['ls-tree', '-r', '-z', '--name-only', judgedAt] : ['ls-files', '-z']),
  );
}

/** A link is relative to the entry; a path under the root may be given in full. */
function fromRoot({ project, entry }: Evidence, claimed: string): string {
  const root = `${project.root.replaceAll('\\', '/')}/`;
  if (claimed.startsWith(root)) return claimed.slice(root.length);
  const isLink = claimed.startsWith('../') && entry.text.includes(`](${claimed}`);
  return isLink ? path.posix.join(path.posix.dirname(entry.path), claimed) : claimed;
}
