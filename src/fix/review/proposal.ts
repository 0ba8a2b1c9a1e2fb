import { formatPatch } from '../../patch/diff.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import type { ExecutedLines } from '../../runners/test-run.js';
import type { Doubt } from '../../sandbox/doubts/trial.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Verdict } from '../prove/judge.js';
import type { Note, Origin, Proposal } from '../result.js';
import type { Problem } from '../problem.js';
import { measureBlastRadius } from './blast-radius.js';
import { permissionNotes, unexecutedLines, unexecutedNote } from './notes.js';
import { readPatchedFile, type PatchedFile } from './patched-file.js';
import { findRisks } from './risks.js';

/** A patch that has passed everything, on exactly these bytes. */
export interface Proved {
  changes: FileChange[];
  suite: Verdict;
  /** By the targets, with the patch. */
  executed?: ExecutedLines;
  /** None of them is decisive. */
  doubts: Doubt[];
}

export interface Ranked {
  proposal: Proposal;
  /** Whether it may only fit the tests. */
  isRisky: boolean;
  /** Lower is better. */
  rank: number;
}

const quickSuiteMs = 5_000;
const riskRank = 1000;
/** A template that passes is more often a coincidence than what a model wrote, so it must be this much smaller to win. */
const templateRank = 25;

export async function makeProposal(problem: Problem, proved: Proved, origin: Origin): Promise<Ranked> {
  const { run, judge, codebase, protection, history, failures } = problem;
  const { changes, suite } = proved;
  if (!suite.cover) throw new Error('A patch was offered that the whole suite has not judged.');
  const files = await Promise.all(changes.map(readPatchedFile));
  const doubts = proved.doubts.map(({ kind, message }) => ({ kind, message }));
  // That some of a patch has no test is no sign that it only fits them.
  const untested = doubts.filter(({ kind }) => kind === 'not-loaded');
  const risks = [
    ...doubts.filter((doubt) => !untested.includes(doubt)),
    ...(await findRisks(files, failures, history)),
  ];
  const permitted = permissionNotes(files, protection);
  const { text: patch, encoding: patchEncoding } = formatPatch(changes);
  const proposal: Proposal = {
    changes,
    patch,
    patchEncoding,
    ...origin,
    proof: {
      ...suite.cover,
      evidence: judge.baseline.run.evidence,
      fixed: suite.green.map((test) => test.id),
      checks: [],
      fingerprint: await run.sandbox.fingerprint(changes),
    },
    blastRadius: await measureBlastRadius(codebase, files, protection.isTest),
    notes: [...permitted, ...risks, ...untested, ...(await coverageNotes(problem, proved, files))],
  };
  const rank =
    riskRank * risks.length +
    (riskRank / 2) * permitted.length +
    distance(files) +
    (origin.proposer === 'rules' ? templateRank : 0);
  return { proposal, isRisky: risks.length > 0, rank };
}

async function coverageNotes(
  { run, judge }: Problem,
  { changes, suite, executed }: Proved,
  files: PatchedFile[],
): Promise<Note[]> {
  const missed = executed ? unexecutedLines(files, executed) : [];
  if (missed.length === 0) return [];
  if (!judge.selection) return [unexecutedNote(missed, 'test')];
  const isQuick = suite.isWhole && suite.run.durationMs < quickSuiteMs;
  const byAll = isQuick
    ? (await run.test({ changes, coverage: true, timeoutMs: 6 * quickSuiteMs })).executed?.all
    : undefined;
  if (!byAll) return [unexecutedNote(missed, 'target test')];
  const stillMissed = unexecutedLines(files, byAll);
  return stillMissed.length > 0 ? [unexecutedNote(stillMissed, 'test')] : [];
}

/** The tokens that the patch adds and removes. */
function distance(files: PatchedFile[]): number {
  const hunks = files.flatMap(({ edit }) => {
    const [before = [], after = []] = [edit.removed, edit.added].map((lines) =>
      lines.flatMap((line) => line.tokens.map((token) => token.text)),
    );
    return hunksBetween(before, after);
  });
  return hunks.reduce((sum, hunk) => sum + hunk.end - hunk.start + hunk.newEnd - hunk.newStart, 0);
}
