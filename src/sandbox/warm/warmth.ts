import { sameBytes } from '../../patch/carry-over.js';
import { warmCommand } from '../../runners/execute/launch.js';
import { loneStep } from '../../runners/execute/warm.js';
import type { TestResult, TestRun } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { readGuardLog } from '../confine/runtime-guard.js';
import type { Lacks } from '../lacks/lacks.js';
import type { Prepared } from '../prepare.js';
import { presentRun } from '../present.js';
import { empty } from '../run-folders.js';
import type { RunLimits, Stage } from '../stage.js';
import { allFail, failAlike } from './alike.js';
import { type Answer, WarmProcess } from './process.js';

/** The tests of a warm process. One lives at a time, so another object ends the process of the last. */
export interface WarmTests {
  /** As they failed in a fresh run of `base`. */
  red: TestResult[];
  base: readonly FileChange[];
}

/** `timeoutMs` is for the start of a process. */
export interface WarmOptions extends RunLimits {
  tests: WarmTests;
  /** The whole patch, with what it keeps of `base`. */
  changes: readonly FileChange[];
  /** How long the tests may run, besides a multiple of what they take on `base`. */
  patienceMs: number;
}

/** `passed` says only that one of the tests did not fail. After `unavailable` there is no use in asking again. */
export type WarmRun = { note?: string } & (
  { outcome: 'failed' | 'timed-out' | 'passed'; run: TestRun } | { outcome: 'unknown' | 'unavailable' }
);

/** What is known of one set of tests, over all the processes that it has had. */
interface Standing {
  tests: WarmTests;
  answers: number;
  failures: number;
  /** Why no more processes are started. */
  obstacle?: string;
}

interface Trusted {
  process: WarmProcess;
  /** What the tests take on `base`. */
  usualMs: number;
  /** What the sandbox had supplied, and which services it knew to close, when the process started. */
  refits: number;
  closed: string[];
  checkedAt: number;
}

const slowdown = 4;
/** A new process costs a few fresh runs, so each after the first few has to be earned with this many answers. */
const restarts = { free: 2, answers: 5 };
/** A fresh run, too, can reach a service that came up while it ran. */
const serviceCheckMs = 1000;

/** Keeps one warm process for as long as it can be trusted to fail just where a fresh run would. */
export class Warmth {
  private standing: Standing | undefined;
  private trusted: Trusted | undefined;

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
    private readonly lacks: Lacks,
  ) {}

  async run(options: WarmOptions): Promise<WarmRun> {
    const { tests, changes, patienceMs, signal } = options;
    if (this.standing?.tests !== tests || !(await this.isCurrent())) await this.end();
    if (this.standing?.tests !== tests) this.standing = { tests, answers: 0, failures: 0 };
    const { standing } = this;
    if (standing.failures > restarts.free + standing.answers / restarts.answers) {
      standing.obstacle = 'the process keeps ending';
    }
    if (!this.trusted && !standing.obstacle) {
      const obstacle = await this.start(options);
      if (signal?.aborted) return { outcome: 'unknown', note: 'cancelled' };
      standing.obstacle = obstacle;
    }
    if (!this.trusted) return { outcome: 'unavailable', note: standing.obstacle };

    const { process, usualMs } = this.trusted;
    const limits = { timeoutMs: patienceMs + slowdown * usualMs, signal };
    const answer = await this.ask(process, changes, differing(tests.base, changes), limits);
    standing.answers++;
    return this.judge(answer, tests);
  }

  /** Before a fresh run. With no wall, that rewrites the rules by which the guards hold a patch. */
  async standAside(): Promise<void> {
    if (!this.prepared.confinement.wall) await this.end();
  }

  async end(): Promise<void> {
    const process = this.trusted?.process;
    this.trusted = undefined;
    if (process?.hasFailed && this.standing) this.standing.failures++;
    await process?.end();
  }

  /** Says why, if no process can be trusted. */
  private async start({ tests: { red, base }, timeoutMs, signal }: WarmOptions): Promise<string | undefined> {
    const { plan, copy, folders, confinement, environment } = this.prepared;
    const reruns = red.flatMap(({ rerun }) => rerun ?? []);
    const step = reruns.length === red.length ? loneStep(plan, reruns) : undefined;
    if (!step) return 'the tests need more than their runner';
    if (!(await this.stage.lay({ plan, changes: base, timeoutMs }))) return 'the kept patch cannot be confined';
    empty(folders.warm);
    const command = warmCommand(plan, step, reruns, { root: copy.copyRoot, scratch: folders.warm, env: environment() });
    if (!command) return 'the runner has no warm process';

    const closed = await confinement.closed();
    const process = new WarmProcess(this.prepared, this.stage, command, red);
    const reproduces = ({ run }: Answer): boolean => !!run && failAlike(red, presentRun(this.prepared, run));
    const first = await process.ask([], { timeoutMs, signal });
    // Only a second run shows that the process does without what its start left in the copy, and forgets the first.
    const last = reproduces(first) ? await this.ask(process, base, [], { timeoutMs, signal }) : first;
    if (!reproduces(last)) {
      await process.end();
      return last.run ? 'the tests fail otherwise in a warm process' : (last.note ?? 'the tests did not run');
    }
    this.trusted = { process, usualMs: last.durationMs, refits: this.lacks.refits, closed, checkedAt: Date.now() };
    return undefined;
  }

  /** Whether a process that started now would be confined and furnished like the one that we have. */
  private async isCurrent(): Promise<boolean> {
    const { trusted } = this;
    if (!trusted?.process.isUsable || trusted.refits !== this.lacks.refits) return false;
    if (Date.now() - trusted.checkedAt < serviceCheckMs) return true;
    trusted.checkedAt = Date.now();
    return (await this.prepared.confinement.closed()).every((service) => trusted.closed.includes(service));
  }

  private async ask(
    process: WarmProcess,
    changes: readonly FileChange[],
    changed: string[],
    limits: RunLimits,
  ): Promise<Answer> {
    const mayRun = await this.stage.lay({ ...limits, plan: this.prepared.plan, changes });
    if (mayRun && process.isUsable) return process.ask(changed, limits);
    return { outcome: 'unknown', note: mayRun ? 'the process was lost' : 'it cannot be confined', durationMs: 0 };
  }

  private async judge({ outcome, note, run, durationMs }: Answer, { red }: WarmTests): Promise<WarmRun> {
    const { folders, plan } = this.prepared;
    const log = readGuardLog(folders);
    // A fresh run would ask the user, or supply what is missing, and might then pass.
    const needsVetting = { outcome: 'unknown', note: 'the sandbox may be the cause' } as const;
    if (log.some(({ kind }) => kind === 'escape')) return needsVetting;
    if (outcome === 'timed-out') return { outcome, note, run: { ...cutOff, durationMs } };
    if (!run) return { outcome: 'unknown', note };
    if (!allFail(red, run)) return { outcome: 'passed', note, run: presentRun(this.prepared, run) };
    if (await this.lacks.mayExplain({ run, isPatched: true, cwd: plan.cwd, log })) return needsVetting;
    return { outcome: 'failed', note, run: presentRun(this.prepared, run) };
  }
}

const cutOff: Omit<TestRun, 'durationMs'> = {
  ending: 'timed-out',
  exitCode: null,
  evidence: 'per-test',
  tests: [],
  loadErrors: [],
  output: '',
};

function differing(base: readonly FileChange[], changes: readonly FileChange[]): string[] {
  const isIn = (others: readonly FileChange[], { path, after }: FileChange): boolean =>
    others.some((other) => other.path === path && sameBytes(other.after, after));
  const unshared = [...changes.filter((one) => !isIn(base, one)), ...base.filter((one) => !isIn(changes, one))];
  return [...new Set(unshared.map(({ path }) => path))];
}
