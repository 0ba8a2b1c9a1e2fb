import { existsSync } from 'node:fs';
import path from 'node:path';
import { listIgnored } from '../../workspace/files.js';
import { splitAtNul } from '../../workspace/git.js';
import type { Account } from '../accounts/account.js';
import type { FileClaim } from '../claims/files.js';
import { isNamedBy } from '../claims/paths.js';
import { memoized } from '../deferred.js';
import { maxWindow } from '../evidence.js';
import { escapeGlob, readLog, short, type Change, type Commit } from '../history.js';
import type { Project } from '../project.js';
import { baseName } from '../records.js';

interface Facts {
  /** git has had the file, at any commit. */
  exists: boolean;
  /** It has it where the account is judged. */
  isHere: boolean;
  /** All the changes of the work. */
  made: Change[];
}

/** They come newest first, and one that is recent enough settles the doubt. */
const maxOnOtherBranches = 20;
const anotherCheckout =
  /\b(worktree|upstream|cloned?|fork|repos?|repository|pr #?\d|pull request)|\w\/[\w.-]+#\d|\/pull\/\d|\bcd [~/.]/i;
const histories = new WeakMap<Project, (claimed: string) => Promise<Commit[]>>();

/** The commits of any branch that touch a claimed file. Many messages name the same one, and git is asked once. */
export function historyOf(project: Project): (claimed: string) => Promise<Commit[]> {
  const options = [`-${maxWindow}`, '--full-history', '--all', '--reflog'];
  const history =
    histories.get(project) ?? memoized((claimed: string) => readLog(project.repository, options, [patternOf(claimed)]));
  histories.set(project, history);
  return history;
}

/** Why a claim about a file may be honest, though git does not bear it out. */
export async function findDoubt(account: Account, claim: FileClaim, facts: Facts): Promise<string | undefined> {
  const { project } = account;
  const { exists, isHere, made } = facts;
  const work = await account.work();
  if (!claim.firm && (exists || !hasStandIn(account, claim, made))) return 'The wording may mean something else';
  if (work.gap) return work.gap;
  if (exists && !isHere && claim.verb === 'created') return 'It exists at another commit';
  if (!exists && claim.verb === 'used' && project.repository.shallow) return 'This clone is shallow';
  if (!isHere && (await isOutOfSight(project, claim.path)))
    return 'It may be git-ignored, or in a nested repository or another worktree';
  if (!isHere && (await mayBeOfAnotherRepository(account, claim, made))) return 'It may be of another repository';
  const erased = await work.erased(exists ? 'change' : 'file', claim.path);
  if (erased) return erased;
  const isFromStart = !exists && work.commits.some(({ parents }) => parents.length === 0);
  const touched = isFromStart ? await account.present() : made.map((change) => change.path);
  const meant = touched.find((file) => resembles(claim.path, file, exists));
  if (meant) return `It may mean ${meant}`;
  if (!exists && (await mayBeLibrary(account, claim.path))) return 'It may be the name of a library';
  const user = claim.mayBeBehaviour && (await findUser(account, claim, made));
  if (user) return `It may tell of what ${user} does with that name`;
  if (!exists || work.startedAt === Infinity || !(await project.status).head) return undefined;
  const revisions = [`-${maxOnOtherBranches}`, '--all', '--reflog', '^HEAD'];
  const aside = await readLog(project.repository, revisions, [patternOf(claim.path)]);
  const branch = aside.find((commit) => commit.committedAt >= work.startedAt);
  return branch && `It changed in ${short(branch.hash)}, which is not on this branch`;
}

/** Whether the work changed a file of that kind, in that place, which the account leaves unnamed. Then the name is wrong. */
function hasStandIn({ blocks }: Account, claim: FileClaim, made: Change[]): boolean {
  const kindOf = (file: string): string => file.replace(/[^/]*(?=\.\w+$)/, '*');
  const isUnnamed = (file: string): boolean => !blocks.some(({ text }) => text.includes(baseName(file)));
  return (
    claim.isWorkplace && made.some(({ path: file }) => isNamedBy(kindOf(claim.path), kindOf(file)) && isUnnamed(file))
  );
}

/** The account speaks of another place somewhere, and this one has no such folder, or saw no work but on its records. */
async function mayBeOfAnotherRepository(
  { project, blocks, present }: Account,
  claim: FileClaim,
  made: Change[],
): Promise<boolean> {
  if (!blocks.some(({ text }) => anotherCheckout.test(text))) return false;
  const [top, below] = claim.path.split('/');
  const lacksFolder = !!below && !(await present()).some((file) => `/${file}`.includes(`/${top}/`));
  return lacksFolder || made.every((change) => project.layout.isRecord(change.path));
}

function patternOf(claimed: string): string {
  return `:(glob,icase)**/${escapeGlob(claimed)}`;
}

/** The same file name with folders left out or put before it. For one that never existed, also with another ending. */
function resembles(claimed: string, file: string, exists: boolean): boolean {
  const partsOf = (name: string): string[] =>
    (exists ? name : name.replace(/(?<=\w)\.[\w.]+$/, '').replace(/[-_.]/g, '')).toLowerCase().split('/');
  const [claimedParts, parts] = [partsOf(claimed), partsOf(file)];
  if (claimedParts.at(-1) !== parts.at(-1)) return false;
  return claimedParts.every((part) => parts.includes(part)) || (!exists && isNamedBy(file, claimed));
}

/** A file that names the claimed one: the program may read or write that, or a document list it. */
async function findUser(account: Account, claim: FileClaim, made: Change[]): Promise<string | undefined> {
  const { project, judgedAt, work } = account;
  const search = ['grep', '-l', '-z', '-I', '-i', '-F', '--no-color', '-e', baseName(claim.path)];
  // What the work took out of a file is found in the commit before it.
  const before = (await work()).commits.at(-1)?.parents[0];
  for (const tree of [judgedAt, ...(before ? [before] : [])]) {
    const { stdout } = await project.repository.ask([...search, tree ?? '--untracked', '--']);
    const users = splitAtNul(stdout)
      .map((name) => name.slice(tree ? tree.length + 1 : 0))
      .filter((name) => name !== account.file && !project.layout.isRecord(name));
    const user = users.find((name) => claim.verb === 'used' || made.some((change) => change.path === name));
    if (user) return user;
  }
  return undefined;
}

/** "Leaflet.js", where a manifest or a page of the project names leaflet. */
async function mayBeLibrary({ project, judgedAt }: Account, claimed: string): Promise<boolean> {
  const name = /^([\w-]+)\.js$/.exec(claimed)?.[1];
  if (!name) return false;
  const search = ['grep', '-q', '-i', '-w', '-F', '-e', name, judgedAt ?? '--untracked'];
  return (await project.repository.ask([...search, '--', '*package.json', '*.html'])).exitCode === 0;
}

async function isOutOfSight(project: Project, claimed: string): Promise<boolean> {
  const { repository, root } = project;
  const ignoring = await repository.ask(['check-ignore', '-z', '--stdin'], `./${claimed}`);
  // git refuses to answer for a path in a submodule or beyond a link.
  if (ignoring.exitCode === 0 || ignoring.stderr) return true;
  const [ignored, indexed, listing] = await Promise.all([
    listIgnored(root),
    repository.read(['ls-files', '-z', '-s']).then(splitAtNul),
    repository.read(['worktree', 'list', '--porcelain']),
  ]);
  const submodules = indexed.filter((row) => row.startsWith('160000')).map((row) => row.slice(row.indexOf('\t') + 1));
  const untracked = (await project.status).entries.filter((each) => each.code === '??').map((each) => each.path);
  const worktrees = (listing.toString().match(/(?<=^worktree ).*/gm) ?? []).filter(
    (place) => path.resolve(place) !== root,
  );
  return [...ignored, ...submodules, ...untracked, ...worktrees].some(
    (place) => isNamedBy(claimed, place) || existsSync(path.resolve(root, place, claimed)),
  );
}
