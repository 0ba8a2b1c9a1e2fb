import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Account, Work } from '../accounts/account.js';
import { accountOfEntry } from '../accounts/entry.js';
import type { FileClaim } from '../claims/files.js';
import { isNamedBy } from '../claims/paths.js';
import type { Evidence } from '../evidence.js';
import { short, uncommittedChanges, type Change, type Commit } from '../history.js';
import { sumUp, warning, type CheckVerdict, type Ruling } from '../report.js';
import { findDoubt, historyOf } from './file-doubts.js';

type Outcome = Omit<Ruling, 'at'>;
/** A change, and its commit unless it is uncommitted. */
type Deed = Change & { commit?: Commit };

const outside = /^(\.\.\/|[/~%]|[a-z]:)/i;

export async function checkFiles(evidence: Evidence): Promise<CheckVerdict> {
  return sumUp(await judgeFiles(accountOfEntry(evidence)), {
    none: 'The entry names no file that it created or changed',
    all: 'file claim(s) agree with git',
  });
}

export async function judgeFiles(account: Account): Promise<Ruling[]> {
  const rulings: Ruling[] = [];
  for (const written of account.claims.files) {
    const claim = { ...written, path: await fromRoot(account, written.path) };
    const isItself = account.file !== undefined && names(claim, account.file);
    if (isItself || claim.path.startsWith('.git/')) continue;
    rulings.push({ ...(await judge(account, await account.work(), claim)), at: account.at(claim) });
  }
  return rulings;
}

async function judge(account: Account, work: Work, claim: FileClaim): Promise<Outcome> {
  const { project, judgedAt, noun } = account;
  const { verb } = claim;
  const said = verb === 'used' ? `names ${claim.path}` : `says it ${verb} ${claim.path}`;
  const holds = (evidence: string): Outcome => ({ status: 'pass', message: `${said}, and ${evidence}.` });
  const unsure = (reason: string): Outcome => warning(`${said}, but ${reason}.`);

  const uncommitted = judgedAt ? [] : uncommittedChanges(await project.status);
  const made = [...uncommitted, ...work.commits.flatMap(deedsOf)];
  const seen = made.filter((deed) => names(claim, deed.path));
  const proof = seen.find((deed) => bearsOut(claim, deed));
  if (proof) return holds(describeDeed(proof));
  const isHere = (await account.present()).some((file) => names(claim, file));
  if (verb === 'used' && isHere) return holds('git has it');
  if (outside.test(claim.path)) return unsure('that is outside this repository');
  if (verb === 'used' && existsSync(path.join(project.root, claim.path))) return holds('it is there');

  const history = await historyOf(project)(claim.path);
  const exists = isHere || history.length > 0;
  if (verb === 'used' && exists) return holds('git has had it');
  let nearest: Commit | undefined;
  for (const commit of history) {
    const owned = await work.owns(commit);
    // A shallow clone's first commit seems to add every file.
    if (owned === 'yes' && !(work.gap && verb === 'changed')) seen.push(...deedsOf(commit));
    if (owned !== 'maybe') continue;
    nearest = commit;
    break;
  }
  const lateProof = seen.find((deed) => bearsOut(claim, deed));
  if (lateProof) return holds(describeDeed(lateProof));

  if (verb === 'deleted' && !(await account.present()).includes(claim.path))
    return unsure(`git has no such deletion ${work.span}. The file may never have been committed`);
  if (verb === 'deleted' && seen.length > 0)
    return unsure('the file is there. It may have been emptied or written anew');
  if (verb === 'created' && (seen.length > 0 || (isHere && nearest)))
    return unsure(`the file is older than this work. The ${noun} may mean that it added to it`);
  if (verb === 'changed' && nearest && !work.gap) {
    const day = new Date(nearest.committedAt * 1000).toISOString().slice(0, 10);
    return unsure(`it last changed on ${day}, in ${short(nearest.hash)}. The ${noun} may reach back that far`);
  }

  const older = isHere ? `the file is older, and has no change ${work.span}` : `it was not added ${work.span}`;
  const facts = { changed: `it has no change ${work.span}`, deleted: 'the file is still there', created: older };
  const found = `${said}, but ${exists && verb !== 'used' ? facts[verb] : 'git has never had such a file'}`;
  const doubt = await findDoubt(account, claim, { exists, isHere, made });
  if (doubt) return warning(`${found}. ${doubt}.`);
  const message = `${found}. Correct the ${noun}, or ${exists ? 'make the change' : 'add the file'}.`;
  return { status: 'fail', message, isAbsent: !exists };
}

/** A path from the top of another machine's disk ends with the one that git has. */
function names(claim: FileClaim, file: string): boolean {
  return isNamedBy(claim.path, file) || (outside.test(claim.path) && file.includes('/') && isNamedBy(file, claim.path));
}

function deedsOf(commit: Commit): Deed[] {
  return commit.changes.map((change) => ({ ...change, commit }));
}

function bearsOut({ verb }: FileClaim, { kind }: Change): boolean {
  return verb === 'created' ? kind === 'A' : verb !== 'deleted' || kind === 'D';
}

function describeDeed({ kind, path: file, commit }: Deed): string {
  const does = { A: 'adds', D: 'deletes' }[kind] ?? 'changes';
  return `${commit ? short(commit.hash) : 'the uncommitted work'} ${does} ${file}`;
}

/** A link is relative to the text's own file; a path under the root may be given in full, or as "/src/app/page.tsx". */
async function fromRoot({ project, file, blocks, present }: Account, claimed: string): Promise<string> {
  const root = `${project.root.replaceAll('\\', '/')}/`;
  if (claimed.startsWith(root)) return claimed.slice(root.length);
  const folder = /^\/([^/]+\/.+\/)/.exec(claimed)?.[1];
  if (folder && (await present()).some((name) => name.startsWith(folder))) return claimed.slice(1);
  const isLink = file && claimed.startsWith('../') && blocks.some(({ text }) => text.includes(`](${claimed}`));
  return isLink ? path.posix.join(path.posix.dirname(file), claimed) : claimed;
}
