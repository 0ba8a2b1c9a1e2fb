import type { FileChange } from '../../workspace/file-change.js';
import { reachOf, staysWithin } from '../behaviour/watched.js';
import type { Candidate } from '../candidate.js';
import type { Texts } from '../codebase.js';
import { rivalLine } from '../diagnose/mending.js';
import { Trials } from '../diagnose/trials.js';
import type { Rival } from '../result.js';
import { readPatchedFile, type PatchedFile } from '../review/patched-file.js';
import type { Context } from './context.js';

/** A suite that takes longer is not run again for a note. */
const quickSuiteMs = 5_000;
/** The patch is proved, and waits for this. A remote rival is tried only early on. */
const lookMs = { close: 4_000, remote: 2_000 };
/** Each shares the time of the made-up calls. */
const mostCompared = 4;

/** The candidate's rivals with which the tests pass too. Where no calls can tell them apart, one says all. */
export async function passingRivals(texts: Texts, candidate: Candidate, context: Context): Promise<Rival[]> {
  const { codebase, problem } = context;
  const guesses = candidate.rivals?.() ?? [];
  if (guesses.length === 0) return [];
  const filesOf = async (one: Texts): Promise<PatchedFile[]> =>
    Promise.all((await codebase.changes(one)).map(readPatchedFile));
  const reach = candidate.why ? undefined : reachOf(await filesOf(texts));
  const trials = new Trials(problem, problem.repair.signal);
  const startedAt = Date.now();
  const found: Rival[] = [];
  for (const { texts: rival, isClose, isTied } of guesses.filter((one) => one.isClose || reach)) {
    const isWanted = (reach && found.length < mostCompared) || (isClose && !found.some((one) => one.isClose));
    if (!isWanted || Date.now() - startedAt > lookMs[isClose ? 'close' : 'remote']) continue;
    if (!isClose && !staysWithin(await filesOf(rival), reach?.functions ?? [])) continue;
    const passed = await problem.repair.limit.ifInTime(() => tried(rival, trials, context));
    const line = passed && (await rivalLine(texts, passed.texts, codebase));
    if (line) found.push({ changes: passed.changes, line, isClose, isTied });
  }
  return found;
}

async function tried(
  texts: Texts,
  trials: Trials,
  { problem: { judge }, codebase }: Context,
): Promise<{ texts: Texts; changes: FileChange[] } | undefined> {
  const edit = (await trials.guess({ texts }, codebase)) === 'passed' && (await trials.edit({ texts }, codebase));
  if (!edit) return undefined;
  const changes = await codebase.changes(edit.texts);
  const { unpatched } = (await judge.regressions.prepare()).own;
  const isQuick = unpatched.ending === 'exited' && unpatched.durationMs < quickSuiteMs;
  const suite = isQuick ? await judge.screen(changes, edit.verdict) : edit.verdict;
  return suite.result === 'passed' ? { texts: edit.texts, changes } : undefined;
}
