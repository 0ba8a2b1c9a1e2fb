import { existsSync } from 'node:fs';
import type { Account } from '../accounts/account.js';
import { accountOfEntry } from '../accounts/entry.js';
import { mentionOfLostTests } from '../claims/tests.js';
import type { Evidence } from '../evidence.js';
import { readBlobs, type Change, type Commit } from '../history.js';
import { baseName, readText } from '../records.js';
import { listed, pass, skip, sumUp, type CheckVerdict, type Ruling } from '../report.js';
import { lostTests, mayHoldTests, type LostTest } from '../test-inventory.js';

const onDisk = 'on disk';

export async function checkTestIntegrity(evidence: Evidence): Promise<CheckVerdict> {
  if (!evidence.claims.tests) return skip('The entry does not say that tests pass');
  const rulings = await judgeTestIntegrity(accountOfEntry(evidence));
  // It is no claim of its own, so none is counted.
  return rulings.length > 0
    ? { ...sumUp(rulings, { none: '' }), claims: undefined }
    : pass('Its changes skip or delete no test');
}

/** Nothing where no test was skipped or deleted. */
export async function judgeTestIntegrity(account: Account): Promise<Ruling[]> {
  const { noun, claims } = account;
  if (!claims.tests) return [];
  const at = account.at(claims.tests);
  const work = await account.work();
  const { maybe, surely } = await work.answersFor();
  const { head, entries } = await account.project.status;
  const uncommitted = (account.judgedAt || (await work.overtakenAt()) ? [] : entries).map(({ path }) => ({
    path,
    kind: 'M',
    before: head && `${head}:${path}`,
    after: onDisk,
  }));
  const lostIn = (commits: Commit[]): Promise<LostTest[]> =>
    compare(account, [
      ...uncommitted,
      ...commits.flatMap(({ parents, changes }) => (parents.length < 2 ? changes : [])),
    ]);
  const lost = await lostIn(maybe);
  if (lost.length === 0) return [];
  const names = lost.flatMap((test) => [test.name, baseName(test.path)]);
  const mention = mentionOfLostTests(account.blocks, names);
  const owned = `Its changes skip or delete ${lost.length} test(s), and the ${noun} mentions it`;
  if (mention === 'yes') return [{ status: 'pass', message: owned, at }];

  const own = await lostIn(await surely());
  const groups = new Map<string, LostTest & { names: string[]; doubt?: string }>();
  for (const test of lost) {
    const doubt = doubtOf(test, own, mention === 'maybe', noun);
    const key = [test.path, test.how, doubt].join('\0');
    groups.set(key, { ...test, names: [...(groups.get(key)?.names ?? []), test.name], doubt });
  }
  return [...groups.values()].map(({ path, how, names, doubt }) => {
    const found = `says tests pass, and does not mention that a change ${how} ${listed(names)} in ${path}`;
    const message = `${found}. ${doubt ?? `Restore it, or say so in the ${noun}`}.`;
    return { status: doubt ? 'warn' : 'fail', at, evidence: { path, line: 1 }, message };
  });
}

/** Why the loss is not held against the author. `own` are the tests that their own commits lost. */
function doubtOf(test: LostTest, own: LostTest[], mayBeMentioned: boolean, noun: string): string | undefined {
  if (!own.some((each) => each.name === test.name && each.path === test.path && each.certain === test.certain))
    return `That change may not be this ${noun}'s`;
  if (!test.certain) return 'It may be conditional, new, or replaced by another test';
  return mayBeMentioned ? `The ${noun} may mean that where it speaks of removing or replacing` : undefined;
}

/** `changes` are newest first. Each file counts from before the first to after the last. */
async function compare({ project }: Account, changes: Change[]): Promise<LostTest[]> {
  const spans = new Map<string, Change>();
  for (const change of changes) {
    if (mayHoldTests(change.path))
      spans.set(change.path, { ...(spans.get(change.path) ?? change), before: change.before });
  }
  const names = [...spans.values()].flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const stored = names.filter((name) => name !== onDisk);
  const blobs = await readBlobs(project.repository, stored);
  const read = (path: string, name?: string): string => {
    if (name !== onDisk) return blobs.get(name ?? '') ?? '';
    return existsSync(`${project.root}/${path}`) ? readText(project.root, path) : '';
  };
  // A partial clone may lack a blob, which is not the same as an empty file.
  const readable = [...spans.values()].filter(({ after }) => !after || after === onDisk || blobs.has(after));
  return lostTests(
    readable.map(({ path, before, after }) => ({ path, before: read(path, before), after: read(path, after) })),
  );
}
