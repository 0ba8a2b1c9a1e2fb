import { decodeSource } from '../../patch/source-text.js';
import type { TestResult } from '../../runners/test-run.js';
import { writtenSnapshots } from '../../sandbox/doubts/snapshots.js';
import type { Codebase, Texts } from '../codebase.js';
import { oldTextsOf } from '../diagnose/work.js';
import type { Problem } from '../problem.js';
import type { MeantChange } from './change.js';
import { planFor } from './standing.js';
import type { Symptom } from './update.js';

/** An entry of a file that holds the snapshots of several tests, and its title: jest's, vitest's and node's, then syrupy's. */
const entry = /^exports\[`((?:\\.|[^`\\])*)`\] = `(?:\\[^]|[^`\\])*`;$|^# name: (.*)\n[^]*?^# ---$/gm;

export async function isOfSnapshot({ text, frames, file }: Symptom, codebase: Codebase): Promise<boolean> {
  const test = await codebase.file(frames[0]?.path ?? file ?? '');
  const isGolden = test?.language?.family === 'go' && /golden/i.test(test.text);
  return isGolden || /snapshot/i.test(`${text}\n${test?.lines[frames[0]?.row ?? -1]}`);
}

/** Has the runner store these tests' snapshots in the sandbox. It gives no new file, and no other test's entry changes. */
export async function storeSnapshots(
  problem: Problem,
  change: MeantChange,
  tests: TestResult[],
  codebase: Codebase,
  signal: AbortSignal,
): Promise<Texts> {
  const { repair, protection, judge } = problem;
  const store = async (texts: Texts): Promise<Map<string, Buffer>> => {
    const changes = await codebase.changes(texts);
    const only = tests.length > 0 ? tests : undefined;
    await repair.test({ changes, only, signal, plan: planFor(repair.plan, 'snapshots'), isTakenAsRed: () => true });
    signal.throwIfAborted();
    return writtenSnapshots(repair.sandbox, changes);
  };
  // Go runs all the cases of a test. What the old code would store too is that of one that was red before.
  const hasOthers = judge.baseline.targets.some(({ id }) => !change.outdated.some((test) => test.id === id));
  const stale = hasOthers ? await store(oldTextsOf(change.cause.work)) : undefined;
  const texts = new Map<string, string>();
  for (const [path, bytes] of await store(codebase.kept)) {
    const old = await codebase.text(path);
    if (old === undefined || bytes.includes(0) || protection.reasonFor(path)) continue;
    const written = decodeSource(path, bytes).text;
    if (old.search(entry) >= 0) texts.set(path, withEntriesOf(old, written, tests));
    else if (!stale?.has(path)) texts.set(path, written);
  }
  return texts;
}

/** A runner also drops the entries that it takes for unused, such as those after a failing assertion. */
function withEntriesOf(old: string, written: string, tests: readonly TestResult[]): string {
  const entries = new Map([...written.matchAll(entry)].map(([whole, title, other]) => [title ?? other, whole]));
  return old.replace(entry, (whole, title?: string, other?: string) => {
    const key = title ?? other ?? '';
    const plain = (text: string): string => text.replace(/[^\p{L}\d]/gu, '');
    const isAsked = tests.length === 0 || tests.some(({ name }) => plain(key).includes(plain(name)));
    return (isAsked && entries.get(key)) || whole;
  });
}
