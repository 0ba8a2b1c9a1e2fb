import { fileURLToPath } from 'node:url';
import { objectIn, relativeTo } from '../folder.js';
import type { SourceMaps } from '../source-maps.js';
import type { Activity, StackFrame } from '../stall.js';
import { isRunnerConfiguration, isTestPath } from '../test-paths.js';
import { GrowingFiles } from './growing-files.js';
import { type HookRecord, type HookStart, type TestRecord, testOfRecord } from './hook-report.js';

/** What a watcher in runtime/runners wrote last. It names the test where the runner's own hook cannot. */
interface Sample {
  test?: TestRecord & { runner: string };
  frames: (StackFrame & { column?: number })[];
  forMs: number;
}

interface Reporter {
  start?: HookStart;
  running: Map<string, TestRecord>;
}

/** Reads what the hooks in runtime/runners write, while they are still running. */
export class LiveReport {
  private readonly reports: GrowingFiles;
  private readonly stacks: GrowingFiles;
  private readonly reporters = new Map<string, Reporter>();
  private readonly samples = new Map<string, Sample>();

  constructor(
    scratch: string,
    private readonly maps: SourceMaps,
  ) {
    this.reports = new GrowingFiles(scratch, '.jsonl');
    this.stacks = new GrowingFiles(scratch, '.stacks');
  }

  activities(): Activity[] {
    this.catchUp();
    const { root } = this.maps;
    const unclaimed = new Map(this.samples);
    const reported = [...this.reporters].flatMap(([name, { start, running }]) => {
      if (!start || running.size === 0) return [];
      const own = [...unclaimed].find(([other]) => isSameProcess(name, other));
      if (own) unclaimed.delete(own[0]);
      const frames = own && running.size === 1 ? this.framesOf(own[1]) : [];
      return [...running.values()].map((record) => ({ test: testOfRecord(record, start, root), frames }));
    });
    return [...reported, ...[...unclaimed.values()].flatMap((sample) => this.activityOf(sample) ?? [])];
  }

  private catchUp(): void {
    const movedOn: string[] = [];
    for (const [name, lines] of this.reports.newLines()) {
      const reporter: Reporter = this.reporters.get(name) ?? { running: new Map() };
      this.reporters.set(name, reporter);
      const records = lines.flatMap((line) => objectIn<HookRecord>(line) ?? []);
      for (const record of records) follow(record, reporter);
      if (records.some(({ type }) => type === 'test')) movedOn.push(name);
    }
    for (const [name, lines] of this.stacks.newLines()) {
      const sample = objectIn<Sample>(lines.at(-1) ?? '');
      if (sample) this.samples.set(name, sample);
    }
    // The stack of a test that has ended must not pass for a stall of what follows it.
    for (const name of this.samples.keys()) {
      if (movedOn.some((report) => isSameProcess(report, name))) this.samples.delete(name);
    }
  }

  private activityOf(sample: Sample): Activity | undefined {
    const { test, forMs } = sample;
    const frames = this.framesOf(sample);
    if (test) {
      const file = test.file.startsWith('file:') ? fileURLToPath(test.file) : test.file;
      const start = { runner: test.runner, separator: ' > ' };
      return { test: testOfRecord({ ...test, file }, start, this.maps.root), frames, forMs };
    }
    const file = frames.findLast((frame) => isTestPath(frame.file) && !isRunnerConfiguration(frame.file))?.file;
    return frames.length > 0 ? { file, frames, forMs } : undefined;
  }

  private framesOf({ frames }: Sample): StackFrame[] {
    return frames.flatMap(({ file, line, column, name, values }) => {
      const relative = relativeTo(this.maps.root, file);
      return relative ? { ...this.maps.original(relative, line, column), name, ...(values && { values }) } : [];
    });
  }
}

/** A report's name ends in its process's id, and that of a watcher's file starts with it. */
function isSameProcess(report: string, stacks: string): boolean {
  return parseInt(stacks) === Number(/(\d+)\.jsonl$/.exec(report)?.[1]);
}

function follow(record: HookRecord, reporter: Reporter): void {
  const keyOf = ({ file, titles }: TestRecord): string => JSON.stringify([file, titles]);
  if (record.type === 'start') reporter.start = record;
  else if (record.type === 'running') reporter.running.set(keyOf(record), record);
  else if (record.type === 'test') reporter.running.delete(keyOf(record));
  else if (record.type === 'end') reporter.running.clear();
}
