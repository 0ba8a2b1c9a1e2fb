import type { CommitClaim } from '../claims/commits.js';
import { ancestryWithin, type Evidence } from '../evidence.js';
import { short, type Commit } from '../history.js';
import { listed, skip, verdictOf, type Finding, type Verdict } from '../report.js';

export async function checkCommits(evidence: Evidence): Promise<Verdict> {
  const claims = evidence.claims.commits;
  const [resolved, later] = await Promise.all([evidence.resolved(), withoutAnEntry(evidence)]);
  const unreachable = await unreachableAmong(evidence, [...resolved.values()]);
  const findings: Finding[] = [];
  for (const claim of claims) {
    const full = resolved.get(claim.hash);
    const at = evidence.at(claim);
    if (!full) findings.push({ ...(await judgeMissing(evidence, claim)), at });
    else if (full === 'ambiguous')
      findings.push({ status: 'warn', at, message: `${claim.hash} does not name one commit. Give more digits.` });
    else if (unreachable.has(full))
      findings.push({
        status: 'warn',
        at,
        message: `commit ${claim.hash} exists, but is unreachable from HEAD. It may have been squashed, amended or left on a branch.`,
      });
  }
  const checked = claims.length - findings.filter((finding) => finding.status === 'warn').length;
  if (later.length > 0) {
    const hashes = listed(later.map((commit) => short(commit.hash)));
    findings.push({
      status: 'warn',
      message: `${later.length} source commit(s) after the newest entry have no entry: ${hashes}. Write one.`,
    });
  }
  const verdict =
    claims.length + findings.length === 0
      ? skip('The entry cites no commit of its own')
      : verdictOf(findings, `${claims.length} cited commit(s) are in this history`);
  return { ...verdict, claims: { found: claims.length, checked } };
}

/** An entry of an earlier date may have been merged since, and covers the commits up to its own. */
async function withoutAnEntry({ later, window, project }: Evidence): Promise<Commit[]> {
  const commits = await window();
  const adding = commits.filter(({ changes }) =>
    changes.some(({ kind, path }) => kind === 'A' && project.layout.isJournalFile(path)),
  );
  const covered = ancestryWithin(
    commits,
    adding.map((commit) => commit.hash),
  );
  return (await later()).filter((commit) => !covered.has(commit.hash));
}

async function judgeMissing(evidence: Evidence, claim: CommitClaim): Promise<Finding> {
  const found = `${claim.hash} is not a commit here`;
  const warning = (reason: string): Finding => ({ status: 'warn', message: `${found}, but ${reason}.` });
  if (claim.isForeign) return warning('it seems to be of another repository');
  if (!claim.firm) return warning('the entry may not mean it as its own');
  if (!evidence.isNewest) return warning('a squash merge may have erased it since this older entry');
  if (evidence.project.repository.shallow) return warning('this clone is shallow');
  const squash = await evidence.squashWith(claim.hash);
  if (squash) return warning(`the entry came with ${short(squash.hash)}, which may be a squash or a rebase`);
  return { status: 'fail', message: `${found}. Cite the real hash, or commit the work.` };
}

async function unreachableAmong({ project, window }: Evidence, hashes: string[]): Promise<Set<string>> {
  const reachable = new Set((await window()).map((commit) => commit.hash));
  const doubtful = hashes.filter((hash) => hash !== 'ambiguous' && !reachable.has(hash));
  const { head } = await project.status;
  if (doubtful.length === 0 || !head) return new Set(doubtful);
  return new Set((await project.repository.read(['rev-list', ...doubtful, `^${head}`, '--'])).toString().split('\n'));
}
