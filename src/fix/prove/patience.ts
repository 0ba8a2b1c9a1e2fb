import type { TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import type { Baseline } from './baseline.js';

/** A right patch may run far longer than the failure that it mends, which often ends at its first assertion. */
export const defaultPatienceMs = 12_000;
/** For targets that have never loaded, and so have never been timed. */
const untimedTargetsMs = 60_000;
/** How many times longer than usual a run may take before it counts as endless. */
const slowdowns = { patched: 4, compiling: 2, traced: 4 };
const interpreted = /\.(py|[cm]?js|rb|php|sh)$/;

/** Learns how long the targets take, so that an endless loop costs little and a slow pass is not cut off. */
export class Patience {
  /** The longest that they have taken. */
  targetsMs: number | undefined;
  /** What the last run of them, or of a few of them, took. */
  latestMs: number | undefined;
  private hasTimedABuild = false;

  constructor(private readonly baseline: Baseline) {}

  timeoutMs(changes: FileChange[], patienceMs = defaultPatienceMs, isTraced = false): number {
    const { run, unloaded } = this.baseline;
    const leastMs = unloaded.length > 0 && this.targetsMs === undefined ? untimedTargetsMs : patienceMs;
    // An unpatched run comes from the build cache, so it says nothing of how long an edit takes to compile.
    const isFirstBuild = !this.hasTimedABuild && needsBuild(changes);
    const buildMs = isFirstBuild ? Math.max(defaultPatienceMs, slowdowns.compiling * run.durationMs) : 0;
    const timeoutMs = Math.max(leastMs, buildMs, slowdowns.patched * (this.targetsMs ?? run.durationMs));
    return isTraced ? slowdowns.traced * timeoutMs : timeoutMs;
  }

  /** A run of fewer targets than the baseline has says nothing of how long all may take. */
  learnFrom(changes: FileChange[], run: TestRun, { targets, unloaded }: Baseline): void {
    if (run.ending !== 'exited' || run.loadErrors.length > 0) return;
    this.latestMs = run.durationMs;
    if (targets.length < this.baseline.targets.length || unloaded.length < this.baseline.unloaded.length) return;
    this.targetsMs = Math.max(this.targetsMs ?? 0, run.durationMs);
    this.hasTimedABuild ||= needsBuild(changes);
  }
}

function needsBuild(changes: FileChange[]): boolean {
  return changes.some(({ path }) => !interpreted.test(path));
}
