import { formatPatch } from '../patch/diff.js';
import type { FileChange } from '../workspace/file-change.js';
import type { Briefing, Footing } from './brief.js';
import { readFailures } from './failure.js';
import type { Findings } from './findings.js';
import { Guard, type Candidate } from './guard/guard.js';
import type { Problem } from './problem.js';
import type { Draft, Fate } from './propose/proposer.js';
import { BlindSpots } from './prove/blind-spots.js';
import type { Verdict } from './prove/judge.js';
import { prove } from './prove/prove.js';
import type { ProposerName } from './request.js';
import { readPatchedFile } from './review/patched-file.js';
import { findRisks } from './review/risks.js';
import { count } from './wording.js';

/** Most small edits that run on are endless loops, and there are many of them. */
const smallEditPatienceMs = 2_000;

/** Takes each draft through the guard and the tests, and records what came of it. */
export class Attempts {
  readonly blindSpots: BlindSpots;
  private readonly guard: Guard;

  constructor(
    private readonly problem: Problem,
    private readonly footing: Footing,
    briefing: Briefing,
    private readonly findings: Findings,
    private readonly signal: AbortSignal,
  ) {
    this.guard = new Guard(footing.codebase, problem.protection, problem.run.request.allowRiskyCalls ?? false);
    this.blindSpots = new BlindSpots(problem, footing, briefing);
  }

  get nextNumber(): number {
    return this.problem.run.record.attempts.length + 1;
  }

  /** Nothing, where the search ended before the tests had spoken. */
  async make(proposer: ProposerName, draft: Draft): Promise<Fate | undefined> {
    const { run, judge } = this.problem;
    const record = (fate: Fate, changes: FileChange[] = [], output = ''): Fate => {
      const attempt = {
        number: this.nextNumber,
        proposer,
        result: fate.result,
        detail: fate.detail,
        usedFeedback: draft.usedFeedback ?? false,
      };
      run.record.attempts.push(attempt);
      run.front.report({ kind: 'attempt', attempt, changes, output });
      return fate;
    };
    const candidate = 'rejection' in draft ? draft.rejection : await this.guard.admit(draft.texts);
    if ('result' in candidate) {
      if (candidate.needs && !draft.minor) this.findings.withheld.add(candidate.needs);
      const fate = { ...candidate, failures: [] };
      return draft.minor
        ? fate
        : record(fate, 'texts' in draft ? await this.footing.codebase.changes(draft.texts).catch(() => []) : []);
    }
    if (this.findings.wasSeen(formatPatch(candidate.changes).text))
      return record({ ...seenBefore, texts: candidate.texts });

    run.phase('verify', `Attempt ${this.nextNumber}: running the target tests`);
    const patienceMs = proposer === 'rewrite' ? undefined : smallEditPatienceMs;
    const verdict = await judge.targets(candidate.changes, { signal: this.signal, patienceMs });
    if (verdict.run.ending === 'cancelled') return undefined;
    const { fate, output } =
      verdict.result === 'passed'
        ? await this.prove(proposer, candidate, verdict)
        : await this.salvage(proposer, candidate, verdict);
    record({ ...fate, texts: candidate.texts }, candidate.changes, output);
    if (verdict.result === 'still-red' && 'texts' in draft)
      await this.blindSpots.notice([...draft.texts.keys()], verdict.run, this.signal);
    return { ...fate, texts: candidate.texts };
  }

  private async prove(
    proposer: ProposerName,
    candidate: Candidate,
    verdict: Verdict,
  ): Promise<{ fate: Fate; output: string }> {
    const proving = await prove(this.problem, candidate, { proposer, attempt: this.nextNumber }, verdict);
    const { output } = verdict.run;
    if (proving.kind === 'fell') return this.fall(proving.verdict);
    if (proving.kind !== 'proved') {
      this.findings.noteFlaky(proving);
      return { fate: { result: 'flaky', detail: proving.message, failures: [] }, output };
    }
    if (!this.findings.add(proving.proposals)) return { fate: seenBefore, output };
    const [{ isRisky = false, proposal } = {}] = proving.proposals;
    return {
      fate: {
        result: 'passed',
        detail: isRisky ? `The tests pass. ${proposal?.notes[0]?.message}` : 'The tests pass',
        failures: [],
      },
      output,
    };
  }

  /** Keeps a patch that turns more targets green than any before it, and breaks nothing. */
  private async salvage(
    proposer: ProposerName,
    candidate: Candidate,
    verdict: Verdict,
  ): Promise<{ fate: Fate; output: string }> {
    const { judge, failures, history } = this.problem;
    const isGain = verdict.green.length > (this.findings.partial?.verdict.green.length ?? 0) && verdict.red.length > 0;
    if (
      !isGain ||
      (await findRisks(await Promise.all(candidate.changes.map(readPatchedFile)), failures, history)).some(
        ({ kind }) => kind !== 'undoes-your-work',
      )
    ) {
      return this.fall(verdict);
    }
    const suite = await judge.narrowedTo(verdict.green).suite(candidate.changes);
    if (suite.result !== 'passed') return this.fall(suite.result === 'broke-tests' ? suite : verdict);
    this.findings.partial = { candidate, verdict, origin: { proposer, attempt: this.nextNumber } };
    const { fate, output } = await this.fall(verdict);
    return {
      fate: { ...fate, result: 'partial', detail: `${count(verdict.green.length, 'target')} green. ${verdict.detail}` },
      output,
    };
  }

  private async fall({ result, detail, run, red }: Verdict): Promise<{ fate: Fate; output: string }> {
    const failures =
      result === 'timed-out'
        ? []
        : await readFailures(this.footing.codebase, run, red.slice(0, 1), this.problem.protection.isTest);
    return { fate: { result, detail, failures }, output: run.output };
  }
}

const seenBefore: Fate = { result: 'repeat', detail: 'This patch has been offered already', failures: [] };
