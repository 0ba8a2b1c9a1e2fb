import type { CommitClaim } from '../claims/commits.js';
import { ancestryWithin, type Evidence } from '../evidence.js';
import { short, type Commit } from '../history.js';
import { countClaims, failure, listed, unclaimed, verdictOf, warning } from '../report.js';
import type { CheckFinding, CheckVerdict } from '../report.js';

export async function checkCommits(evidence: Evidence): Promise<CheckVerdict> {
  const claims = evidence.claims.commits;
  const [resolved, later] = await Promise.all([evidence.resolved(), withoutAnEntry(evidence)]);
  const unreachable = await unreachableAmong(evidence, [...resolved.values()]);
  const findings: CheckFinding[] = [];
  for (const claim of claims) {
    const finding = await judge(evidence, claim, resolved.get(claim.hash), unreachable);
    if (finding) findings.push({ ...finding, at: evidence.at(claim) });
  }
  const counted = countClaims(claims.length, findings);
  if (later.length > 0) {
    const hashes = listed(later.map((commit) => short(commit.hash)));
    findings.push(
      warning(`${later.length} source commit(s) after the newest entry have no entry: ${hashes}. Write one.`),
    );
  }
  if (claims.length + findings.length === 0) return unclaimed('The entry cites no commit of its own');
  return { ...verdictOf(findings, `${claims.length} cited commit(s) are in this history`), claims: counted };
}

async function judge(
  evidence: Evidence,
  claim: CommitClaim,
  full: string | undefined,
  unreachable: Set<string>,
): Promise<CheckFinding | undefined> {
  if (!full) return judgeMissing(evidence, claim);
  if (full === 'ambiguous') return warning(`${claim.hash} does not name one commit. Give more digits.`);
  if (!unreachable.has(full)) return undefined;
  return warning(
    `commit ${claim.hash} exists, but is unreachable from HEAD. It may have been squashed, amended or left on a branch.`,
  );
}

/** An entry of an earlier date may have been merged since, and covers the commits up to its own. */
async function withoutAnEntry({ later, window, project }: Evidence): Promise<Commit[]> {
  const commits = await window();
  const adding = commits.filter(({ changes }) =>
    changes.some(({ kind, path }) => kind === 'A' && project.layout.isJournalFile(path)),
  );
  const covered = ancestryWithin(commits, adding);
  return (await later()).filter((commit) => !covered.has(commit.hash));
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

async function unreachableAmong({ project, window }: Evidence, hashes: string[]): Promise<Set<string>> {
  const reachable = new Set((await window()).map((commit) => commit.hash));
  const doubtful = hashes.filter((hash) => hash !== 'ambiguous' && !reachable.has(hash));
  const { head } = await project.status;
  if (doubtful.length === 0 || !head) return new Set(doubtful);
  return new Set((await project.repository.read(['rev-list', ...doubtful, `^${head}`, '--'])).toString().split('\n'));
}
