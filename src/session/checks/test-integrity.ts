import { existsSync } from 'node:fs';
import { mentionOfLostTests } from '../claims/tests.js';
import type { Evidence } from '../evidence.js';
import { ownEmail, readBlobs, type Change, type Commit } from '../history.js';
import { entriesAddedBy } from '../journal/timeline.js';
import { baseName, readText } from '../records.js';
import { listed, pass, skip, verdictOf, type CheckFinding, type CheckVerdict } from '../report.js';
import { lostTests, mayHoldTests, type LostTest } from '../test-inventory.js';
import { isNamedBy } from './files.js';

const onDisk = 'on disk';

export async function checkTestIntegrity(evidence: Evidence): Promise<CheckVerdict> {
  const claim = evidence.claims.tests;
  if (!claim) return skip('The entry does not say that tests pass');
  const [window, cited, later] = await Promise.all([evidence.window, evidence.cited(), evidence.later()]);
  const commits = [
    ...window.filter((commit) => !later.includes(commit)),
    ...cited.filter((commit) => !window.includes(commit)),
  ].filter((commit) => commit.parents.length < 2);
  const { head, entries } = await evidence.project.status;
  const uncommitted = (evidence.judgedAt || later.length > 0 ? [] : entries).map(({ path }) => ({
    path,
    kind: 'M',
    before: head && `${head}:${path}`,
    after: onDisk,
  }));
  const lostIn = (chosen: Commit[]): Promise<LostTest[]> =>
    compare(evidence, [...uncommitted, ...chosen.flatMap((commit) => commit.changes)]);
  const lost = await lostIn(commits);
  if (lost.length === 0) return pass('Its changes skip or delete no test');
  const names = lost.flatMap((test) => [test.name, baseName(test.path)]);
  const mention = mentionOfLostTests(evidence.entry, names);
  if (mention === 'yes') return pass(`Its changes skip or delete ${lost.length} test(s), and the entry mentions it`);

  const own = await lostIn(await ownAmong(evidence, commits, cited));
  const groups = new Map<string, LostTest & { names: string[]; doubt?: string }>();
  for (const test of lost) {
    const doubt = doubtOf(test, own, mention === 'maybe');
    const key = [test.path, test.how, doubt].join('\0');
    groups.set(key, { ...test, names: [...(groups.get(key)?.names ?? []), test.name], doubt });
  }
  const findings = [...groups.values()].map(({ path, how, names, doubt }): CheckFinding => {
    const found = `says tests pass, and does not mention that a change ${how} ${listed(names)} in ${path}`;
    const message = `${found}. ${doubt ?? 'Restore it, or say so in the entry'}.`;
    return { status: doubt ? 'warn' : 'fail', at: evidence.at(claim), evidence: { path, line: 1 }, message };
  });
  return verdictOf(findings);
}

/** Why the loss is not held against the entry. `own` are the tests that its own commits lost. */
function doubtOf(test: LostTest, own: LostTest[], mayBeMentioned: boolean): string | undefined {
  if (!own.some((each) => each.name === test.name && each.path === test.path && each.certain === test.certain))
    return "That change may not be this entry's";
  if (!test.certain) return 'It may be conditional, new, or replaced by another test';
  return mayBeMentioned ? 'The entry may mean that where it speaks of removing or replacing' : undefined;
}

/** Those that it cites, that carry its id, that added it alone, or by which its author changed a file that it claims. */
async function ownAmong(evidence: Evidence, commits: Commit[], cited: Commit[]): Promise<Commit[]> {
  const { added } = evidence;
  const isShared = !!added && (entriesAddedBy(added).length > 1 || !!(await evidence.squashWith('')));
  const claimed = evidence.claims.files.filter((claim) => claim.firm);
  const author = added?.author ?? (await ownEmail(evidence.project.repository));
  return commits.filter((commit) => {
    if (cited.includes(commit) || evidence.carriesId(commit)) return true;
    if (commit.hash === added?.hash) return !isShared;
    const isAnothers = /^Git-Session-Id:/im.test(commit.body) || (author !== '' && commit.author !== author);
    return !isAnothers && commit.changes.some((change) => claimed.some((claim) => isNamedBy(claim.path, change.path)));
  });
}

/** `changes` are newest first. Each file counts from before the first to after the last. */
async function compare({ project }: Evidence, changes: Change[]): Promise<LostTest[]> {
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
