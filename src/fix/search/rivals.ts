import type { Texts } from '../codebase.js';
import { rivalLine } from '../diagnose/mending.js';
import { Trials } from '../diagnose/trials.js';
import type { Note } from '../result.js';
import { ambiguity } from '../review/notes.js';
import type { Context } from './context.js';

/** A suite that takes longer is not run again for a note. */
const quickSuiteMs = 5_000;
/** The patch is proved, and waits for this. */
const lookMs = 4_000;

/** A note where the tests pass with one of `rivals` as well as with `texts`, and so did not choose between them. */
export async function rivalNote(texts: Texts, rivals: readonly Texts[], context: Context): Promise<Note | undefined> {
  const { problem, codebase } = context;
  const { judge, repair } = problem;
  const trials = new Trials(problem, repair.signal);
  const deadline = Date.now() + lookMs;
  for (const rival of rivals) {
    if (Date.now() > deadline) break;
    const tried =
      (await trials.guess({ texts: rival }, codebase)) === 'passed' && (await trials.edit({ texts: rival }, codebase));
    if (!tried) continue;
    const { unpatched } = (await judge.regressions.prepare()).own;
    const isQuick = unpatched.ending === 'exited' && unpatched.durationMs < quickSuiteMs;
    const suite = isQuick ? await judge.screen(await codebase.changes(tried.texts), tried.verdict) : tried.verdict;
    const line = suite.result === 'passed' && (await rivalLine(texts, tried.texts, codebase));
    if (line) return ambiguity(line);
  }
  return undefined;
}
