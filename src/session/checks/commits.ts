import type { CommitClaim } from '../claims/commits.js';
import type { Evidence } from '../evidence.js';
import { ancestryWithin, short, type Commit } from '../history.js';
import { failure, listed, verdictOf, warning, weighClaims, type CheckFinding, type CheckVerdict } from '../report.js';

export async function checkCommits(evidence: Evidence): Promise<CheckVerdict> {
  const verdict = await weighClaims(evidence.claims.commits, evidence.entry.path, (claim) => judge(evidence, claim), {
    none: 'The entry cites no commit of its own',
    all: 'cited commit(s) are in this history',
  });
  const later = (await withoutAnEntry(evidence)).map((commit) => short(commit.hash));
  if (later.length === 0) return verdict;
  const message = `${later.length} source commit(s) after the newest entry have no entry: ${listed(later)}. Write one.`;
  return { ...verdict, ...verdictOf([...verdict.findings, warning(message)]) };
}

async function judge(evidence: Evidence, claim: CommitClaim): Promise<CheckFinding | undefined> {
  const full = (await evidence.resolved()).get(claim.hash);
  if (!full) return judgeMissing(evidence, claim);
  if (full === 'ambiguous') return warning(`${claim.hash} does not name one commit. Give more digits.`);
  if ((await evidence.window).some(({ hash }) => hash === full)) return undefined;
  const { exitCode } = await evidence.project.repository.ask(['merge-base', '--is-ancestor', full, 'HEAD']);
  const causes = 'It may have been squashed, amended or left on a branch.';
  return exitCode === 0 ? undefined : warning(`commit ${claim.hash} exists, but is unreachable from HEAD. ${causes}`);
}

async function judgeMissing(evidence: Evidence, claim: CommitClaim): Promise<CheckFinding> {
  const found = `${claim.hash} is not a commit here`;
  const unsure = (reason: string): CheckFinding => warning(`${found}, but ${reason}.`);
  if (claim.isForeign) return unsure('it seems to be of another repository');
  if (!claim.firm) return unsure('the entry may not mean it as its own');
  if (!evidence.isNewest) return unsure('a squash merge may have erased it since this older entry');
  if (evidence.project.repository.shallow) return unsure('this clone is shallow');
  const squash = await evidence.squashWith(claim.hash);
  if (squash) return unsure(`the entry came with ${short(squash.hash)}, which may be a squash or a rebase`);
  return failure(`${found}. Cite the real hash, or commit the work.`);
}

/** An entry of an earlier date may have been merged since, and covers the commits up to its own. */
async function withoutAnEntry({ later, window, project }: Evidence): Promise<Commit[]> {
  const addsEntry = ({ changes }: Commit): boolean =>
    changes.some(({ kind, path }) => kind === 'A' && project.layout.isJournalFile(path));
  const covered = ancestryWithin(await window, (await window).filter(addsEntry));
  return (await later()).filter((commit) => !covered.has(commit.hash));
}
