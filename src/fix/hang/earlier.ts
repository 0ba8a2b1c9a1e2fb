import type { StackFrame, Stall, Watch } from '../../runners/stall.js';
import { isTestPath } from '../../runners/test-paths.js';
import { isGreen, type TestResult } from '../../runners/test-run.js';
import { megabyte } from '../../sandbox/limits.js';
import type { RunOptions } from '../../sandbox/sandbox.js';
import { UserError } from '../../workspace/user-error.js';
import type { Codebase, Texts } from '../codebase.js';
import { hunksOf, takenBack } from '../diagnose/parts.js';
import { mostChangedFiles, recentCommits, textsAt } from '../diagnose/versions.js';
import { workSince, type Work } from '../diagnose/work.js';
import type { History } from '../locate/history.js';
import type { Repair } from '../repair.js';

export interface Project {
  repair: Repair;
  codebase: Codebase;
  history: History;
  /** All that is uncommitted. */
  work: Work;
}

export interface Timing {
  /** How long the test takes where it passes. */
  usualMs?: number;
  hasStalled: boolean;
}

/** A start of the runner may be cold, and the machine busy. */
const startSlowdown = 3;
/** A run that was stopped for its memory has hardly waited, and any run's memory grows a little. */
const least = { waitMs: 5_000, grownBytes: 256 * megabyte };

/** What was committed has been lived with, and is more often slow on purpose. It gets so many times as long. */
const timesIfCommitted = 2;

/** Versions of the source in which a test that stalls may still have ended. Today's tests run on them. */
export class Earlier {
  private readonly uncommitted: Work;
  private readonly committed: Texts;
  private readonly byFiles = new Map<string, Promise<Texts | undefined>>();
  private lastWork: Promise<Work> | undefined;

  constructor(private readonly project: Project) {
    this.uncommitted = project.work.filter(({ path }) => !isTestPath(path));
    this.committed = takenBack(hunksOf(this.uncommitted));
  }

  /** By how much to multiply the wait for a stall. */
  get patience(): number {
    return this.committed.size > 0 ? 1 : timesIfCommitted;
  }

  /** The uncommitted source, or else what the last commit to the source did. */
  work(): Promise<Work> {
    const ofLastCommit = async (): Promise<Work> =>
      workSince((await this.beforeChangeTo([])) ?? new Map(), this.project.codebase);
    return (this.lastWork ??= this.committed.size > 0 ? Promise.resolve(this.uncommitted) : ofLastCommit());
  }

  /** Times the stalled test on such versions, up to the first that it passes on. `options` are of the run that stalled. */
  async timing(stall: Stall, options: Partial<RunOptions>): Promise<Timing> {
    const hasWork = this.committed.size > 0;
    if (hasWork) {
      const timing = await this.time({ ...stall, forMs: timesIfCommitted * stall.forMs }, this.committed, options);
      if (!timing.hasStalled || stall.frames.length === 0) return timing;
    }
    const isInSource = stall.frames.length === 0 || stall.frames.some(({ file }) => !isTestPath(file));
    const before = isInSource ? await this.beforeChangeTo(stall.frames) : undefined;
    const timing = before && (await this.time(stall, before, options));
    return { usualMs: timing?.usualMs, hasStalled: hasWork || Boolean(timing?.hasStalled) };
  }

  private async time(stall: Stall, texts: Texts, { plan, only: scope }: Partial<RunOptions>): Promise<Timing> {
    const { repair, codebase } = this.project;
    const { test, file, forMs, beforeMs, grownBytes } = stall;
    const ofFile: TestResult[] | undefined = file ? [{ id: '', name: '', file, status: 'failed' }] : scope;
    const only: TestResult[] | undefined = test ? [{ ...test, status: 'failed' }] : ofFile;
    let [longestMs, hasStalled] = [0, false];
    const watch: Watch = {
      isClose: true,
      async judge(other) {
        if (test ? other.test?.id !== test.id : !isAlike(other, stall)) return undefined;
        longestMs = Math.max(longestMs, other.forMs);
        const growsAlike = other.grownBytes > Math.max(least.grownBytes, grownBytes / 2);
        return other.forMs >= Math.max(forMs, least.waitMs) || growsAlike ? 'suspect' : undefined;
      },
      onStop: () => (hasStalled = true),
    };
    try {
      const timeoutMs = startSlowdown * (beforeMs + Math.max(forMs, least.waitMs));
      const changes = await codebase.changes(texts);
      const run = await repair.test({ plan, changes, only, mayBeAbsent: true, timeoutMs, watch });
      const passed = run.tests.filter(({ id, status }) => status === 'passed' && (!test || id === test.id));
      const hasEnded = !hasStalled && (passed.length > 0 || (!test && isGreen(run)));
      const usualMs = Math.max(longestMs, (test && passed[0]?.durationMs) ?? 0);
      return { usualMs: hasEnded ? usualMs : undefined, hasStalled };
    } catch (error) {
      // Some versions cannot be written over today's files.
      if (error instanceof UserError && (error.code === 'bad-patch' || error.code === 'unsafe-encoding'))
        return { hasStalled };
      throw error;
    }
  }

  /** The source before the last commit that changed a file of these frames, or any source if there are none. */
  private beforeChangeTo(frames: readonly StackFrame[]): Promise<Texts | undefined> {
    const files = [...new Set(frames.map(({ file }) => file))];
    const find = async (): Promise<Texts | undefined> => {
      const commits = await recentCommits(this.project.repair.root);
      const isWanted = (path: string): boolean => !isTestPath(path) && (files.length === 0 || files.includes(path));
      const undone = commits.slice(0, commits.findIndex(({ paths }) => paths.some(isWanted)) + 1);
      const paths = [...new Set(undone.flatMap((commit) => commit.paths))].filter((path) => !isTestPath(path));
      const parent = undone.at(-1)?.parent;
      if (!parent || paths.length > mostChangedFiles) return undefined;
      const olds = await textsAt(this.project, parent, paths);
      return this.project.history.hasMetGap ? undefined : new Map([...this.committed, ...olds]);
    };
    const found = this.byFiles.get(files.join()) ?? find();
    this.byFiles.set(files.join(), found);
    return found;
  }
}

/** For a stall that names no test: whether another one is in the same code, as far as that is known. */
export function isAlike(other: Stall, { file, frames: [innermost] }: Pick<Stall, 'file' | 'frames'>): boolean {
  if (!innermost) return (other.test?.rerun?.unit ?? other.file) === file;
  if (other.test) return false;
  return other.frames.length > 0 ? other.frames.some((frame) => frame.file === innermost.file) : other.file === file;
}
