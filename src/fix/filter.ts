import { isRed, type TestResult } from '../runners/test-run.js';
import { allFail, failAlike } from '../sandbox/warm/alike.js';
import type { WarmTests } from '../sandbox/warm/warmth.js';
import type { FileChange } from '../workspace/file-change.js';
import type { Codebase, Texts } from './codebase.js';
import type { Judge } from './prove/judge.js';
import { defaultPatienceMs } from './prove/patience.js';
import { timedOut, verdictOf, type Verdict } from './prove/verdict.js';
import type { Repair } from './repair.js';
import { areQuick, areWorthTryingFirst, witnessesAmong } from './witnesses.js';

interface FilterOptions {
  signal: AbortSignal;
  /** The least time to allow. A `timed-out` verdict says no more than that this was too little. */
  patienceMs?: number;
  /** The partial patch with which the red tests ran, if any. */
  kept?: Texts;
  /** Whether one witness that stays red is enough. The verdict's `green` then holds the others. */
  needsAll?: boolean;
}

/** The witnesses among some red tests, and the quickest way to ask them that has not proved useless. */
interface Panel extends WarmTests {
  among: readonly TestResult[];
  judge: Judge;
  way: 'warm' | 'unchecked' | 'fresh' | 'none';
}

/** Many small edits make a loop endless. One that runs this much longer than the failure did is put off. */
export const hastyPatienceMs = 150;

/** To start costs a few fresh runs, which a fix that the first candidates settle should not pay. */
const unfiltered = 2;

/** Rejects a candidate on a few quick red tests. It never accepts one: only the judge does. */
export class Filter {
  private asked = 0;
  private panel: Panel | undefined;

  constructor(
    private readonly repair: Repair,
    private readonly judge: Judge,
    private readonly codebase: Codebase,
  ) {}

  /** A verdict against `changes`, if they are quickly seen to mend no kind of failure in `red`. It holds only the witnesses. */
  async rejects(
    changes: FileChange[],
    red: readonly TestResult[],
    options: FilterOptions,
  ): Promise<Verdict | undefined> {
    const { needsSuite, unloaded } = this.judge.baseline;
    if (this.judge.hasPassed(changes)) return undefined;
    if (needsSuite || unloaded.length > 0 || (!options.needsAll && ++this.asked <= unfiltered && !this.panel))
      return undefined;
    const panel = await this.panelFor(red, options.kept);
    return (await this.askWarm(panel, changes, options)) ?? this.askFresh(panel, changes, options);
  }

  private async panelFor(among: readonly TestResult[], kept: Texts = new Map()): Promise<Panel> {
    const { panel } = this;
    if (panel?.among.length === among.length && among.every((test, at) => panel.among[at] === test)) return panel;
    const red = witnessesAmong(among);
    // A verdict names them in the runner's order, which does not change with their times.
    const judge = this.judge.with({ targets: among.filter((test) => red.includes(test)), isWhole: false });
    const way = areQuick(red) ? 'warm' : wayWithoutWarmth(red, among);
    this.panel = { among, red, judge, way, base: await this.codebase.changes(kept) };
    return this.panel;
  }

  private async askWarm(panel: Panel, changes: FileChange[], options: FilterOptions): Promise<Verdict | undefined> {
    if (panel.way !== 'warm') return undefined;
    const { sandbox, front } = this.repair;
    const timeoutMs = defaultPatienceMs + this.judge.baseline.run.durationMs;
    const { signal, patienceMs = defaultPatienceMs } = options;
    const warm = await sandbox.runWarm({ tests: panel, changes, patienceMs, timeoutMs, signal });
    signal.throwIfAborted();
    const fallsShort = options.needsAll && warm.outcome === 'passed' && warm.run.tests.some(isRed);
    if (warm.outcome === 'failed' || fallsShort) return verdictOf(warm.run, panel.judge.baseline);
    if (warm.outcome === 'timed-out') return timedOut(warm.run);
    if (warm.outcome === 'unavailable') {
      front.report({ kind: 'log', topic: 'tests', text: `Each candidate gets a fresh run: ${warm.note}.` });
      panel.way = wayWithoutWarmth(panel.red, panel.among);
    }
    return undefined;
  }

  private async askFresh(panel: Panel, changes: FileChange[], options: FilterOptions): Promise<Verdict | undefined> {
    const { judge, red, base } = panel;
    if (panel.way === 'unchecked') {
      // By itself, a test may fail for want of another that runs before it.
      const { run } = await judge.targets([...base], { signal: options.signal });
      panel.way = failAlike(red, run) ? 'fresh' : 'none';
    }
    if (panel.way !== 'fresh') return undefined;
    const verdict = await judge.targets(changes, options);
    options.signal.throwIfAborted();
    return verdict.result === 'timed-out' || allFail(red, verdict.run) ? verdict : undefined;
  }
}

function wayWithoutWarmth(witnesses: readonly TestResult[], red: readonly TestResult[]): Panel['way'] {
  return witnesses.length > 0 && areWorthTryingFirst(witnesses, red) ? 'unchecked' : 'none';
}
