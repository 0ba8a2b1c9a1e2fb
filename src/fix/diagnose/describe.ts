import { hunksBetween } from '../../patch/line-hunks.js';
import { shortened } from '../../workspace/wording.js';
import type { Failure } from '../failure.js';
import type { Protection } from '../guard/protected-paths.js';
import type { Frame } from '../locate/trace.js';
import { describeMissing } from '../missing/missing.js';
import type { Repair } from '../repair.js';
import type { Diagnosis, Proposal } from '../result.js';
import { unknownCause, unwrittenOf, type Cause } from './cause.js';
import { chiefError } from './error.js';
import { restoresSecret, takenBack, type Part } from './parts.js';
import { holds } from './suspicion.js';
import { changeAround, changedRows } from './work.js';

interface RedTests {
  repair: Repair;
  failures: readonly Failure[];
  protection: Protection;
}

const shortHash = 7;
const longestSubject = 60;

/** Records the diagnosis and shows it. Without a cause it is the error alone. */
export function tell({ repair, failures, protection }: RedTests, found?: Cause): void {
  const { mask } = repair.sandbox;
  const error = chiefError(failures, protection.isTest);
  const cause = found ?? unknownCause;
  const at = cause.at ?? (cause.kind === 'new-test' || cause.missing?.length ? testOf(failures) : undefined);
  const message = found ? mask(causeText(cause, at)) : 'The cause is not known yet.';
  const change = at && changeAt(cause, at);
  const said = `${error.at ? `${placeText(error.at)}: ` : ''}${error.text.replace(/[.:]$/, '')}`;
  const diagnosis: Diagnosis = {
    summary: [/[?!]$/.test(said) ? said : `${said}.`, ...(found ? [message] : [])].join(' '),
    error: { ...lineOf(error.at), text: error.text },
    cause: { kind: cause.kind, ...lineOf(at), commit: cause.commit?.hash, message, change: change && mask(change) },
  };
  repair.record.diagnosis = diagnosis;
  repair.front.report({ kind: 'diagnosis', diagnosis });
}

/** Where the diagnosis only ranked the work's lines, a patch of one place among them shows the slip. */
export function tellMended(red: RedTests, cause: Cause, [best]: readonly Proposal[]): void {
  const [change, other] = best?.changes ?? [];
  if (!change || other || best?.isRisky || cause.passed.length > 0 || cause.mend?.isGreen) return;
  const [before, after] = [change.before, change.after].map((bytes) => bytes?.toString('latin1').split('\n') ?? []);
  const [hunk, second] = hunksBetween(before ?? [], after ?? []);
  const at = hunk && { path: change.path, row: hunk.start };
  if (!at || second || !changedRows(cause.work, at.path).has(at.row)) return;
  if (at.path !== cause.at?.path || at.row !== cause.at.row) tell(red, { ...cause, at, mend: undefined });
}

/** As a sentence names the work. */
export function workText({ commit, isMerge }: Cause): string {
  if (!commit) return isMerge ? 'the merge in progress' : 'your uncommitted change';
  return `commit ${commit.hash.slice(0, shortHash)} "${shortened(commit.subject, longestSubject)}"`;
}

function causeText(cause: Cause, at: Frame | undefined): string {
  const missing = unwrittenOf(cause);
  if (missing.length === 0) return originText(cause, at);
  const needs = `code that does not exist yet: ${describeMissing(missing)}.`;
  return cause.at ? `${originText(cause, at)} The tests also need ${needs}` : `The tests need ${needs}`;
}

function originText(cause: Cause, at: Frame | undefined): string {
  const { kind, mend, part, wasGreen } = cause;
  const place = at && placeText(at);
  const since = kind === 'commit' ? `Red since ${workText(cause)}. ` : '';
  if (mend && place)
    return `${since}${mend.isGreen || cause.resigning ? 'The cause' : 'A likely cause'} is at ${place}: ${mend.why}.`;
  if (cause.resigning && place) return `${since}The signature at ${place} has changed, and its calls have not.`;
  if (kind === 'new-test') return 'The test is new or changed, and has not passed yet.';
  if (kind === 'unknown') return 'No recent change was found to cause it.';
  const mended = cause.passed.length > 0 && !part ? ': the targets pass with a small edit there' : '';
  const likeliest = place ? ` Its likeliest line is ${place}${mended}.` : '';
  if (!wasGreen && !part) return `The test is new or changed, and has not passed with ${workText(cause)}.${likeliest}`;
  if (part && at && isOneLine(part) && holds(part, at))
    return `${since}It passes without ${since ? 'its change' : workText(cause)} to ${place}.`;
  return `${since.trim() || `It passes without ${workText(cause)}.`}${likeliest}`;
}

/** Of a slip within one line, that line alone. */
function changeAt({ work, part }: Cause, { path, row }: Frame): string | undefined {
  const changed = work.find((one) => one.path === path);
  const without =
    part &&
    isOneLine(part) &&
    holds(part, { path, row }) &&
    !restoresSecret(part) &&
    takenBack(part).get(path)?.split('\n');
  const lines = changed?.file?.lines;
  if (without && without.length === lines?.length) return `-${without[row]}\n+${lines[row]}`;
  return (changed && changeAround(changed, row)) || undefined;
}

function isOneLine(part: Part): boolean {
  return part.flatMap(({ rows }) => rows).length === 1;
}

function testOf(failures: readonly Failure[]): Frame | undefined {
  const test = failures.find((failure) => failure.test)?.test;
  return test && { path: test.file.path, row: (test.failing ?? test).startRow };
}

function lineOf(at: Frame | undefined): { path?: string; line?: number } {
  return at ? { path: at.path, line: at.row + 1 } : {};
}

function placeText({ path, row }: Frame): string {
  return `${path}:${row + 1}`;
}
