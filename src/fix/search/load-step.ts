import { hunksBetween } from '../../patch/line-hunks.js';
import type { TestRun } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import { errorText } from '../diagnose/error.js';
import { framesIn, type Frame } from '../locate/trace.js';
import type { Policy } from '../propose/policy.js';
import type { Patch } from '../prove/prove.js';
import type { Verdict } from '../prove/verdict.js';
import { identifiersOf } from '../words.js';
import type { Context } from './context.js';

/** A patch with which more of the tests load, or which gets past one of the faults that keep them from it. */
export interface LoadStep {
  detail: string;
  /** A test that it brought to light fails for something that the patch did. */
  isToBlame: boolean;
  /** It was aimed at the error, and is not to blame. A blind edit can get code to load in many wrong ways. */
  isSure: boolean;
}

/** One error. A compiler tells of many in one message. */
interface Fault {
  text: string;
  at?: Frame;
  /** The same wherever an edit moves its line. */
  key: string;
}

/** What a patch does to one file. */
interface Edit {
  path: string;
  /** Of the patched file. */
  rows: Set<number>;
  /** The names that its changed lines had already, those that they gain, and those that they lose. */
  names: Record<'kept' | 'gained' | 'lost', string[]>;
}

/** Where Go, javac, tsc and rustc start an error. pytest starts a frame like the first. */
const compilerError = /^(?=[^\s:(]+\.\w+[:(]\d+[:,)\d]*(?::| -) (?!in \S+$)\S|error(?:\[\w+\])?: )/m;

/** Nothing, unless the patch is such a step from the context's code, and no test that passed there is lost. */
export async function loadStepOf(
  patch: Patch,
  { run, green, red }: Verdict,
  proposer: Policy,
  { run: before, codebase, problem }: Context,
): Promise<LoadStep | undefined> {
  const { unloaded, run: baseline } = problem.judge.baseline;
  const wasUnreported = before.evidence === 'exit-code' && run.evidence === 'per-test';
  if ((unloaded.length === 0 && !wasUnreported) || losesTests(before, run)) return undefined;
  const tolerated = baseline.loadErrors.filter((error) => !unloaded.includes(error)).map(({ file }) => file);
  const errorsOf = ({ loadErrors }: TestRun): TestRun['loadErrors'] =>
    loadErrors.filter(({ file }) => !tolerated.includes(file));
  const patched = codebase.keeping(patch.texts);
  const [old, now] = [await faultsIn(errorsOf(before), codebase), await faultsIn(errorsOf(run), patched)];
  const edits = await editsBetween(codebase, patched);
  const isOwn = (fault: Fault): boolean => edits.some((edit) => causes(edit, fault, old));
  if (without(now, old).some(isOwn)) return undefined;

  const known = new Set(before.tests.map(({ id }) => id));
  const fresh = (wasUnreported ? run.tests : [...green, ...red]).filter(({ id }) => !known.has(id));
  const hasMovedOn = now.length > 0 && without(old, now).length > 0;
  if (fresh.length === 0 && !hasMovedOn) return undefined;
  const failures = fresh.flatMap(({ failure, file }) => (failure ? { file, message: failure } : []));
  const isToBlame = (await faultsIn(failures, patched)).some(isOwn);
  const isAimed = proposer.calls !== undefined || patch.origin.why !== undefined;
  const [next] = [...without(now, old), ...now];
  const detail = next ? `It gets past an error. The next: ${next.text}.` : 'The tests load now.';
  return { detail, isToBlame, isSure: isAimed && !isToBlame };
}

function losesTests(before: TestRun, run: TestRun): boolean {
  const statuses = new Map(run.tests.map(({ id, status }) => [id, status]));
  return before.tests.some(({ id, status }) => status === 'passed' && statuses.get(id) !== 'passed');
}

/** One that stops many test files counts once. */
async function faultsIn(errors: TestRun['loadErrors'], codebase: Codebase): Promise<Fault[]> {
  const faults = new Map<string, Fault>();
  for (const { message, file } of errors) {
    const placeOf = (text: string): Frame | undefined => framesIn(text, codebase.files, file)[0];
    const parts = message.split(compilerError).filter((part) => compilerError.test(part) && placeOf(part));
    for (const part of parts.length > 0 ? parts : [message]) {
      const [text, at] = [errorText(part), placeOf(part)];
      const line = at && (await codebase.file(at.path))?.lines[at.row];
      const key = JSON.stringify([text, at?.path, line?.trim()]);
      faults.set(`${key}${at?.row}`, { text, at, key });
    }
  }
  return [...faults.values()];
}

/** Each of `others` stands for one of `faults` at most. */
function without(faults: readonly Fault[], others: readonly Fault[]): Fault[] {
  const keys = others.map(({ key }) => key);
  return faults.filter(({ key }) => !keys.includes(key) || keys.splice(keys.indexOf(key), 1).length === 0);
}

async function editsBetween(base: Codebase, patched: Codebase): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const [path, text] of patched.kept) {
    const [before, after] = [((await base.text(path)) ?? '').split('\n'), (text ?? '').split('\n')];
    const hunks = hunksBetween(before, after);
    const rows = hunks.flatMap(({ newStart, newEnd }) => [...after.keys()].slice(newStart, newEnd));
    const had = identifiersOf(hunks.flatMap(({ start, end }) => before.slice(start, end)).join('\n'));
    const written = [...identifiersOf(rows.map((row) => after[row]).join('\n'))];
    const names = {
      kept: written.filter((name) => had.has(name)),
      gained: written.filter((name) => !had.has(name)),
      lost: [...had].filter((name) => !written.includes(name)),
    };
    edits.push({ path, rows: new Set(rows), names });
  }
  return edits;
}

/**
 * Whether a fault is the edit's own doing, by the names in it that no `old` fault had. On a line that the edit wrote it
 * is, unless it is about a name that stood there before, such as the second of one import.
 */
function causes({ path, rows, names }: Edit, { text, at }: Fault, old: readonly Fault[]): boolean {
  const [said, saidBefore] = [identifiersOf(text), identifiersOf(old.map((fault) => fault.text).join('\n'))];
  const isNews = (name: string): boolean => said.has(name) && !saidBefore.has(name);
  if (at?.path !== path || !rows.has(at.row)) return names.lost.some(isNews);
  return names.gained.some(isNews) || !names.kept.some(isNews);
}
