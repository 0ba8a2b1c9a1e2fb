import type { Texts } from '../codebase.js';
import type { Problem } from '../problem.js';
import type { Verdict } from '../prove/verdict.js';
import type { Commit } from './cause.js';
import { helps, type Trials } from './trials.js';
import { mostChangedFiles, recentCommits, textsAt } from './versions.js';

/** Most red tests with no recent cause were never green, so the look for a green commit is short. Once there is one, finishing pays. */
const limitsMs = { steppingBack: 8_000, inAll: 30_000 };
/** Under a time limit, the search needs the rest. */
const mostOfTimeLeft = 1 / 3;

/**
 * The commit that turned the targets red, with their verdict on its parent. Today's tests run on the source of older
 * commits, twice as far back each time, and then between the last two. `committed` takes back the uncommitted source.
 */
export async function findBreakingCommit(
  problem: Problem,
  trials: Trials,
  committed: Texts,
): Promise<{ commit: Commit; before: Verdict } | undefined> {
  const startedAt = Date.now();
  const affordableMs = mostOfTimeLeft * problem.repair.limit.searchMs;
  const isPast = (ms: number): boolean => Date.now() - startedAt > Math.min(ms, affordableMs);
  const commits = (await recentCommits(problem.repair.root))
    .map((commit) => ({ ...commit, paths: commit.paths.filter((path) => !problem.protection.isTest(path)) }))
    .filter(({ paths }) => paths.length > 0);
  const without = async (amount: number): Promise<Verdict | undefined> => {
    const undone = commits.slice(0, amount);
    const paths = [...new Set(undone.flatMap((commit) => commit.paths))];
    const parent = undone.at(-1)?.parent;
    if (!parent || paths.length > mostChangedFiles) return undefined;
    const olds = await textsAt(problem, parent, paths);
    return problem.history.hasMetGap ? undefined : trials.version(new Map([...committed, ...olds]));
  };

  // The targets are red without the newest `red` commits, and green without `green` of them.
  let [red, green] = [0, Math.min(1, commits.length)];
  let before = await without(green);
  while (!helps(before)) {
    if (!before || green === commits.length || isPast(limitsMs.steppingBack)) return undefined;
    [red, green] = [green, Math.min(2 * green, commits.length)];
    before = await without(green);
  }
  while (green - red > 1) {
    if (isPast(limitsMs.inAll)) return undefined;
    const middle = Math.floor((red + green) / 2);
    const verdict = await without(middle);
    if (!verdict) return undefined;
    if (helps(verdict)) [green, before] = [middle, verdict];
    else red = middle;
  }
  const commit = commits[red];
  return commit && before && { commit, before };
}
