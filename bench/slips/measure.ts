import fs from 'node:fs';
import path from 'node:path';
import { createPatch } from 'diff';
import { execa } from 'execa';
import { makeFolder } from '../../test/support/repository.js';
import { assertFinished, runCommand, type FixReport } from '../fix-rate/measure.js';
import { layOutCommit, textAt, writeSlip } from './lay-out.js';
import type { Slip } from './list.js';
import { isSameCode } from './same-code.js';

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
export interface Report extends Partial<FixReport> {
  patchEncoding?: 'utf8' | 'latin1';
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
  '.py': `${path.normalize(process.platform === 'win32' ? '.venv/Scripts/python' : '.venv/bin/python')} -m pytest`,
  '.js': 'npm test',
  '.go': 'go test -count=1 ./...',
  '.rs': 'cargo test',
};

export function measureSlip(clone: string, slip: Slip, { cli, command, flags }: Run): Promise<Result> {
  return inCommit(clone, slip, async (root) => {
    writeSlip(clone, slip, root);
    const { report, seconds } = await runCommand<Report>(cli, command, flags, root);
    assertFinished(slip.name, report, flags.model !== undefined);
    const patch = report.patch && Buffer.from(report.patch, report.patchEncoding);
    return { report, seconds, difference: patch ? await differenceAfter(patch, clone, slip, root) : undefined };
  });
}

/** One plain run, outside any sandbox, with no slip. A red one is repeated, as click has a flaky test. */
export function timeSuite(clone: string, slip: Slip): Promise<Suite> {
  return inCommit(clone, slip, async (cwd) => {
    const command = suites[path.extname(slip.path)];
    const runSuite = () => execa(command, { cwd, shell: true, stdin: 'ignore', all: true, reject: false });
    let run = await runSuite();
    if (run.failed) run = await runSuite();
    if (run.failed) console.error(run.all);
    return { seconds: run.durationMs / 1000, isGreen: !run.failed };
  });
}

async function inCommit<T>(clone: string, { commit }: Slip, use: (root: string) => Promise<T>): Promise<T> {
  const root = makeFolder();
  try {
    layOutCommit(clone, commit, root);
    return await use(root);
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function differenceAfter(patch: Buffer, clone: string, slip: Slip, root: string): Promise<string> {
  const { stdout } = await execa('git', ['apply', '--numstat', '-z', '--apply'], { cwd: root, input: patch });
  const patched = stdout.split('\0').flatMap((line) => line.split('\t')[2] ?? []);
  let difference = '';
  for (const file of new Set([slip.path, ...patched])) {
    const authors = textAt(clone, slip.commit, file);
    const offered = fs.existsSync(path.join(root, file)) ? fs.readFileSync(path.join(root, file), 'utf8') : '';
    if (!(await isSameCode(file, authors, offered)))
      difference += createPatch(file, authors, offered, 'authors', 'offered');
  }
  return difference;
}
