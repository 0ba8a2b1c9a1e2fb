import type { Account } from '../accounts/account.js';
import { accountOfEntry } from '../accounts/entry.js';
import type { CommitClaim } from '../claims/commits.js';
import type { Evidence } from '../evidence.js';
import { ancestryWithin, short, type Commit } from '../history.js';
import { listed, sumUp, verdictOf, warning, type CheckVerdict, type Ruling } from '../report.js';

export async function checkCommits(evidence: Evidence): Promise<CheckVerdict> {
  const verdict = sumUp(await judgeCommits(accountOfEntry(evidence)), {
    none: 'The entry cites no commit of its own',
    all: 'cited commit(s) are in this history',
  });
  const later = (await withoutAnEntry(evidence)).map((commit) => short(commit.hash));
  if (later.length === 0) return verdict;
  const message = `${later.length} source commit(s) after the newest entry have no entry: ${listed(later)}. Write one.`;
  return { ...verdict, ...verdictOf([...verdict.findings, warning(message)]) };
}

export async function judgeCommits(account: Account): Promise<Ruling[]> {
  const rulings: Ruling[] = [];
  for (const claim of account.claims.commits) rulings.push({ ...(await judge(account, claim)), at: account.at(claim) });
  return rulings;
}

async function judge(account: Account, claim: CommitClaim): Promise<Omit<Ruling, 'at'>> {
  const full = (await account.resolved()).get(claim.hash);
  if (!full) {
    const found = `${claim.hash} is not a commit here`;
    const doubt = await findDoubt(account, claim);
    if (doubt) return warning(`${found}. ${doubt}.`);
    return { status: 'fail', message: `${found}. Cite the real hash, or commit the work.`, isAbsent: true };
  }
  if (full === 'ambiguous') return warning(`${claim.hash} does not name one commit. Give more digits.`);
  const isReachable =
    (await account.work()).reachable.some(({ hash }) => hash === full) ||
    (await account.project.repository.ask(['merge-base', '--is-ancestor', full, 'HEAD'])).exitCode === 0;
  if (isReachable) return { status: 'pass', message: `cites ${claim.hash}, which is in this history.` };
  const causes = 'It may have been squashed, amended or left on a branch.';
  return warning(`commit ${claim.hash} exists, but is unreachable from HEAD. ${causes}`);
}

async function findDoubt({ project, noun, work }: Account, claim: CommitClaim): Promise<string | undefined> {
  if (claim.isForeign) return 'It seems to be of another repository';
  if (!claim.firm) return `The ${noun} may not mean it as its own`;
  if (project.repository.shallow) return 'This clone is shallow';
  return (await work()).erased('commit', claim.hash);
}

/** An entry of an earlier date may have been merged since, and covers the commits up to its own. */
async function withoutAnEntry({ later, window, project }: Evidence): Promise<Commit[]> {
  const addsEntry = ({ changes }: Commit): boolean =>
    changes.some(({ kind, path }) => kind === 'A' && project.layout.isJournalFile(path));
  const covered = ancestryWithin(await window, (await window).filter(addsEntry));
  return (await later()).filter((commit) => !covered.has(commit.hash));
}
