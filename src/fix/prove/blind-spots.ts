import type { TestRun } from '../../runners/test-run.js';
import { isLoaded } from '../../sandbox/canary.js';
import type { Briefing, Footing } from '../search/context.js';
import { condense } from '../failure.js';
import type { Problem } from '../problem.js';

const mostCanaries = 8;

/** Finds the suspects' files that the tests never load, so that no budget goes on them. */
export class BlindSpots {
  readonly unloaded: string[] = [];
  private readonly settled: Set<string>;

  constructor(
    private readonly problem: Problem,
    private readonly footing: Footing,
    private readonly briefing: Briefing,
  ) {
    this.settled = new Set([
      ...briefing.executed,
      ...footing.failures.flatMap(({ frames }) => frames.map((frame) => frame.path)),
    ]);
  }

  /** To be told of each run that stayed red. One file that proves unloaded casts doubt on the others. */
  async notice(paths: string[], run: TestRun, signal: AbortSignal): Promise<void> {
    if (
      this.footing.run.loadErrors.length > 0 ||
      signatureOf(run, this.footing) !== signatureOf(this.footing.run, this.footing)
    )
      return;
    const { suspects } = this.briefing.brief;
    const queue = new Set(paths);
    for (const path of queue) {
      if (this.settled.has(path) || this.unloaded.length >= mostCanaries || signal.aborted) continue;
      this.settled.add(path);
      if ((await this.ask(path, signal)) !== 'not-loaded') continue;
      this.unloaded.push(path);
      suspects.splice(0, Infinity, ...suspects.filter((suspect) => suspect.file.path !== path));
      for (const { file } of suspects) queue.add(file.path);
    }
  }

  private async ask(path: string, signal: AbortSignal): ReturnType<typeof isLoaded> {
    const { run, judge } = this.problem;
    const { codebase } = this.footing;
    run.phase('verify', `Checking that the tests load ${path}`);
    const changes = await codebase.changes(codebase.kept);
    const { run: reference } = await judge.targets(changes, { signal });
    return isLoaded(run.sandbox, path, {
      changes,
      reference,
      only: judge.selection,
      timeoutMs: run.testTimeoutMs,
      signal,
    });
  }
}

function signatureOf(run: TestRun, { red }: Footing): string {
  if (run.evidence === 'exit-code') return String(run.exitCode);
  const failures = red.map(
    ({ id }) => condense(run.tests.find((test) => test.id === id)?.failure ?? '', 200).split('\n')[0],
  );
  return JSON.stringify([run.loadErrors.length, failures]);
}
