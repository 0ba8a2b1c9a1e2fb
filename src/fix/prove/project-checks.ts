import { typePlanOf } from '../../runners/plan/type-steps.js';
import type { TestPlan } from '../../runners/test-plan.js';
import type { TestRun } from '../../runners/test-run.js';
import type { ProcessResult } from '../../workspace/process.js';
import { listSome } from '../../workspace/wording.js';
import type { Proof, Proposal } from '../result.js';
import type { Repair } from '../repair.js';

/** The user is waiting for the best patch, and may never look at the others. */
const quickChecksMs = 8_000;
const longestComplaint = 300;
/** What shells exit with when they cannot start a program: 126 and 127 in POSIX, 9009 on Windows. */
const notStartedCodes = [126, 127, 9009];

/** What the proof's own run of the checkers gave. It has added no error, or there would be no proof. */
export function typeChecksOf(plan: TestPlan, { types }: TestRun): Proof['checks'] {
  if (!types) return [];
  const result = types.fault ? 'did-not-run' : types.errors.length > 0 ? 'failed-before' : 'passed';
  const output = types.fault?.message ?? types.errors.map(({ failure }) => failure).join('\n');
  return [{ command: typePlanOf(plan).command, result, output }];
}

/** Runs the project's lint steps on the best patch, and on the alternatives too while that stays quick. */
export async function withProjectChecks(repair: Repair, proposals: Proposal[]): Promise<Proposal[]> {
  if (repair.plan.checks.length === 0) return proposals;
  const started = Date.now();
  const checked = [...proposals];
  for (const [index, proposal] of proposals.entries()) {
    if (Date.now() - started > quickChecksMs) break;
    const checks = await repair.limit.ifInTime(() => runChecks(repair, proposal));
    if (!checks) {
      const message = `The time limit left no time for ${listSome(repair.plan.checks.map(({ command }) => `"${command}"`))}.`;
      checked[index] = { ...proposal, notes: [...proposal.notes, { kind: 'not-checked', message }] };
      continue;
    }
    const notes = checks
      .filter((check) => check.result === 'newly-failed')
      .map(({ command, output }) => ({
        kind: 'check-failed',
        message: `"${command}" has a new failure with this patch: ${output.trim().replace(/\s+/g, ' ').slice(0, longestComplaint)}`,
      }));
    checked[index] = {
      ...proposal,
      proof: { ...proposal.proof, checks: [...proposal.proof.checks, ...checks] },
      notes: [...notes, ...proposal.notes],
    };
  }
  return checked;
}

async function runChecks(
  { plan, sandbox, signal, phase, testTimeoutMs }: Repair,
  { changes }: Proposal,
): Promise<Proof['checks']> {
  const checks: Proof['checks'] = [];
  const limits = { timeoutMs: testTimeoutMs, signal };
  for (const step of plan.checks) {
    phase('confirm', `Running ${step.command}`);
    const patched = await sandbox.runCheck(step, { ...limits, changes });
    signal.throwIfAborted();
    const before = patched.exitCode === 0 ? undefined : await sandbox.runCheck(step, limits);
    signal.throwIfAborted();
    checks.push({ command: step.command, ...compare(before, patched) });
  }
  return checks;
}

function compare(before: ProcessResult | undefined, patched: ProcessResult): Omit<Proof['checks'][number], 'command'> {
  const { output } = patched;
  if (!before) return { result: 'passed', output };
  if (!ranToItsEnd(before) && !ranToItsEnd(patched)) return { result: 'did-not-run', output };
  const fresh = before.exitCode === 0 ? output || 'no output' : newComplaints(before.output, output);
  return fresh ? { result: 'newly-failed', output: fresh } : { result: 'failed-before', output };
}

/** Package managers have no exit code for a missing program, and only say so. */
function ranToItsEnd({ ending, exitCode, output }: ProcessResult): boolean {
  const isMissing = /^npm (error|ERR!) (code ENOTCACHED|npx canceled|could not determine)|Command "\S+" not found/m;
  return ending === 'exited' && !notStartedCodes.includes(exitCode ?? 0) && !isMissing.test(output);
}

/** A step that was red already can still gain a complaint. Numbers are ignored, as a patch moves lines. */
function newComplaints(before: string, after: string): string {
  const plain = (line: string): string => line.replace(/\d+|\s+/g, '');
  const known = new Set(before.split('\n').map(plain));
  return after
    .split('\n')
    .filter((line) => /\d:\d|\(\d+,\d+\)|:\d+:/.test(line) && !known.has(plain(line)))
    .join('\n');
}
