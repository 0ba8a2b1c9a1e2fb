import type { CodeLine } from '../../patch/code-lines.js';
import { formatPatch } from '../../patch/diff.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { isTypeError, type ExecutedLines } from '../../runners/test-run.js';
import type { Doubt } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { typeChecksOf } from '../prove/project-checks.js';
import type { Verdict } from '../prove/verdict.js';
import type { Note, Origin, Proposal } from '../result.js';
import type { Problem } from '../problem.js';
import { unknownCause } from '../diagnose/cause.js';
import { bearingOn } from './cause-notes.js';
import { measureBlastRadius } from './blast-radius.js';
import { permissionNotes, rivalNotes, staleNameNotes, unexecutedLines } from './notes.js';
import { readPatchedFile, type PatchedFile } from './patched-file.js';
import { findRisks } from './risks.js';
import { typingsNotes } from './typings.js';
import { workaroundNotes } from './workarounds.js';

/** What a patch has passed, on exactly these bytes. */
interface Evidence {
  changes: FileChange[];
  suite: Verdict;
  /** By the targets, with the patch. */
  executed?: ExecutedLines;
  /** None of them is decisive. */
  doubts: Doubt[];
}

/** A note on coverage is worth one more run of a suite only if it is this quick. Coverage slows it several times. */
const quickSuiteMs = 5_000;
const coverageTimeoutMs = 30_000;
/** More than other lists name, since these are the lines that the reader has to check by hand. */
const mostLinesListed = 5;
/** In the units of `distance`, and beyond any patch's size. A patch that leaves the cause is worse than any that has it out. */
export const penalties = { evasion: 10_000, risk: 1000, permission: 500 };

export async function makeProposal(problem: Problem, evidence: Evidence, origin: Origin): Promise<Proposal> {
  const { repair, judge, codebase, protection, failures, cause } = problem;
  const { changes, suite } = evidence;
  if (!suite.cover) throw new Error('A patch was offered that the whole suite has not judged.');
  const files = await Promise.all(changes.map(readPatchedFile));
  const doubts = evidence.doubts.map(({ kind, message }) => ({ kind, message }));
  // That some of a patch has no test is no sign that it only fits them.
  const untested = doubts.filter(({ kind }) => kind === 'not-loaded');
  const fitting = doubts.filter((doubt) => !untested.includes(doubt));
  // What the error gave away needs no defence, wherever it lies.
  const { remarks, losses, evasions } = bearingOn(
    origin.why ? unknownCause : cause,
    files,
    failures,
    evidence.executed,
  );
  const risks = [...evasions, ...losses, ...fitting, ...(origin.why ? [] : await findRisks(files, failures))];
  const stale = await staleNameNotes(files, codebase, cause.work);
  const workarounds = origin.why ? [] : await workaroundNotes(files, failures, codebase);
  const permitted = permissionNotes(files, protection);
  const { text: patch, encoding: patchEncoding } = formatPatch(changes);
  return {
    changes,
    patch,
    patchEncoding,
    ...origin,
    proof: {
      ...suite.cover,
      evidence: judge.baseline.run.evidence,
      fixed: suite.green.map((test) => test.id),
      ...(suite.green.some(isTypeError) && { fixedTypeErrors: suite.green.filter(isTypeError).length }),
      checks: typeChecksOf(repair.plan, suite.run),
      fingerprint: await repair.sandbox.fingerprint(changes),
    },
    blastRadius: await measureBlastRadius(codebase, files, protection.isTest),
    notes: [
      ...permitted,
      ...risks,
      ...rivalNotes(origin, cause.mend),
      ...stale,
      ...(await typingsNotes(files, codebase)),
      ...workarounds,
      ...remarks,
      ...untested,
      ...(await coverageNotes(problem, evidence, files)),
    ],
    isRisky: risks.length > 0,
    rank:
      penalties.evasion * evasions.length +
      penalties.risk * risks.length +
      penalties.permission * (permitted.length + workarounds.length) +
      distance(files),
  };
}

async function coverageNotes({ repair, judge }: Problem, evidence: Evidence, files: PatchedFile[]): Promise<Note[]> {
  const { changes, suite, executed } = evidence;
  if (!executed || unexecutedLines(files, executed).length === 0) return [];
  const isWorthARun = judge.selection && suite.isWhole && suite.run.durationMs < quickSuiteMs;
  const whole = isWorthARun ? await repair.test({ changes, coverage: true, timeoutMs: coverageTimeoutMs }) : undefined;
  const missed = unexecutedLines(files, whole?.executed?.all ?? executed);
  const who = whole?.executed || !judge.selection ? 'test' : 'target test';
  const message = `No ${who} executes the changed ${listSome(missed, mostLinesListed)}.`;
  return missed.length > 0 ? [{ kind: 'unexecuted', message }] : [];
}

/** The tokens that the patch adds and removes. */
function distance(files: PatchedFile[]): number {
  const tokensOf = (lines: CodeLine[]): string[] => lines.flatMap((line) => line.tokens.map((token) => token.text));
  const hunks = files.flatMap(({ edit }) => hunksBetween(tokensOf(edit.removed), tokensOf(edit.added)));
  return hunks.reduce((sum, hunk) => sum + hunk.end - hunk.start + hunk.newEnd - hunk.newStart, 0);
}
