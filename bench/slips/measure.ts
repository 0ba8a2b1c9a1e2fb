import path from 'node:path';
import { execa } from 'execa';
import { inLayout, layOutCommit } from '../commits/lay-out.js';
import { applyOffer, differenceFromAuthors, type Offer } from '../commits/offer.js';
import { venvPython } from '../commits/task.js';
import { assertFinished, runCommand } from '../fix-rate/measure.js';
import { layOutSlip } from './lay-out.js';
import type { Slip } from './list.js';

export interface Run {
  cli: string;
  command: 'fix' | 'diagnose';
  flags: Record<string, string | number | undefined>;
}

export interface Place {
  path?: string;
  line?: number;
}

/** The JSON of `fix` or `diagnose`. */
export interface Report extends Offer {
  diagnosis?: { error?: Place; cause?: Place };
}

export interface Result {
  report: Report;
  /** Of the whole command. */
  seconds: number;
  /** A diff from the authors' code to the best offer's. Empty where it restores theirs, and absent with no offer. */
  difference?: string;
}

export interface Suite {
  seconds: number;
  isGreen: boolean;
}

/** What the authors run, by the extension of the file that holds the slip. */
const suites: Record<string, string> = {
  '.py': `${venvPython} -m pytest`,
  '.js': 'npm test',
  '.go': 'go test -count=1 ./...',
  '.rs': 'cargo test',
};

export function measureSlip(clone: string, slip: Slip, { cli, command, flags }: Run): Promise<Result> {
  const layOut = (root: string) => layOutSlip(clone, slip, root);
  return inLayout(layOut, async (root) => {
    const { report, seconds } = await runCommand<Report>(cli, command, flags, root);
    assertFinished(slip.name, report, flags.model !== undefined);
    if (!report.patch) return { report, seconds };
    const files = [slip.path, ...applyOffer(report, root)];
    return { report, seconds, difference: await differenceFromAuthors(clone, slip.commit, root, files) };
  });
}

/** One plain run, outside any sandbox, with no slip. A red one is repeated, as click has a flaky test. */
export function timeSuite(clone: string, slip: Slip): Promise<Suite> {
  const layOut = (root: string) => layOutCommit(clone, slip.commit, root);
  return inLayout(layOut, async (cwd) => {
    const command = suites[path.extname(slip.path)];
    const runSuite = () => execa(command, { cwd, shell: true, stdin: 'ignore', all: true, reject: false });
    let run = await runSuite();
    if (run.failed) run = await runSuite();
    if (run.failed) console.error(run.all);
    return { seconds: run.durationMs / 1000, isGreen: !run.failed };
  });
}
