import { setTimeout as delay } from 'node:timers/promises';
import type { Stop } from '../../runners/test-run.js';
import type { ProjectConfig } from '../../workspace/config.js';
import { inMegabytes, megabyte } from '../limits.js';
import { bytesWritten, familyOf, freeBytes, namelessBytes } from './usage.js';

const resources = ['memory', 'processes', 'disk'] as const;
type Resource = (typeof resources)[number];
type Amounts = Record<Resource, number>;

/** How things stood when a run began, and the processes that are known to be none of its own. */
interface Start {
  atMs: number;
  free: number;
  strangers: Set<string>;
}

/** Enough for a compiler or a browser, and little enough to leave a laptop usable. */
const floors: Amounts = { memory: 2048 * megabyte, processes: 256, disk: 1024 * megabyte };
/** A right patch lets a test run on from where it failed, so it may need several times what the baseline did. */
const timesBaseline = 4;
/** A program can fill memory at a few GB a second. Only Linux lists its processes without starting one. */
const sampleMs = { linux: 100, win32: 1000 }[process.platform as string] ?? 250;

/** Measures unpatched runs, and ends a patched one that takes far more. */
export class Bounds {
  private readonly baseline: Amounts = { memory: 0, processes: 0, disk: 0 };

  constructor(
    private readonly configured: ProjectConfig['bounds'],
    /** A folder on the disk that is watched. */
    private readonly disk: string,
    /** The folders that a run can write in. */
    private readonly writable: readonly string[],
  ) {}

  /** Samples the process and all that it starts, until `over`. At a patched run's bound it aborts `over` with a `Stop`. */
  async watch(pid: number, isPatched: boolean, over: AbortController): Promise<void> {
    const start = { atMs: Date.now(), free: freeBytes(this.disk), strangers: new Set<string>() };
    const most = this.most(start.free);
    while (await delay(sampleMs, true, { signal: over.signal }).catch(() => false)) {
      // A sample fails when what it looks at goes away meanwhile.
      const used = await this.sample(pid, start, isPatched ? most.disk : Infinity).catch(() => undefined);
      if (!used) continue;
      for (const kind of resources) {
        const amount = used[kind];
        if (!isPatched) this.baseline[kind] = Math.max(this.baseline[kind], amount);
        else if (amount > most[kind]) return over.abort(stopAt(kind, most[kind]));
      }
    }
  }

  /** Gives a function that forgets what has been measured since this call. */
  checkpoint(): () => void {
    const measured = { ...this.baseline };
    return () => Object.assign(this.baseline, measured);
  }

  private async sample(pid: number, start: Start, mostDisk: number): Promise<Amounts> {
    const family = await familyOf(pid, start.strangers);
    const memory = family.reduce((sum, member) => sum + member.bytes, 0);
    const filled = start.free - freeBytes(this.disk);
    // Other programs fill the disk too, so the run's own files are counted before it is blamed.
    const written = (): number => this.writable.reduce((sum, folder) => sum + bytesWritten(folder, start.atMs), 0);
    const disk = filled > mostDisk ? written() + namelessBytes(family) : filled;
    return { memory, processes: family.length, disk };
  }

  private most(free: number): Amounts {
    const usual = (kind: Resource): number => Math.max(floors[kind], timesBaseline * this.baseline[kind]);
    const { memoryMb, processes, diskMb } = this.configured ?? {};
    return {
      memory: memoryMb ? memoryMb * megabyte : usual('memory'),
      processes: processes ?? usual('processes'),
      disk: diskMb ? diskMb * megabyte : Math.min(usual('disk'), free / 2),
    };
  }
}

function stopAt(kind: Resource, most: number): Stop {
  const amount = kind === 'processes' ? `${most} processes` : `${inMegabytes(most)} of ${kind}`;
  return { kind, message: `The tests were stopped at their bound of ${amount}` };
}
