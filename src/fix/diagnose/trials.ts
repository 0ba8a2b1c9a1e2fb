import { isRed, type TestResult } from '../../runners/test-run.js';
import { UserError } from '../../workspace/user-error.js';
import { Batch, type BatchAnswer } from '../batch.js';
import type { Codebase, Texts } from '../codebase.js';
import { hastyPatienceMs } from '../filter.js';
import { admit } from '../guard/guard.js';
import type { Problem } from '../problem.js';
import type { Judge } from '../prove/judge.js';
import type { Verdict } from '../prove/verdict.js';
import { unknownCause, type Guess } from './cause.js';
import { tell } from './describe.js';
import type { Mend } from './errors/mend.js';

/** A version that runs on is an endless loop far more often than the answer. */
const patienceMs = 2_000;
/** For the runs of one batch, after its build. */
const batchRunsMs = 8_000;
/** So many targets show as well as all whether a version was green. */
const mostAsked = 20;

/** The diagnosis's runs of the targets on other versions of the code. They throw once `signal` ends them. */
export class Trials {
  /** The keys of the guesses so far. Several templates may write the same. */
  private readonly guessed = new Set<string | undefined>();

  constructor(
    private readonly problem: Problem,
    private readonly signal: AbortSignal,
  ) {}

  /** A version of the user's own: with some or all of their work taken back. `witness` stands for all the targets. */
  async version(texts: Texts, witness?: TestResult): Promise<Verdict | undefined> {
    const { codebase, judge } = this.problem;
    const asked = witness ? judge.with({ targets: [witness], unloaded: [], isWhole: false }) : sampled(judge);
    try {
      return this.checked(
        await asked.targets(await codebase.changes(texts), { signal: this.signal, mayBeAbsent: true }),
      );
    } catch (error) {
      // Some versions cannot be written over today's files, as where a file has become a folder.
      if (error instanceof UserError && (error.code === 'bad-patch' || error.code === 'unsafe-encoding'))
        return undefined;
      throw error;
    }
  }

  /** An edit to `codebase` that may be offered. It meets the guard first, so that the search can use its verdict. */
  async edit(
    edit: { texts: Texts; why?: string },
    codebase: Codebase,
  ): Promise<{ verdict: Verdict; texts: Texts } | undefined> {
    const guarded = await this.admit(edit, codebase);
    if ('result' in guarded) return undefined;
    const verdict = await this.problem.judge.firstTrial(guarded.changes, {
      signal: this.signal,
      patienceMs,
      isAimed: true,
    });
    return { verdict: this.checked(verdict), texts: guarded.texts };
  }

  /**
   * How one of many edits fares. The filter has it first.
   * The search has to settle one that is `open`, and one that is `unlikely` for breaking a neighbour, perhaps by chance.
   */
  async guess(
    edit: { texts: Texts; why?: string },
    codebase = this.problem.codebase,
  ): Promise<'passed' | 'failed' | 'open' | 'unlikely'> {
    const { judge, filter } = this.problem;
    const guarded = await this.admit(edit, codebase, { tried: this.guessed });
    if ('result' in guarded) return 'failed';
    this.guessed.add(guarded.key);
    const { signal } = this;
    const hasty = { signal, patienceMs: hastyPatienceMs, needsAll: true };
    const rejection = await filter.rejects(guarded.changes, judge.baseline.targets, hasty);
    const trial = { signal, patienceMs: patienceMs + judge.baseline.run.durationMs, withNeighbours: true };
    const { result, green, run } = this.checked(rejection ?? (await judge.firstTrial(guarded.changes, trial)));
    const passedBefore = new Set(
      judge.baseline.run.tests.filter(({ status }) => status === 'passed').map(({ id }) => id),
    );
    if (result === 'passed')
      return run.tests.some((test) => isRed(test) && passedBefore.has(test.id)) ? 'unlikely' : result;
    return result === 'timed-out' || green.length > 0 ? 'open' : 'failed';
  }

  /** How guesses fare, by their index, where many can be built at once. Others have no answer. */
  async batch(guesses: readonly Guess[]): Promise<Map<number, BatchAnswer>> {
    const batch = Batch.for(this.problem);
    if (!batch) return new Map();
    const keys = new Set(this.guessed);
    const admitted: (Texts | undefined)[] = [];
    for (const { texts, why } of guesses) {
      const guarded = await this.admit({ texts: texts(), why }, this.problem.codebase, { tried: keys, isRough: true });
      keys.add(guarded.key);
      admitted.push('result' in guarded ? undefined : guarded.texts);
    }
    const answers = await batch.run(admitted, batchRunsMs, this.signal);
    const last = Math.max(-1, ...answers.keys());
    for (const [index, texts] of admitted.entries()) if (!texts && index < last) answers.set(index, 'failed');
    return answers;
  }

  /** Where the tests do not load, a mend's trial is the whole suite, so the user hears of the mend before it. */
  announce(mend: Mend, codebase: Codebase): void {
    const { problem } = this;
    if (codebase !== problem.codebase || problem.judge.baseline.unloaded.length === 0) return;
    tell(problem, { ...unknownCause, at: mend.at, mend: { ...mend, isGreen: false } });
  }

  private admit(
    edit: { texts: Texts; why?: string },
    codebase: Codebase,
    more: { tried?: Set<string | undefined>; isRough?: boolean } = {},
  ): ReturnType<typeof admit> {
    const { repair, protection } = this.problem;
    const { root, sandbox, request } = repair;
    return admit(edit, {
      root,
      codebase,
      protection,
      ...more,
      mask: sandbox.mask,
      allowRiskyCalls: request.allowRiskyCalls,
    });
  }

  private checked(verdict: Verdict): Verdict {
    this.signal.throwIfAborted();
    return verdict;
  }
}

/** Whether a version turned any target green. */
export function helps(verdict: Verdict | undefined): boolean {
  return verdict !== undefined && (verdict.result === 'passed' || verdict.green.length > 0);
}

function sampled(judge: Judge): Judge {
  const { targets } = judge.baseline;
  const stride = Math.ceil(targets.length / mostAsked);
  return judge.with({ targets: targets.filter((_, index) => index % stride === 0) });
}
