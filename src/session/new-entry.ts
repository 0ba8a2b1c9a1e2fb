import { randomBytes } from 'node:crypto';
import { documentName } from '../workspace/config-layout.js';
import { loadMask } from '../workspace/secrets.js';
import { UserError } from '../workspace/user-error.js';
import { readWindow } from './evidence.js';
import { ownEmail, short, uncommittedChanges, type Commit } from './history.js';
import type { EntrySource } from './journal/entry.js';
import { placeholders } from './journal/fields.js';
import { listEntries, readAsWritten } from './journal/entries.js';
import { openJournal, type Journal } from './journal/journal.js';
import { findAddingCommit } from './journal/timeline.js';
import { describeRun, findLastRun } from './last-run.js';
import type { Project } from './project.js';
import { baseName } from './records.js';
import type { FileLine } from './report.js';
import { oneLine } from './report-text.js';

export interface NewEntry {
  path: string;
  text: string;
  /** In a file of many entries: the one-based line before which it goes, or the end. */
  before?: number | 'end';
}

/** A person reads and edits these lists, so they stay within a screen. */
const maxListed = 30;
const maxSubjectCharacters = 200;
/** About half of the ids that four hex digits give. Past that, a free one could take long to draw. */
const maxDistinctIds = 30_000;
const deepestHeading = 6;
/** With no entry before it to start from, an entry covers one day. */
const firstEntryReachSeconds = 24 * 60 * 60;

/** An entry in the reference form with what git and the receipts know. Nothing is written. */
export async function composeEntry(project: Project, now: Date): Promise<NewEntry> {
  const journal = openJournal(project);
  const entries = await listEntries(journal);
  const two = (value: number): string => `${value}`.padStart(2, '0');
  const date = `${now.getFullYear()}-${two(now.getMonth() + 1)}-${two(now.getDate())}`;
  let id: string;
  do id = randomBytes(2).toString('hex');
  while (entries.length < maxDistinctIds && entries.some((entry) => entry.id === id));
  const place = placeFor(journal, entries, date, id);
  const depth =
    place.before === undefined
      ? 1
      : (/^#+/.exec(entries[0]?.part?.heading ? entries[0].part.text : '')?.[0].length ?? 2);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${'#'.repeat(Math.min(depth + 1, deepestHeading))} ${title}`, '', ...lines, ''] : [];
  const facts = await gatherFacts(journal, entries, now);
  const stamp = place.before === undefined ? '' : ` — ${date} ${two(now.getHours())}:${two(now.getMinutes())}`;
  const text = [
    `${'#'.repeat(depth)} Session ${id}${stamp}`,
    '',
    `**Outcome**: ${placeholders.outcome}`,
    `**Category**: ${placeholders.category}`,
    '',
    ...section('Why this work', [placeholders.goal]),
    ...section('What I Did', facts.work.length < 2 ? [...facts.work, `- ${placeholders.work}`] : facts.work),
    ...section('Commits', facts.commits),
    ...section('Verification', facts.verification),
    ...section('Persisted Learning', [`- ${placeholders.learning}`]),
    ...section('Next', [`- ${placeholders.next}`]),
  ].join('\n');
  return { ...place, text };
}

/** A recent entry that is not committed and still has a placeholder. */
export async function findUnfinishedEntry(project: Project): Promise<FileLine | undefined> {
  const journal = openJournal(project);
  const entries = await listEntries(journal);
  const uncommitted = new Set((await project.status).entries.map(({ path }) => path));
  for (const source of entries.filter(({ path }) => uncommitted.has(path)).slice(0, maxListed)) {
    // An entry that cannot be read must not keep a new one from being started.
    const entry = await readAsWritten(project, source).catch(() => undefined);
    const isUnfinished = Object.values(placeholders).some((placeholder) => entry?.text.includes(placeholder));
    if (isUnfinished && !(await findAddingCommit(journal, source))) return { path: source.path, line: source.line };
  }
  return undefined;
}

function placeFor(
  { layout, files: { logs } }: Journal,
  entries: EntrySource[],
  date: string,
  id: string,
): Omit<NewEntry, 'text'> {
  const [newest, before] = entries;
  if (newest && logs.includes(newest.path)) {
    const isNewestLast = !newest.part?.heading || (before?.path === newest.path && before.line < newest.line);
    return { path: newest.path, before: isNewestLast ? 'end' : newest.line };
  }
  const home = layout.journals.find((place) => newest?.path.startsWith(`${place}/`)) ?? logs[0] ?? layout.journals[0];
  if (!home) throw new UserError('"journal" in .closed-loop.json is empty. Name a folder there.', 'bad-config');
  if (logs.includes(home) || documentName.test(home)) return { path: home, before: 'end' };
  const isFlat = newest?.date && baseName(newest.path).startsWith(newest.date);
  return { path: `${home}/${date}${isFlat ? '-' : '/'}session-${id}.md` };
}

type Facts = Record<'work' | 'commits' | 'verification', string[]>;

async function gatherFacts(project: Journal, entries: EntrySource[], now: Date): Promise<Facts> {
  const { repository, layout, receipts } = project;
  const status = await project.status;
  let base: Commit | undefined;
  for (const entry of entries.slice(0, maxListed)) base ??= await findAddingCommit(project, entry);
  const since = base?.committedAt ?? now.getTime() / 1000 - firstEntryReachSeconds;
  const range = base ? [`^${base.hash}`] : [`--since=${new Date(since * 1000).toISOString()}`];
  const me = await ownEmail(repository);
  const recent = await readWindow(project, ['--no-merges', 'HEAD', ...range])
    // A partial clone may lack what the commits changed, and the entry can be written without.
    .catch((error: unknown) => (repository.hasMetGap() ? [] : Promise.reject(error)));
  const isWork = ({ changes, parents }: Commit): boolean =>
    parents.length === 0 || changes.some(({ path }) => !layout.isRecord(path));
  const commits = recent.filter((commit) => (!me || commit.author === me) && isWork(commit)).reverse();

  const kinds = new Map<string, string>();
  for (const { path, kind } of [...commits.flatMap((commit) => commit.changes), ...uncommittedChanges(status)]) {
    if (layout.isJournalFile(path) || path === layout.handoff) continue;
    if (kinds.get(path) !== 'A') kinds.set(path, kind);
    else if (kind === 'D') kinds.delete(path);
  }
  const fixes = receipts.filter(({ source, time }) => source === 'apply' && Date.parse(time) / 1000 >= since).reverse();
  const { state, receipt } = await findLastRun(project);
  const mask = await loadMask(project.root, process.env, receipt?.command);
  const code = (text: string): string => `\`${oneLine(text).replaceAll('`', "'")}\``;
  const lastRun = receipt && state !== 'stale' && describeRun({ ...receipt, command: mask(receipt.command) }, code);
  const subject = state === 'part' ? 'A run of only a part of the suite' : 'The last run on this content';
  const changed = [...kinds].map(
    ([path, kind]) => `- ${{ A: 'Added', D: 'Deleted' }[kind] ?? 'Changed'} ${code(path)}`,
  );
  const applied = fixes.map(
    ({ patchedFiles = [] }) => `- Applied a Closed Loop fix to ${patchedFiles.map(code).join(', ')}`,
  );
  // A subject is quoted, so that its words are not read as claims.
  const quoted = (text: string): string => `"${oneLine(text).replace(/["`]/g, "'").slice(0, maxSubjectCharacters)}"`;
  return {
    work: [...capped(changed), ...new Set(applied)],
    commits: capped(commits.map((commit) => `- ${code(short(commit.hash))} ${quoted(commit.subject)}`)),
    verification:
      state === 'green'
        ? [`- Tests pass: the last run on this content ${lastRun}`]
        : [...(lastRun ? [`- ${subject} ${lastRun}`] : []), `- ${placeholders.verification}`],
  };
}

function capped(lines: string[]): string[] {
  return lines.length > maxListed ? [...lines.slice(0, maxListed), `- and ${lines.length - maxListed} more`] : lines;
}
