import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from '../../runners/execute/launch.js';
import { readWarmRun } from '../../runners/execute/warm.js';
import { objectIn, readText } from '../../runners/folder.js';
import { requestOfHooks } from '../../runners/reports/hook-report.js';
import type { TestResult, TestRun } from '../../runners/test-run.js';
import type { WarmReply, WarmRequest } from '../../runners/warm-protocol.js';
import { remove } from '../../workspace/copy/remove.js';
import { statOf } from '../../workspace/files.js';
import type { Prepared } from '../prepare.js';
import type { RunLimits, Stage } from '../stage.js';

/** `run` is there if the tests ran to their end. Its texts are not masked. */
export interface Answer extends WarmReply {
  run?: TestRun;
  durationMs: number;
}

/** How long after its time limit a process may take to say so, besides the time that it took to start. */
const graceMs = 1000;
/** A process that nobody asks gives its memory back to the model. To start another costs a few fresh runs. */
const mostIdleMs = 15_000;

/** Our side of warm-protocol.ts, for one process. It is confined and bounded as a patched run, whatever it is asked. */
export class WarmProcess {
  /** Whether it has ended by itself, hit a bound, or stopped answering. */
  hasFailed = false;
  private readonly ending = new AbortController();
  private readonly ended: Promise<void>;
  private readonly idle = setTimeout(() => void this.end(), mostIdleMs).unref();
  private readonly inodes: Map<string, number | undefined>;
  private asked = 0;
  private startMs = 0;
  private isCold = false;

  constructor(
    private readonly prepared: Prepared,
    stage: Stage,
    command: Command,
    private readonly only: TestResult[],
  ) {
    const { folders, tmp } = prepared;
    const held = [command.cwd, folders.warm, folders.sharedMemory, tmp.folder];
    this.inodes = new Map(held.map((folder) => [folder, statOf(folder)?.ino]));
    const limits = { timeoutMs: Infinity, signal: this.ending.signal };
    const fail = (): void => {
      this.hasFailed ||= !this.ending.signal.aborted;
      this.ending.abort();
    };
    this.ended = stage.start(command, limits, { isPatched: true, isWatched: false }).then(fail, fail);
  }

  /** Not once a folder that it holds on to has been made anew. */
  get isUsable(): boolean {
    return !this.ending.signal.aborted && [...this.inodes].every(([folder, inode]) => statOf(folder)?.ino === inode);
  }

  /** Runs the tests on the copy as it is. `changed` is root-relative. */
  async ask(changed: readonly string[], limits: RunLimits): Promise<Answer> {
    const timeoutMs = limits.timeoutMs + (this.isCold ? this.startMs : 0);
    const { folders, copy } = this.prepared;
    const startedAt = performance.now();
    const number = ++this.asked;
    const folder = path.join(folders.warm, `report-${number}`);
    const request = path.join(folders.warm, `request-${number}.json`);
    const reply = path.join(folders.warm, `reply-${number}.json`);
    fs.mkdirSync(folder);
    const reruns = this.only.flatMap(({ rerun }) => rerun ?? []);
    requestOfHooks({ scratch: folder, root: copy.copyRoot, only: reruns, coverage: false });
    const asked: WarmRequest = { changed: changed.map((file) => path.join(copy.copyRoot, file)), folder, timeoutMs };
    fs.writeFileSync(`${request}.tmp`, JSON.stringify(asked), { flag: 'wx' });
    fs.renameSync(`${request}.tmp`, request);

    const said = await this.awaitReply(reply, startedAt + timeoutMs + graceMs + 2 * this.startMs, limits.signal);
    const durationMs = performance.now() - startedAt;
    this.startMs ||= durationMs;
    this.isCold = said.isCold ?? false;
    const run = said.outcome === 'ran' ? readWarmRun(folder, copy.copyRoot, this.only, durationMs) : undefined;
    if (this.isUsable) [request, reply, folder].forEach(remove);
    return { ...said, run, durationMs };
  }

  async end(): Promise<void> {
    clearTimeout(this.idle);
    this.ending.abort();
    await this.ended;
  }

  private async awaitReply(file: string, deadline: number, signal?: AbortSignal): Promise<WarmReply> {
    while (!this.ending.signal.aborted && !signal?.aborted && performance.now() < deadline && !fs.existsSync(file)) {
      this.idle.refresh();
      await delay(1);
    }
    const reply = objectIn<WarmReply>(readText(file));
    if (reply) return reply;
    const isLate = !this.ending.signal.aborted && !signal?.aborted;
    this.hasFailed ||= isLate;
    await this.end();
    return { outcome: isLate ? 'timed-out' : 'unknown', note: 'the process was lost' };
  }
}
