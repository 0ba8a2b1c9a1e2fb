import { existsSync } from 'node:fs';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { lineAt } from '../../workspace/text.js';
import { BoundedText } from '../bounded-text.js';
import { readText, relativeTo, upwards } from '../folder.js';
import type { Launch, Listener, RunnerReport, ReportedTest } from '../runner.js';

export interface CargoPackage {
  /** As it stands in the names of built files. */
  crate: string;
  /** Root-relative. */
  folder: string;
  renamesTests: boolean;
}

/** The workspace's packages, deepest first. */
export function cargoPackages({ root, manifests }: Launch): CargoPackage[] {
  return manifests
    .filter((file) => path.posix.basename(file) === 'Cargo.toml')
    .flatMap((file) => {
      const manifest = readManifest(readText(root, file));
      const name = manifest.lib?.name ?? manifest.package?.name;
      const renamesTests = Array.isArray(manifest.test) && manifest.test.some((test) => test.path);
      return name ? [{ crate: String(name).replaceAll('-', '_'), folder: path.posix.dirname(file), renamesTests }] : [];
    })
    .sort((a, b) => b.folder.length - a.folder.length);
}

/** Reads what cargo and the standard test harness print. */
export function listenToCargo(launch: Launch): Listener {
  const targets: Target[] = [];
  const compiler = new BoundedText(16_000);
  let header = '';
  let inError = false;
  let failure: BoundedText | undefined;

  return {
    onLine(line) {
      const target = targets.at(-1);
      if (/^ +(Running|Doc-tests) /.test(line) && !failure) header = line.trim();
      else if (/^running \d+ tests?$/.test(line) && !failure) {
        targets.push({ header, outcomes: new Map(), failures: new Map(), summed: false, rest: new BoundedText(4000) });
      } else if (!target) {
        inError = /^error(\[|:)/.test(line) || (inError && !/^(warning|For more info)|^ +Compiling /.test(line));
        if (inError) compiler.add(`${line}\n`);
      } else if (line.startsWith('test result: ')) [target.summed, failure] = [true, undefined];
      else if (/^---- .+ stdout ----$/.test(line))
        target.failures.set(line.slice(5, -12), (failure = new BoundedText(16_000)));
      else if (failure && line === 'failures:') failure = undefined;
      else if (failure) failure.add(`${line}\n`);
      else {
        const [, name, outcome] =
          /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)?/.exec(line) ?? [];
        if (name && target.outcomes.get(name) !== 'FAILED') target.outcomes.set(name, outcome);
        else if (!/^(error: .*(failed|rerun)| +process didn't|Caused by)/.test(line)) target.rest.add(`${line}\n`);
      }
    },

    finish() {
      const message = compiler.toString();
      if (targets.length === 0 && !/could not compile/.test(message)) return undefined;
      const base = workspaceFolder(launch);
      if (targets.length === 0) {
        const file = /^ *--> (.+?):\d+/m.exec(message)?.[1];
        const inside = file && relativeTo(launch.root, path.resolve(base, file));
        // The tests that a broken source file stops are not that file's alone.
        const loadError = { file: inside && /(^|\/)tests\//.test(inside) ? inside : undefined, message, base };
        return { tests: [], loadErrors: [loadError], complete: true };
      }
      const packages = cargoPackages(launch);
      const report: RunnerReport = { tests: [], loadErrors: [], complete: targets.every((target) => target.summed) };
      for (const target of targets) addTarget(report, target, packages, base, launch);
      return report;
    },
  };
}

/** One test binary's share of the output. */
interface Target {
  header: string;
  outcomes: Map<string, string | undefined>;
  failures: Map<string, BoundedText>;
  summed: boolean;
  rest: BoundedText;
}

interface Manifest {
  package?: { name?: unknown };
  lib?: { name?: unknown };
  test?: { path?: unknown }[];
}

function readManifest(text: string): Manifest {
  try {
    return parseToml(text) as Manifest;
  } catch {
    return {};
  }
}

/** The compiler's paths start from the top of the cargo workspace. */
function workspaceFolder({ root, cwd }: Launch): string {
  const above = upwards(relativeTo(root, cwd) ?? '.');
  const top = above.find((folder) => /^\[workspace[\].]/m.test(readText(root, folder, 'Cargo.toml')));
  return path.join(root, top ?? above.find((folder) => existsSync(path.join(root, folder, 'Cargo.toml'))) ?? '.');
}

function addTarget(report: RunnerReport, target: Target, packages: CargoPackage[], base: string, launch: Launch): void {
  const { root } = launch;
  const header = target.header.replaceAll('\\', '/');
  const [, entry = '', crate] = /^Running (?:unittests )?(.+?\.rs) \(.*\/(\w+)-[\da-f]+/.exec(header) ?? [];
  const holders = packages.filter(({ folder }) => existsSync(path.join(root, folder, entry)));
  const defines = ({ folder }: CargoPackage): boolean =>
    [...target.outcomes.keys()].every((name) => locate(root, path.posix.join(folder, entry), name).line);
  const owner = holders.find((one) => one.crate === crate) ?? holders.find(defines) ?? holders[0];
  const unit = path.posix.join(owner?.folder ?? '.', entry);
  // Doc tests of one item differ by line alone, and threads finish in any order.
  const outcomes = [...target.outcomes].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));

  for (const [name, outcome] of outcomes) {
    const [, docFile, item, docLine] = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(name) ?? [];
    const file = docFile && relativeTo(root, path.resolve(base, docFile));
    const named: Omit<ReportedTest, 'status'> = file
      ? { id: `${file}::${item || 'crate'} (doc)`, name: item || file, file, line: Number(docLine) }
      : { id: `${unit}::${name}`, name: name.replace(/.*::/, ''), ...locate(root, unit, name) };
    const failure = target.failures.get(name)?.toString() ?? (target.summed ? '' : target.rest.toString());
    report.tests.push({
      ...named,
      status: outcome === 'ok' ? 'passed' : outcome === 'ignored' ? 'skipped' : 'failed',
      failure: trimBacktrace(failure, path.join(root, owner?.folder ?? '.'), root),
      base,
      rerun: { runner: 'cargo test', unit: file ?? unit, names: [file ? '--doc' : name] },
    });
  }
  // An exit can cut the line of any test short, so a test with no outcome does not explain it.
  if (!target.summed && outcomes.every(([, outcome]) => outcome !== 'FAILED')) {
    report.loadErrors.push({
      file: unit,
      message: `The tests of ${unit} ended before they were over.\n${target.rest}`,
      base,
    });
  }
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
function trimBacktrace(text: string, folder: string, root: string): string {
  const seen = new Set<string>();
  return text
    .replace(
      /^ +\d+: (.*)\n(?: +at (.+?)(:\d+)(?::\d+)?\n)?/gm,
      (_frame, call: string, file?: string, line?: string) => {
        const absolute = file && path.resolve(folder, file);
        if (
          !absolute ||
          !relativeTo(root, absolute) ||
          !existsSync(absolute) ||
          (call.endsWith('{{closure}}') && seen.has(call.slice(0, -13)))
        )
          return '';
        seen.add(call);
        return `    at ${call} (${absolute}${line})\n`;
      },
    )
    .replace(/^(stack backtrace:|note: (Some details|run with `RUST_BACKTRACE).*)\n/gm, '')
    .replace(/^(thread '.*') \(\d+\)/gm, '$1');
}
