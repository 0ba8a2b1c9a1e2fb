import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { lineAt } from '../../workspace/text.js';
import { BoundedText } from '../bounded-text.js';
import { readText, relativeTo } from '../folder.js';
import { unfinished } from '../reports/hook-report.js';
import { addLines } from '../execute/results.js';
import type { Launch, Listener, RunnerReport, ReportedTest } from '../runner.js';
import type { ExecutedLines } from '../test-run.js';

/** The workspace's modules, longest name first. */
export function goModules({ root, manifests }: Launch): { name: string; folder: string }[] {
  return manifests
    .filter((file) => path.posix.basename(file) === 'go.mod')
    .flatMap((file) => {
      const name = /^module\s+"?([^\s"]+)/m.exec(readText(root, file))?.[1];
      return name ? [{ name, folder: path.posix.dirname(file) }] : [];
    })
    .sort((a, b) => b.name.length - a.name.length);
}

/** Reads the events of `go test -json`. */
export function listenToGo(launch: Launch, profile: string): Listener {
  const output = new BoundedText(64_000);
  const plain = new BoundedText(16_000);
  const packages = new Map<string, Package>();

  return {
    onLine(line) {
      const event = parseEvent(line);
      output.add(event ? (event.Output ?? '') : `${line}\n`);
      // Before Go 1.24 the compiler's messages are no events.
      if (!event || event.Action === 'build-output') plain.add(event?.Output ?? `${line}\n`);
      if (!event?.Package) return;
      const owner = packages.get(event.Package) ?? { ...newEntry(), tests: new Map() };
      packages.set(event.Package, owner);
      if (event.Test && !owner.tests.has(event.Test)) owner.tests.set(event.Test, newEntry());
      const entry = owner.tests.get(event.Test ?? '') ?? owner;
      if (event.Output && !framing.test(event.Output)) entry.text.add(event.Output);
      entry.announced ||= /^\s*--- PASS: /.test(event.Output ?? '');
      if (!(event.Action in statuses) || entry.status === 'failed') return;
      // go also calls a test passed when the process ends with 0 in the middle of it.
      if (event.Action !== 'pass' || entry === owner) entry.status = statuses[event.Action];
      else if (entry.announced) Object.assign(entry, newEntry(), { status: 'passed' });
    },

    finish() {
      if (packages.size === 0) return undefined;
      const modules = goModules(launch);
      const pathOf = (name: string): string => {
        const module = modules.find((one) => `${name}/`.startsWith(`${one.name}/`));
        return module
          ? path.posix.join(module.folder, `.${name.slice(module.name.length)}`)
          : (relativeTo(launch.root, launch.cwd) ?? '.');
      };
      const report: RunnerReport = { tests: [], loadErrors: [], complete: true, output: output.toString() };
      for (const [name, found] of packages) addPackage(report, found, pathOf(name), plain.toString(), launch);
      if (launch.coverage) report.executed = readProfile(profile, pathOf);
      return report;
    },
  };
}

interface Entry {
  status?: ReportedTest['status'];
  /** Whether the test binary itself has said that the test passed. */
  announced?: boolean;
  text: BoundedText;
}

interface Package extends Entry {
  tests: Map<string, Entry>;
}

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

const longestText = 12_000;
const statuses: Record<string, ReportedTest['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const framing = /^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): |(FAIL|ok|PASS)\s|exit status \d|coverage: )/;

function newEntry(): Entry {
  return { text: new BoundedText(longestText) };
}

function parseEvent(line: string): GoEvent | undefined {
  try {
    return /^\{"(Time|Action|ImportPath)":/.test(line) ? (JSON.parse(line) as GoEvent) : undefined;
  } catch {
    return undefined;
  }
}

function addPackage(report: RunnerReport, found: Package, folder: string, compilerText: string, launch: Launch): void {
  const base = path.join(launch.root, folder);
  const sources = (existsSync(base) ? readdirSync(base) : [])
    .filter((name) => name.endsWith('_test.go'))
    .map((name) => ({ file: path.posix.join(folder, name), text: readText(base, name) }));
  const entries = [...found.tests].filter(([name]) => !name.startsWith('Benchmark'));

  for (const [name, entry] of entries) {
    const [top = name] = name.split('/');
    const source = sources.find(({ text }) => text.includes(`func ${top}(`));
    const test: ReportedTest = {
      id: folder === '.' ? name : `${folder}::${name}`,
      name,
      file: source?.file,
      line: source && lineAt(source.text, source.text.indexOf(`func ${top}(`)),
      status: entry.status ?? 'failed',
      base,
      rerun: { runner: 'go test', unit: source?.file ?? folder, names: [top] },
    };
    if (test.status === 'failed') {
      // A parent fails through its subtests, and a subtest's panic is printed under its parent.
      const family = entries.filter(
        ([other, { status }]) => status !== 'passed' && (other.startsWith(`${name}/`) || other === top),
      );
      const texts = [entry, ...family.map(([, other]) => other), found].map(({ text }) => text.toString());
      const failure = texts.find((text) => text.trim()) ?? '';
      test.failure = trimPanic(entry.status ? failure : `${unfinished}\n${failure}`, launch.root);
    }
    report.tests.push(test);
  }

  if (found.status !== 'failed' && entries.some(([, entry]) => !entry.status)) report.complete = false;
  if (found.status !== 'failed' || entries.some(([, entry]) => entry.status !== 'passed' && entry.status !== 'skipped'))
    return;
  const own = found.text.toString().trim();
  const message = trimPanic(own || compilerText, launch.root);
  report.loadErrors.push({ file: sources[0]?.file, message, base: own ? base : launch.cwd });
}

/** Keeps the project's frames of a goroutine dump, without the addresses that differ from run to run. */
function trimPanic(text: string, root: string): string {
  return text
    .replace(/^(\S.*)\n\t(.+?:\d+)(?: \+0x[\da-f]+)?(?: fp=.*)?$\n?/gm, (_frame, call: string, place: string) =>
      path.isAbsolute(place) && relativeTo(root, place)
        ? `    at ${call.replace(/\([^()]*\)$| in goroutine \d+/, '')} (${place})\n`
        : '',
    )
    .replace(/^(goroutine \d+ .*|\[signal .*|runtime: .*0x.*)\n/gm, '');
}

function readProfile(profile: string, pathOf: (name: string) => string): ExecutedLines {
  const executed: ExecutedLines = new Map();
  for (const [, file = '', from, to] of readText(profile).matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]\d*$/gm)) {
    const lines = Array.from({ length: Number(to) - Number(from) + 1 }, (_, index) => Number(from) + index);
    addLines(executed, path.posix.join(pathOf(path.posix.dirname(file)), path.posix.basename(file)), lines);
  }
  return executed;
}
