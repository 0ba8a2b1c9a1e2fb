import { carryOver } from '../../patch/carry-over.js';
import type { Codebase, Texts } from '../codebase.js';
import type { Findings } from './progress.js';
import type { Verdict } from '../prove/judge.js';
import type { ProposerName } from '../request.js';

/** Weighs a candidate that turns some targets green against the best such patch so far. One serves one footing. */
export class Partials {
  private readonly inherited: Findings['partial'];

  constructor(
    private readonly findings: Findings,
    private readonly codebase: Codebase,
  ) {
    this.inherited = findings.partial;
  }

  /** A template's patch may be luck, so the model's takes its place where it turns the same targets green. */
  isGain(proposer: ProposerName, verdict: Verdict): boolean {
    const best = this.findings.partial?.verdict.green.length ?? 0;
    const outranks = proposer !== 'rules' && this.rival?.origin.proposer === 'rules' && !this.mendsOthers(verdict);
    return verdict.green.length > best || (verdict.green.length === best && outranks);
  }

  /** Both edits together, where the candidate mends what the best patch does not, and in other lines. */
  async combinedWith(texts: Texts, verdict: Verdict): Promise<Texts | undefined> {
    if (!this.rival || !this.mendsOthers(verdict)) return undefined;
    const combined = new Map(this.rival.candidate.texts);
    for (const [path, text] of texts) {
      const base = (await this.codebase.text(path)) ?? '';
      const change = { path, before: Buffer.from(base), after: Buffer.from(text) };
      const carried = carryOver(change, Buffer.from(combined.get(path) ?? base))?.after;
      if (!carried) return undefined;
      combined.set(path, carried.toString());
    }
    return combined;
  }

  /** The best patch, if it was found on this footing. Otherwise every candidate holds it already. */
  private get rival(): Findings['partial'] {
    return this.findings.partial === this.inherited ? undefined : this.findings.partial;
  }

  private mendsOthers({ green }: Verdict): boolean {
    return green.some(({ id }) => !this.findings.partial?.verdict.green.some((test) => test.id === id));
  }
}
