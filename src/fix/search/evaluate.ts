import { formatPatch } from '../../patch/diff.js';
import type { FileChange } from '../../workspace/file-change.js';
import { stoppable } from '../../workspace/pause.js';
import { count } from '../../workspace/wording.js';
import type { Briefing, Footing } from './context.js';
import type { Clock } from './clock.js';
import { isSameFailure, readFailures } from '../failure.js';
import type { Findings } from './progress.js';
import { Guard, type Candidate } from '../guard/guard.js';
import { Partials } from './partials.js';
import type { Problem } from '../problem.js';
import type { Draft, Fate } from '../propose/proposer.js';
import { BlindSpots } from '../prove/blind-spots.js';
import { doubtsAbout } from '../prove/doubts.js';
import type { Verdict } from '../prove/judge.js';
import { prove } from '../prove/prove.js';
import type { ProposerName } from '../request.js';
import type { Attempt } from '../result.js';
import { readPatchedFile } from '../review/patched-file.js';
import { findRisks } from '../review/risks.js';

type Author = Pick<Attempt, 'proposer' | 'usedFeedback'>;

/** Most small edits that run on are endless loops, and there are many of them. */
const smallEditPatienceMs = 2_000;
/** How long a rewrite that timed out may run when it is the last hope, unless the user has set a test timeout. */
const lastPatienceMs = 45_000;

/** Takes each draft through the guard and the tests, and records what came of it. */
export class Attempts {
  readonly blindSpots: BlindSpots;
  private readonly guard: Guard;
  private readonly partials: Partials;
  private slow: Candidate | undefined;

  constructor(
    private readonly problem: Problem,
    private readonly footing: Footing,
    briefing: Briefing,
    private readonly findings: Findings,
    private readonly clock: Clock,
  ) {
    this.guard = new Guard(footing.codebase, problem.protection, problem.run.request.allowRiskyCalls ?? false);
    this.partials = new Partials(findings, footing.codebase);
    this.blindSpots = new BlindSpots(problem, footing, briefing);
  }

  get nextNumber(): number {
    return this.problem.run.record.attempts.length + 1;
  }

  /** Nothing, where the search ended before the tests had spoken. */
  async make(proposer: ProposerName, draft: Draft, { isCombined = false } = {}): Promise<Fate | undefined> {
    const author = { proposer, usedFeedback: draft.usedFeedback ?? false };
    const candidate =
      'rejection' in draft ? draft.rejection : await stoppable(this.clock.signal, () => this.guard.admit(draft.texts));
    if ('result' in candidate) {
      const fate = { ...candidate, failures: [] };
      if (draft.minor) return fate;
      if (candidate.needs) this.findings.withheld.add(candidate.needs);
      const changes = 'texts' in draft ? await this.footing.codebase.changes(draft.texts).catch(() => []) : [];
      return this.record(author, fate, changes);
    }
    if (this.findings.wasSeen(formatPatch(candidate.changes).text))
      return this.record(author, { ...seenBefore, texts: candidate.texts });
    return this.test(author, candidate, proposer === 'rewrite' ? undefined : smallEditPatienceMs, isCombined);
  }

  /** A test that fails at once can be slow when it passes, so before giving up, a rewrite that timed out gets longer. */
  async retrySlow(): Promise<void> {
    if (!this.slow || this.clock.signal.aborted) return;
    await this.test(
      { proposer: 'rewrite', usedFeedback: false },
      this.slow,
      this.problem.run.request.testTimeoutMs ?? lastPatienceMs,
    );
  }

  private async test(
    author: Author,
    candidate: Candidate,
    patienceMs: number | undefined,
    isCombined = false,
  ): Promise<Fate | undefined> {
    const { run, judge } = this.problem;
    run.phase('verify', `Attempt ${this.nextNumber}: running the target tests`);
    const verdict = await judge.targets(candidate.changes, { signal: this.clock.signal, patienceMs });
    if (verdict.run.ending === 'cancelled') return undefined;
    this.findings.stopped = verdict.run.stopped ?? this.findings.stopped;
    const hadLessTime = verdict.result === 'timed-out' && verdict.run.durationMs < 0.9 * run.testTimeoutMs;
    if (hadLessTime && author.proposer === 'rewrite') this.slow = candidate;

    const combined =
      verdict.result === 'still-red' && !isCombined
        ? await this.partials.combinedWith(candidate.texts, verdict)
        : undefined;
    const next = verdict.result === 'passed' ? this.prove : this.salvage;
    const { fate, output } = await this.clock.sparing(() => next.call(this, author.proposer, candidate, verdict));
    const recorded = this.record(author, { ...fate, texts: candidate.texts }, candidate.changes, output);
    if (verdict.result === 'still-red')
      await this.blindSpots.notice([...candidate.texts.keys()], verdict.run, this.clock.signal);
    if (combined) await this.make(author.proposer, { texts: combined, minor: true }, { isCombined: true });
    return recorded;
  }

  private record(author: Author, fate: Fate, changes: FileChange[] = [], output = ''): Fate {
    const { record, front } = this.problem.run;
    const attempt = { number: this.nextNumber, ...author, result: fate.result, detail: fate.detail };
    record.attempts.push(attempt);
    front.report({ kind: 'attempt', attempt, changes, output });
    return fate;
  }

  private async prove(
    proposer: ProposerName,
    candidate: Candidate,
    verdict: Verdict,
  ): Promise<{ fate: Fate; output: string }> {
    const proving = await prove(this.problem, candidate, { proposer, attempt: this.nextNumber }, verdict);
    const { output } = verdict.run;
    if (proving.kind === 'fell') {
      const { verdict: suite } = proving;
      return suite.result === 'still-red' ? this.salvage(proposer, candidate, suite) : this.fall(suite);
    }
    if (proving.kind === 'unproven') return { fate: unproven(proving.message), output };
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
    if (
      !this.partials.isGain(proposer, verdict) ||
      (await findRisks(await Promise.all(candidate.changes.map(readPatchedFile)), failures, history)).some(
        ({ kind }) => kind !== 'undoes-your-work',
      )
    ) {
      return this.fall(verdict);
    }
    const suite = await judge.narrowedTo(verdict.green).screen(candidate.changes);
    if (suite.result !== 'passed') return this.fall(suite.result === 'broke-tests' ? suite : verdict);
    // Every later candidate would be built on it.
    const doubt = (await doubtsAbout(this.problem, candidate.changes, suite)).find(({ isDecisive }) => isDecisive);
    if (doubt) return { fate: unproven(doubt.message), output: verdict.run.output };
    this.findings.partial = { candidate, verdict, origin: { proposer, attempt: this.nextNumber } };
    const { fate, output } = await this.fall(verdict);
    return {
      fate: {
        ...fate,
        isInert: false,
        result: 'partial',
        detail: `${count(verdict.green.length, 'target')} green. ${verdict.detail}`,
      },
      output,
    };
  }

  private async fall({ result, detail, run, red }: Verdict): Promise<{ fate: Fate; output: string }> {
    const failures =
      result === 'timed-out'
        ? []
        : await readFailures(this.footing.codebase, run, red.slice(0, 1), this.problem.protection.isTest);
    const isInert = failures.some((failure) => this.footing.failures.some((old) => isSameFailure(old, failure)));
    return { fate: { result, detail, failures, isInert: isInert && result === 'still-red' }, output: run.output };
  }
}

function unproven(message: string): Fate {
  return { result: 'unproven', detail: message.replace(/\.$/, ''), failures: [] };
}

const seenBefore: Fate = { result: 'repeat', detail: 'This patch has been offered already', failures: [] };
