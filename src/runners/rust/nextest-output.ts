import path from 'node:path';
import { BoundedOutput } from '../../workspace/process-output.js';
import type { Launch, Listener, ReportedTest } from '../runner.js';
import { cargoPackages, entryOf, workspaceFolder } from './manifest.js';
import { listenToCargo, mostChars, testNamed, trimBacktrace } from './output.js';

/** One test, which has a process of its own. */
interface Case {
  binary: string;
  name: string;
  verdict: string;
  ms: number;
  output: BoundedOutput;
  /** The harness has started it, and not summed it up. */
  isOpen?: boolean;
}

/** The verdict ends in column 12. What a test prints is indented, and so cannot pass for one. */
const statusLine = /^(?=.{12} \[) *([A-Z][A-Z\d +-]*) \[(>?) *([\d.]*)s?\] (?:\(.+?\) )?(\S+) +(.+)$/;
const framing =
  /^ *(─|-{3} (STDOUT|STDERR)|(stdout|stderr|output) ─|running \d+ tests?$|test result: |test .+ \.\.\. )/;
const listOfFailures = /^failures:\n+( {4}\S.*\n)?|^---- .+ stdout ----\n/gm;

/** Reads what cargo-nextest prints. Its JUnit report would say nothing of a run that we stop. */
export function listenToNextest(launch: Launch, runner: string): Listener {
  const { root } = launch;
  const build = listenToCargo(launch);
  const packages = cargoPackages(launch);
  const ended = new Map<string, Case>();
  const running = new Map<string, Case & { heardAt: number }>();
  const shown = new BoundedOutput();
  let phase: 'building' | 'testing' | 'over' = 'building';
  let last: Case | undefined;

  /** A binary is `package`, `package::TEST`, or `package::KIND/NAME`. */
  const placeOf = ({ binary, name }: Case): { folder: string; test: Omit<ReportedTest, 'status'> } => {
    const [, owner, kind, target] = /^([^:]+)(?:::(?:(\w+)\/)?(.+))?$/.exec(binary) ?? [];
    const folder = packages.find((one) => one.name === owner)?.folder ?? '.';
    const unit = path.posix.join(folder, entryOf(root, folder, kind ?? (target ? 'test' : 'lib'), target));
    return { folder, test: testNamed(name, unit, root, runner) };
  };

  const reportOf = (one: Case, base: string): ReportedTest => {
    const { folder, test } = placeOf(one);
    if (one.verdict === 'SKIP') return { ...test, status: 'skipped' };
    if (isPass(one) && !one.isOpen) return { ...test, status: 'passed', durationMs: one.ms };
    // nextest takes any exit with 0 for a pass, also one from the middle of the test.
    const ending = isPass(one) ? 'The process ended with exit code 0 before the test was over.' : '';
    const text = one.output.text().replace(listOfFailures, '');
    const failure = `${trimBacktrace(text, path.join(root, folder), root)}${ending}`.trim() || one.verdict;
    return { ...test, status: 'failed', failure, base };
  };

  const hear = (line: string): Case | undefined => {
    const [, verdict = '', isRunning, seconds, binary = '', name = ''] = statusLine.exec(line) ?? [];
    if (/^(SETUP|START)/.test(verdict)) return undefined;
    const one = { binary, name, verdict, ms: 1000 * Number(seconds), output: new BoundedOutput(mostChars.failure) };
    const key = `${binary} ${name}`;
    running.delete(key);
    if (isRunning) running.set(key, { ...one, heardAt: Date.now() });
    else ended.set(key, one);
    return one;
  };

  return {
    onLine(line) {
      if (phase === 'building' && /^ {4}Starting \d+ tests? across/.test(line)) phase = 'testing';
      else if (phase === 'building') build.onLine?.(line);
      else if (/^ {5}Summary \[/.test(line)) [phase, last] = ['over', undefined];
      else if (phase === 'testing' && statusLine.test(line)) last = hear(line);
      else if (last) record(line, last);
      if (!last || !isPass(last)) shown.add(`${line}\n`);
    },

    activities: () =>
      [...running.values()].map((one) => ({
        test: placeOf(one).test,
        frames: [],
        forMs: one.ms + Date.now() - one.heardAt,
      })),

    finish(wasStopped) {
      if (phase === 'building') return build.finish(wasStopped);
      const base = workspaceFolder(launch);
      // Processes finish in any order.
      const tests = [...ended].sort(([a], [b]) => a.localeCompare(b, 'en')).map(([, one]) => reportOf(one, base));
      return { tests, loadErrors: [], complete: phase === 'over', output: shown.text() };
    },
  };
}

function isPass({ verdict }: Case): boolean {
  return verdict === 'PASS' || verdict === 'LEAK';
}

function record(line: string, one: Case): void {
  if (/^ *running 1 test$/.test(line)) one.isOpen = true;
  else if (/^ *test result: /.test(line)) one.isOpen = false;
  if (!framing.test(line)) one.output.add(`${line.replace(/^ {4}/, '')}\n`);
}
