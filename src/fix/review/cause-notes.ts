import { hunksBetween } from '../../patch/line-hunks.js';
import { definitionAt } from '../../patch/outline.js';
import type { ExecutedLines } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import type { Cause } from '../diagnose/cause.js';
import { workText } from '../diagnose/describe.js';
import { errorText } from '../diagnose/error.js';
import { changedRows } from '../diagnose/work.js';
import type { Failure } from '../failure.js';
import type { Note } from '../result.js';
import { differingTokens, identifiersOf } from '../words.js';
import { definitionsTouched, type PatchedFile } from './patched-file.js';

/** How a patch stands to the work that turned the tests red. */
export interface Bearing {
  /** That it takes back no more than a slip. This is for the user to know, and no reason to look further. */
  remarks: Note[];
  /** That it loses some of the work, or leaves it unused. */
  losses: Note[];
  /** That it leaves the cause where it is. Any other patch is better. */
  evasions: Note[];
}

/** What a slip has too much is a name, an operator or a short clause. What it lacks is a line or two. */
const mostSlipTokens = { removed: 8, added: 40 };
/** A patch takes work back where this share of it does. The rest may be an import that goes with it. */
const undoneShare = 0.8;
/** A statement that the work changed goes on over the next rows, and a line that it lacks belongs beside them. */
const reachRows = 2;
const signWords = /^(not|and|or|in|is|await|\d+)$/;

/** `executed` holds the lines that the targets run with the patch. */
export function bearingOn(
  cause: Cause,
  files: readonly PatchedFile[],
  failures: readonly Failure[],
  executed: ExecutedLines | undefined,
): Bearing {
  const undone = files.filter((file) => takesBack(file, cause));
  const isSlip = !cause.isMerge && !cause.resigning && undone.every(isSlipSized);
  const undoes = undone.map(({ path }) => ({
    kind: 'undoes-your-work',
    message: `It takes back part of ${workText(cause)} to ${path}. If that part was meant, the test may be what is out of date.`,
  }));
  const skipped = [...(executed ? skippedRows(cause, files, failures, executed) : []), ...cutShort(files, failures)];
  const skips = `With it the tests no longer reach ${listSome(skipped)}, which they failed in. The fault may still be there.`;
  const leaves = `It leaves ${workText(cause)} as it is, and changes other code to suit it. That is right only if all of that change was meant.`;
  const isBlamed = cause.wasGreen || cause.rows.some(({ isReached }) => isReached);
  // The code that a checker finds out of step with the work is what has to change.
  const followsTypes = failures.some(
    ({ checker, frames: [at] }) => checker && files.some(({ path }) => path === at?.path),
  );
  const isBeside = isBlamed && !followsTypes && !files.some((file) => touchesWork(file, cause));
  return {
    remarks: isSlip ? undoes : [],
    losses: [...(isSlip ? [] : undoes), ...(skipped.length > 0 ? [{ kind: 'skips-the-fault', message: skips }] : [])],
    evasions: isBeside
      ? [{ kind: 'leaves-the-cause', message: leaves }]
      : undone.length > 0
        ? []
        : bendsCaller(cause, files),
  };
}

function bendsCaller({ at, isInCallee, work }: Cause, files: readonly PatchedFile[]): Note[] {
  const definitions = work.find(({ path }) => path === at?.path)?.file?.definitions ?? [];
  const callee = isInCallee && at ? definitionAt(definitions, at.row) : undefined;
  const isTouched = files.some((file) => definitionsTouched(file).some(({ symbol }) => symbol === callee?.symbol));
  if (!callee || isTouched) return [];
  const message = `It leaves your new ${callee.name} as it is, though the tests pass without it. Check that the slip is not in there.`;
  return [{ kind: 'leaves-the-cause', message }];
}

function takesBack({ path, before, after }: PatchedFile, { work }: Cause): boolean {
  const changed = work.find((one) => one.path === path);
  if (!changed) return false;
  const old = changed.old ?? '';
  const nearer = distance(old, before.text) - distance(old, after.text);
  return nearer > 0 && nearer >= undoneShare * distance(before.text, after.text);
}

/** It changes little, and removes no name or call without putting another in its place. */
function isSlipSized({ before, after }: PatchedFile): boolean {
  const { removed, added } = differingTokens(before.text, after.text);
  const names = (tokens: string[]): number => tokens.filter((one) => /^\w/.test(one) && !signWords.test(one)).length;
  const isSmall = removed.length <= mostSlipTokens.removed && added.length <= mostSlipTokens.added;
  return isSmall && names(removed) <= names(added);
}

function touchesWork({ path, edit: { hunks, startRow } }: PatchedFile, { work }: Cause): boolean {
  const rows = [...changedRows(work, path)];
  return hunks.some(({ start, end }) =>
    rows.some((row) => row >= startRow + start - reachRows && row < startRow + end + reachRows),
  );
}

/**
 * As `path:line`, what the patch leaves as it is and no target runs any more: a line of the work that raised the error
 * without meaning to, or a whole function of the work that the failing tests ran.
 */
function skippedRows(
  cause: Cause,
  files: readonly PatchedFile[],
  failures: readonly Failure[],
  executed: ExecutedLines,
): string[] {
  return cause.work.flatMap(({ path, file }) => {
    const lines = executed.get(path);
    if (!file || !lines) return [];
    const patched = files.find((one) => one.path === path);
    const hunks = patched ? hunksBetween(file.lines, patched.after.text.split('\n')) : [];
    const isSkipped = (row: number): boolean => {
      const last = hunks.findLast(({ start }) => start <= row);
      return !(last && row < last.end) && !lines.has(row + (last ? last.newEnd - last.end : 0) + 1);
    };
    const reached = cause.rows.filter((one) => one.path === path && one.isExecuted).map(({ row }) => row);
    const raised = reached.filter(
      (row) =>
        failures.some(({ frames: [innermost] }) => innermost?.path === path && innermost.row === row) &&
        !/\b(raise|throw|panic|assert)\b/.test(file.lines[row] ?? ''),
    );
    const abandoned = [...new Set(reached.map((row) => definitionAt(file.definitions, row)))].flatMap((holder) => {
      const body = holder?.kind === 'function' ? holder.endRow - holder.startRow : 0;
      const rows = Array.from({ length: body }, (_, index) => (holder?.endRow ?? 0) - index);
      const firstRun = reached.filter((row) => rows.includes(row)).sort((a, b) => a - b)[0];
      return firstRun !== undefined && rows.filter((row) => row >= firstRun).every(isSkipped) ? [firstRun] : [];
    });
    return [...new Set([...raised.filter(isSkipped), ...abandoned])].map((row) => `${path}:${row + 1}`);
  });
}

/** The lines that crashed after an `and` or an `or`, and where the patch has only exchanged what stands before it. */
function cutShort(files: readonly PatchedFile[], failures: readonly Failure[]): string[] {
  const places = failures.flatMap(({ frames: [at], text }) => {
    const file = files.find(({ path }) => path === at?.path);
    const [olds = [], news = []] = [file?.before, file?.after].map((side) => side?.text.split('\n'));
    if (!at || olds.length !== news.length) return [];
    const [was = [], now = []] = [olds, news].map((lines) => lines[at.row]?.split(/&&|\|\||\b(?:and|or)\b/));
    const named = /'(\w+)'\)?$/.exec(errorText(text))?.[1];
    const crashed = named ? was.findIndex((part) => identifiersOf(part).has(named)) : -1;
    const isBypassed = crashed > 0 && was.length === now.length && was[crashed] === now[crashed];
    const guard = now.slice(0, crashed).join(' ');
    // A condition on what crashed is its guard, and may well be the mend.
    const guardsIt = [...identifiersOf(was[crashed] ?? '')].some((name) => identifiersOf(guard).has(name));
    return isBypassed && !guardsIt && guard !== was.slice(0, crashed).join(' ') ? `${at.path}:${at.row + 1}` : [];
  });
  return [...new Set(places)];
}

function distance(one: string, other: string): number {
  const { removed, added } = differingTokens(one, other);
  return removed.length + added.length;
}
