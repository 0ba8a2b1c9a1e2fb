import type { TestResult } from '../../runners/test-run.js';
import { UserError } from '../../workspace/user-error.js';
import type { Codebase, Texts } from '../codebase.js';
import { admit } from '../guard/guard.js';
import type { Problem } from '../problem.js';
import type { Judge } from '../prove/judge.js';
import type { Verdict } from '../prove/verdict.js';
import { unknownCause } from './cause.js';
import { tell } from './describe.js';
import type { Mend } from './errors/mend.js';

/** A version that runs on is an endless loop far more often than the answer. */
const patienceMs = 2_000;
/** So many targets show as well as all whether a version was green. */
const mostAsked = 20;

/** The diagnosis's runs of the targets on other versions of the code. They throw once `signal` ends them. */
export class Trials {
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
    const { repair, protection, judge, filter } = this.problem;
    const { root, sandbox, request } = repair;
    const rules = { root, codebase, protection, mask: sandbox.mask, allowRiskyCalls: request.allowRiskyCalls };
    const guarded = await admit(edit, rules);
    if ('result' in guarded) return undefined;
    const options = { signal: this.signal, patienceMs };
    // What a mend leaves red is read again, and the filter's verdict holds too little of it.
    const rejection = edit.why ? undefined : await filter.rejects(guarded.changes, judge.baseline.targets, options);
    const verdict = rejection ?? (await judge.firstTrial(guarded.changes, options));
    return { verdict: this.checked(verdict), texts: guarded.texts };
  }

  /** Where the tests do not load, a mend's trial is the whole suite, so the user hears of the mend before it. */
  announce(mend: Mend, codebase: Codebase): void {
    const { problem } = this;
    if (codebase !== problem.codebase || problem.judge.baseline.unloaded.length === 0) return;
    tell(problem, { ...unknownCause, at: mend.at, mend: { ...mend, isGreen: false } });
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
