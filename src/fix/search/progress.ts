import type { Stop } from '../../runners/test-run.js';
import type { UserError } from '../../workspace/user-error.js';
import type { Candidate, Rejection } from '../guard/guard.js';
import type { Verdict } from '../prove/judge.js';
import type { Steadiness } from '../prove/steadiness.js';
import type { Origin, Proposal } from '../result.js';
import type { Ranked } from '../review/proposal.js';

const mostProposals = 5;

/** What a search has found so far. */
export class Findings {
  /** The patch that turns the most targets green, short of all. */
  partial?: { candidate: Candidate; verdict: Verdict; origin: Origin };
  /** Set once the tests have shown that they cannot be trusted. */
  flaky?: string;
  modelFault?: UserError;
  /** Permissions for want of which a reply was refused. */
  readonly withheld = new Set<NonNullable<Rejection['needs']>>();
  /** Why the sandbox last stopped a candidate, other than for time. */
  stopped?: Stop;
  /** Suspects' files that the tests do not load. */
  readonly unloaded: string[] = [];
  hasSuspects = true;
  private readonly ranked: Ranked[] = [];
  private flakyPatches = 0;

  constructor(private readonly seenPatches: readonly string[]) {}

  /** Best first. */
  get proposals(): Proposal[] {
    return this.ranked
      .toSorted((a, b) => a.rank - b.rank)
      .slice(0, mostProposals)
      .map(({ proposal }) => proposal);
  }

  /** Whether a patch has passed that shows no sign of only fitting the tests, or of breaking one. */
  get hasSoundFix(): boolean {
    return this.ranked.some(({ isRisky, proposal }) => !isRisky && proposal.proof.gap?.kind !== 'unknown-before');
  }

  wasSeen(patch: string): boolean {
    return this.seenPatches.includes(patch) || this.ranked.some(({ proposal }) => proposal.patch === patch);
  }

  /** False where none of them is new. */
  add(proposals: Ranked[]): boolean {
    const [smallest] = proposals;
    if (!smallest || this.seenPatches.includes(smallest.proposal.patch)) return false;
    const fresh = proposals.filter(({ proposal }) => !this.wasSeen(proposal.patch));
    this.ranked.push(...fresh);
    return fresh.length > 0;
  }

  /** One unsteady patch may be to blame itself. Two point to the tests. */
  noteFlaky({ kind, message }: Exclude<Steadiness, { kind: 'steady' }>): void {
    if (kind === 'flaky-test') this.flaky = message;
    else if (++this.flakyPatches > 1) this.flaky = unsteadyMessage;
  }
}

export const unsteadyMessage =
  'The tests are flaky: they passed with a patch, then failed on the same code, so no patch can be proved. Look for their dependence on time, chance or other tests.';
