import { existsSync } from 'node:fs';
import path from 'node:path';
import { BoundedOutput } from '../../workspace/process-output.js';
import { lineAt } from '../../workspace/text.js';
import { readText, relativeTo } from '../folder.js';
import { joinReports, type Launch, type Listener, type ReportedTest, type RunnerReport } from '../runner.js';
import { type CargoPackage, cargoPackages, workspaceFolder } from './manifest.js';

/** One test binary's share of the output. */
interface Target {
  header: string;
  outcomes: Map<string, string | undefined>;
  failures: Map<string, BoundedOutput>;
  /** The failure that is being printed. */
  open?: BoundedOutput;
  isSummed: boolean;
  /** When it started, or its last test ended. */
  heardAt: number;
  /** What belongs to no test. It explains a binary that died. */
  rest: BoundedOutput;
}

/** A test may print without end. A failure is cut to less than this later. */
export const mostChars = { failure: 16_000, rest: 4000 };
const statuses: Record<string, ReportedTest['status']> = { ok: 'passed', ignored: 'skipped' };
const resultLine = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)?/;
const cargosOwnLine = /^(error: .*(failed|rerun)| +process didn't|Caused by)/;
const backtraceFrame = /^ +\d+: (.*)\n(?: +at (.+?)(:\d+)(?::\d+)?\n)?/gm;

/** Reads what cargo and the standard test harness print. */
export function listenToCargo(launch: Launch): Listener {
  const targets: Target[] = [];
  const compiler = new BoundedOutput(mostChars.failure);
  let header = '';
  let inError = false;
  let unended = '';

  return {
    onLine(line) {
      const target = targets.at(-1);
      if (!target?.open && /^ +(Running|Doc-tests) /.test(line)) header = line.trim();
      else if (!target?.open && /^running \d+ tests?$/.test(line)) {
        const rest = new BoundedOutput(mostChars.rest);
        targets.push({ header, outcomes: new Map(), failures: new Map(), isSummed: false, heardAt: Date.now(), rest });
      } else if (target) record(line, target);
      else {
        inError = /^error(\[|:)/.test(line) || (inError && !/^(warning|For more info)|^ +Compiling /.test(line));
        if (inError) compiler.add(`${line}\n`);
      }
    },

    onUnended: (text) => (unended = text),

    activities() {
      const target = targets.at(-1);
      if (!target || target.isSummed || target.header.startsWith('Doc-tests')) return [];
      // Only with one thread does the harness name a test before it has ended.
      const name = resultLine.exec(unended)?.[1] ?? [...target.outcomes].find(([, outcome]) => !outcome)?.[0];
      const unit = path.posix.join(...unitOf(target, cargoPackages(launch), launch.root));
      const forMs = Date.now() - target.heardAt;
      return [
        name ? { test: testNamed(name, unit, launch.root), frames: [], forMs } : { file: unit, frames: [], forMs },
      ];
    },

    finish(wasStopped) {
      const base = workspaceFolder(launch);
      const packages = cargoPackages(launch);
      const report = joinReports(targets.map((one) => reportOf(one, packages, base, launch.root)));
      if (targets.length > 0) return wasStopped ? { ...report, loadErrors: [] } : report;
      const message = compiler.text();
      if (!/could not compile/.test(message)) return undefined;
      const named = /^ *--> (.+?):\d+/m.exec(message)?.[1];
      const inside = named && relativeTo(launch.root, path.resolve(base, named));
      // The tests that a broken source file stops are not that file's alone.
      const file = inside && /(^|\/)tests\//.test(inside) ? inside : undefined;
      return { tests: [], loadErrors: [{ file, message, base }], complete: true };
    },
  };
}

function record(line: string, target: Target): void {
  const failing = /^---- (.+) stdout ----$/.exec(line)?.[1];
  const [, name, outcome] = resultLine.exec(line) ?? [];
  if (line.startsWith('test result: ')) {
    target.isSummed = true;
    target.open = undefined;
  } else if (failing) {
    target.open = new BoundedOutput(mostChars.failure);
    target.failures.set(failing, target.open);
  } else if (target.open && line === 'failures:') target.open = undefined;
  else if (target.open) target.open.add(`${line}\n`);
  else if (name && target.outcomes.get(name) !== 'FAILED') {
    target.outcomes.set(name, outcome);
    if (outcome) target.heardAt = Date.now();
  } else if (!cargosOwnLine.test(line)) target.rest.add(`${line}\n`);
}

/** The folder of a binary's package, and its entry file from there. */
function unitOf(target: Target, packages: CargoPackage[], root: string): [folder: string, entry: string] {
  const header = target.header.replaceAll('\\', '/');
  const [, entry = '', crate] = /^Running (?:unittests )?(.+?\.rs) \(.*\/(\w+)-[\da-f]+/.exec(header) ?? [];
  const holders = packages.filter(({ folder }) => existsSync(path.join(root, folder, entry)));
  const defines = ({ folder }: CargoPackage): boolean =>
    [...target.outcomes.keys()].every((name) => locate(root, path.posix.join(folder, entry), name).line);
  const owner = holders.find((one) => one.crate === crate) ?? holders.find(defines) ?? holders[0];
  return [owner?.folder ?? '.', entry];
}

export function testNamed(
  name: string,
  unit: string,
  root: string,
  runner = 'cargo test',
): Omit<ReportedTest, 'status'> {
  const rerun = { runner, unit, names: [name] };
  return { id: `${unit}::${name}`, name: name.replace(/.*::/, ''), ...locate(root, unit, name), rerun };
}

function reportOf(target: Target, packages: CargoPackage[], base: string, root: string): RunnerReport {
  const [folder, entry] = unitOf(target, packages, root);
  const unit = path.posix.join(folder, entry);
  // Doc tests of one item differ by line alone, and threads finish in any order.
  const outcomes = [...target.outcomes].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));

  const tests = outcomes.map(([name, outcome = '']): ReportedTest => {
    const [, docFile, item, docLine] = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(name) ?? [];
    const file = docFile && relativeTo(root, path.resolve(base, docFile));
    const named: Omit<ReportedTest, 'status'> = file
      ? { id: `${file}::${item || 'crate'} (doc)`, name: item || file, file, line: Number(docLine) }
      : testNamed(name, unit, root);
    const failure = target.failures.get(name)?.text() ?? (target.isSummed ? '' : target.rest.text());
    return {
      ...named,
      status: statuses[outcome] ?? 'failed',
      failure: trimBacktrace(failure, path.join(root, folder), root),
      base,
      ...(file && { rerun: { runner: 'cargo test', unit: file, names: ['--doc'] } }),
    };
  });
  // An exit can cut the line of any test short, so a test with no outcome does not explain it.
  const isExplained = target.isSummed || outcomes.some(([, outcome]) => outcome === 'FAILED');
  const message = `The tests of ${unit} ended before they were over.\n${target.rest.text()}`;
  return { tests, loadErrors: isExplained ? [] : [{ file: unit, message, base }], complete: target.isSummed };
}

/** Follows a test's module path from the target's entry file, as far as modules have files. */
function locate(root: string, entry: string, name: string): Pick<ReportedTest, 'file' | 'line'> {
  const modules = name.split('::');
  const test = modules.pop();
  let [file, folder] = [entry, path.posix.dirname(entry)];
  for (const module of modules) {
    folder = path.posix.join(folder, module);
    file = [`${folder}.rs`, `${folder}/mod.rs`].find((one) => existsSync(path.join(root, one))) ?? file;
  }
  const text = readText(root, file);
  const index = text.indexOf(`fn ${test}(`, Math.max(0, text.indexOf(`mod ${modules.at(-1)} {`)));
  return index < 0 ? { file } : { file, line: lineAt(text, index) };
}

/** A test binary starts in its package's folder, and its backtrace's relative paths start there. */
export function trimBacktrace(text: string, folder: string, root: string): string {
  const seen = new Set<string>();
  const keepOwn = (_frame: string, call: string, file?: string, line?: string): string => {
    const absolute = file && path.resolve(folder, file);
    const isOwn = absolute && relativeTo(root, absolute) && existsSync(absolute);
    const isRepeat = call.endsWith('::{{closure}}') && seen.has(call.replace(/::\{\{closure\}\}$/, ''));
    if (!isOwn || isRepeat) return '';
    seen.add(call);
    return `    at ${call} (${absolute}${line})\n`;
  };
  return text
    .replace(backtraceFrame, keepOwn)
    .replace(/^(stack backtrace:|note: (Some details|run with `RUST_BACKTRACE).*)\n/gm, '')
    .replace(/^(thread '.*') \(\d+\)/gm, '$1');
}
