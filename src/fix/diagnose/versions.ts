import { carryOver } from '../../patch/carry-over.js';
import { unsavedOverlay } from '../../workspace/file-change.js';
import { openRepository } from '../../workspace/git-reader.js';
import { readStatus } from '../../workspace/git-status.js';
import { runGit } from '../../workspace/git.js';
import type { Codebase, Texts } from '../codebase.js';
import type { History } from '../locate/history.js';
import type { Repair } from '../repair.js';
import type { Commit } from './cause.js';
import { workSince, type Work } from './work.js';

interface Project {
  repair: Repair;
  codebase: Codebase;
  history: History;
}

/** More is a generated tree or a move of everything, and each file costs a call of git and a parse. */
export const mostChangedFiles = 150;
/** A break that is older is no news to the user. */
const mostCommits = 128;
/** Where these differ, the installed packages are not the old code's, and its failure would say nothing. */
const pinsDependencies = /(\.lock|-lock\.\w+|(^|\/)(go\.sum|requirements[\w-]*\.txt))$/;

/** Staged or not, new files and unsaved buffers too. Nothing before the first commit. */
export async function uncommittedWork(project: Project): Promise<Work> {
  const { root, request } = project.repair;
  const { head, entries } = await readStatus(await openRepository(root));
  if (!head) return [];
  const trackedFirst = entries.toSorted((a, b) => Number(a.code === '??') - Number(b.code === '??'));
  const paths = new Set([...unsavedOverlay(root, request.unsaved).keys(), ...trackedFirst.map(({ path }) => path)]);
  const files = new Set(project.codebase.snapshot.files);
  // A link or a submodule is no file of the snapshot, and has not been removed either.
  const removed = new Set(entries.filter(({ code }) => code.includes('D')).map(({ path }) => path));
  const known = [...paths].filter((path) => files.has(path) || removed.has(path));
  return workSince(await textsAt(project, head, known.slice(0, mostChangedFiles)), project.codebase);
}

/** Along first parents, the newest first, and only as far back as the dependencies are today's. */
export async function recentCommits(root: string): Promise<Commit[]> {
  const options = ['--first-parent', '-m', '--name-only', '--no-renames', '-z', '--format=%x01%H %P%x00%s'];
  const { stdout } = await runGit(root, ['log', ...options, `--max-count=${mostCommits}`, 'HEAD', '--']);
  const commits: Commit[] = [];
  for (const record of stdout.toString().split('\x01').slice(1)) {
    const [hashes = '', subject = '', ...names] = record.split('\0');
    const [hash = '', parent] = hashes.split(' ');
    const paths = names.map((name) => name.replace(/^\n/, '')).filter(Boolean);
    if (!parent || paths.some((path) => pinsDependencies.test(path))) break;
    commits.push({ hash, subject, parent, paths });
  }
  return commits;
}

/**
 * What a commit did, in today's lines, together with the `later` uncommitted work. Where its lines have changed again,
 * that is all that was done to the file since.
 */
export async function workOf(commit: Commit, later: Work, project: Project): Promise<Work> {
  const olds = new Map(later.map(({ path, old }) => [path, old ?? null]));
  for (const [path, old] of await textsAt(project, commit.parent, commit.paths)) {
    const made = await project.history.textAt(commit.hash, path);
    const now = olds.get(path) ?? (await project.codebase.text(path));
    const without =
      old && made && now && carryOver({ path, before: Buffer.from(made), after: Buffer.from(old) }, Buffer.from(now));
    olds.set(path, without ? String(without.after) : old);
  }
  return workSince(olds, project.codebase);
}

export async function textsAt({ history }: Project, revision: string, paths: readonly string[]): Promise<Texts> {
  const texts = new Map<string, string | null>();
  for (const path of paths) texts.set(path, (await history.textAt(revision, path)) ?? null);
  return texts;
}

export async function isMerging(root: string): Promise<boolean> {
  return (await runGit(root, ['rev-parse', '--quiet', '--verify', 'MERGE_HEAD'])).exitCode === 0;
}
