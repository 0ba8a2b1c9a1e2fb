import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessResult } from '../../workspace/process.js';
import { readHookReports } from '../reports/hook-report.js';
import { LiveReport } from '../reports/live-report.js';
import type { Launch, Listener, ReportedTest, RunnerReport } from '../runner.js';
import type { SourceMaps } from '../source-maps.js';
import { keyOf, type Processes, type StackFrame, type Stall, type Watch } from '../stall.js';

/** How things stood when an activity was first told, and its last stack. A runtime may give none at times. */
interface Sighting {
  atMs: number;
  bytes?: number;
  frames: StackFrame[];
}

/** A step that was stopped, and what its runners had said until then. */
interface Stopped {
  verdict: 'hung' | 'suspect';
  stall: Stall;
  reports: RunnerReport[];
}

const pollMs = 200;
/** It is the same in every run, so that the sandbox can compare them. A repair words it in full. */
const didNotEnd = 'It did not end.';

/** Shows a watch what one step is busy with, and stops the step when the watch says so. */
export class Watching {
  private readonly stopping = new AbortController();
  readonly signal = this.stopping.signal;
  private readonly hooks: LiveReport;
  private sightings = new Map<string, Sighting>();
  private stopped: Stopped | undefined;
  private readonly over = new AbortController();
  private processes: Processes | undefined;
  private polling: Promise<void> | undefined;

  constructor(
    private readonly watch: Watch,
    private readonly launch: Launch,
    private readonly listeners: readonly Listener[],
    maps: SourceMaps,
  ) {
    this.hooks = new LiveReport(launch.scratch, maps);
  }

  /** A command may be started again, and the first start's polling then goes on for it. */
  follow(processes: Processes): void {
    this.processes = processes;
    this.polling ??= this.poll();
  }

  /** What stands in for the step's result and reports, if it was stopped. */
  async end(result: ProcessResult): Promise<(ProcessResult & { reports: RunnerReport[] }) | undefined> {
    this.over.abort();
    await this.polling;
    if (!this.stopped) return undefined;
    const { verdict, stall, reports } = this.stopped;
    this.watch.onStop(stall);
    if (verdict === 'suspect') return { ...result, ending: 'cancelled', exitCode: null, reports };
    // A command that starts no runner stays one that is judged by its exit code.
    const isPerTest = this.launch.step.runner !== undefined || reports.length > 0 || stall.test !== undefined;
    return { ...result, ending: 'exited', exitCode: 1, reports: isPerTest ? [...reports, reportOf(stall)] : [] };
  }

  private async poll(): Promise<void> {
    const startedAt = Date.now();
    while (await delay(pollMs, true, { signal: this.over.signal, ref: false }).catch(() => false)) {
      // A look fails when what it looks at goes away meanwhile.
      for (const stall of await this.stalls(startedAt).catch(() => [])) {
        const verdict = await this.watch.judge(stall).catch(() => undefined);
        if (verdict && !this.over.signal.aborted) return this.stop(verdict, stall);
      }
    }
  }

  private async stalls(startedAt: number): Promise<Stall[]> {
    const activities = [...this.hooks.activities(), ...this.listeners.flatMap((one) => one.activities?.() ?? [])];
    const earlier = this.sightings;
    const bytes = activities.some((one) => earlier.has(keyOf(one))) ? await this.processes?.bytes() : undefined;
    const now = Date.now();
    this.sightings = new Map();
    // Two watchers may tell of one test, and only one has its stack.
    const withStackFirst = activities.toSorted((a, b) => b.frames.length - a.frames.length);
    return withStackFirst.map((activity) => {
      const key = keyOf(activity);
      const sighting = earlier.get(key) ?? this.sightings.get(key) ?? { atMs: now, frames: [] };
      if (activity.frames.length > 0) sighting.frames = activity.frames;
      sighting.bytes ??= bytes;
      this.sightings.set(key, sighting);
      const { forMs = now - sighting.atMs } = activity;
      // Memory is known only for all processes together, and workers that load side by side each take their part.
      const grownBytes = ((bytes ?? 0) - (sighting.bytes ?? 0)) / new Set(activities.map(keyOf)).size;
      const isStackOld = activity.frames.length === 0 && sighting.frames.length > 0;
      return { ...activity, frames: sighting.frames, isStackOld, forMs, beforeMs: now - startedAt - forMs, grownBytes };
    });
  }

  private async stop(verdict: Stopped['verdict'], stall: Stall): Promise<void> {
    const { scratch, root } = this.launch;
    const told = [...readHookReports(scratch, root), ...this.listeners.flatMap((one) => one.finish(true) ?? [])];
    // Tests that ran beside it were only interrupted.
    const hasEnded = ({ id, isUnfinished, status }: ReportedTest): boolean =>
      !isUnfinished && (id !== stall.test?.id || status === 'passed');
    const reports = told.map((one) => ({ ...one, tests: one.tests.filter(hasEnded) }));
    const stopped = (this.stopped = { verdict, stall, reports });
    for (const listener of this.listeners) {
      const frames =
        this.processes && (await listener.lastStack?.(stall, this.processes, this.over.signal).catch(() => undefined));
      if (frames?.length) stopped.stall = { ...stall, frames, isStackOld: false };
    }
    this.stopping.abort();
  }
}

function reportOf({ test, file }: Stall): RunnerReport {
  if (!test) return { tests: [], loadErrors: [{ file, message: didNotEnd, isHung: true }], complete: false };
  const hung = { ...test, status: 'failed', failure: didNotEnd, isUnfinished: true, isHung: true } as const;
  return { tests: [hung], loadErrors: [], complete: false };
}
