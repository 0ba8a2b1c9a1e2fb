import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { namesIn } from '../../workspace/folders.js';
import { BoundedOutput } from '../../workspace/process-output.js';
import { lineAt } from '../../workspace/text.js';
import { objectIn, readText, relativeTo } from '../folder.js';
import { joinReports, type Launch, type Listener, type ReportedTest, type RunnerReport } from '../runner.js';
import { type Activity, keyOf } from '../stall.js';
import { addLines, type ExecutedLines, isRed, unfinished } from '../test-run.js';
import { stackInDump } from './dump.js';
import { modulesOnDisk } from './modules.js';

/** What a test or a package has said, and how it ended. */
interface Entry {
  status?: ReportedTest['status'];
  /** Whether the test binary itself has said that the test passed. */
  isAnnounced?: boolean;
  durationMs?: number;
  /** A parallel test that has yet to get its turn. */
  isPaused?: boolean;
  said: BoundedOutput;
}

interface Package extends Entry {
  tests: Map<string, Entry>;
  sources?: Source[];
}

/** A test file. */
interface Source {
  file: string;
  text: string;
}

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  /** In seconds. */
  Elapsed?: number;
}

/** Each of thousands of tests may print without end. A failure is cut to less than this later. */
const mostChars = { entry: 16_000, output: 64_000 };
/** Time for a test program to print its goroutines and end. */
const quitting = { mostMs: 3000, pollMs: 20, mostChars: 1_000_000 };
const statuses: Record<string, ReportedTest['status']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const framing = /^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): |(FAIL|ok|PASS)\s|exit status \d|coverage: )/;

/** Reads the events of `go test -json`. */
export function listenToGo(launch: Launch, profile: string): Listener {
  const output = new BoundedOutput(mostChars.output);
  const compiler = new BoundedOutput(mostChars.entry);
  const packages = new Map<string, Package>();
  let dump: BoundedOutput | undefined;
  let modules: ReturnType<typeof modulesOnDisk> | undefined;
  const pathOf = (name: string): string => {
    const module = (modules ??= modulesOnDisk(launch)).find((one) => `${name}/`.startsWith(`${one.name}/`));
    return module ? path.posix.join(module.folder, `.${name.slice(module.name.length)}`) : launch.step.cwd;
  };
  const activitiesOf = ([name, found]: [string, Package]): Activity[] =>
    found.status ? [] : activitiesIn(found, pathOf(name), launch.root);

  return {
    onLine(line) {
      const event = /^\{"(Time|Action|ImportPath)":/.test(line) ? objectIn<GoEvent>(line) : undefined;
      const text = event ? (event.Output ?? '') : `${line}\n`;
      (dump ?? output).add(text);
      // Before Go 1.24 the compiler's messages are no events.
      if (!event || event.Action === 'build-output') compiler.add(text);
      if (!event?.Package) return;
      const owner = packages.get(event.Package) ?? { ...newEntry(), tests: new Map() };
      packages.set(event.Package, owner);
      record(event, owner);
    },

    activities: () => [...packages].flatMap(activitiesOf),

    async lastStack(stall, processes, over) {
      const isStalled = (one: [string, Package]): boolean =>
        activitiesOf(one).some((own) => keyOf(own) === keyOf(stall));
      const [name = '', found] = [...packages].find(isStalled) ?? [];
      dump = new BoundedOutput(quitting.mostChars);
      if (!found || !(await processes.quit(`${path.posix.basename(name.replace(/\/v\d+$/, ''))}.test`))) return [];
      const deadline = Date.now() + quitting.mostMs;
      while (!found.status && !over.aborted && Date.now() < deadline) await delay(quitting.pollMs);
      return stackInDump(dump.text(), stall.test?.rerun?.names[0], launch.root);
    },

    finish() {
      if (packages.size === 0) return undefined;
      const report = joinReports([...packages].map(([name, one]) => reportOf(one, pathOf(name), compiler, launch)));
      return { ...report, output: output.text(), executed: launch.coverage ? readProfile(profile, pathOf) : undefined };
    },
  };
}

function newEntry(): Entry {
  return { said: new BoundedOutput(mostChars.entry) };
}

function record({ Action: action, Test: test, Output: text = '', Elapsed: seconds }: GoEvent, owner: Package): void {
  const entry = test ? (owner.tests.get(test) ?? newEntry()) : owner;
  if (test) owner.tests.set(test, entry);
  if (!framing.test(text)) entry.said.add(text);
  if (action === 'pause' || action === 'cont') entry.isPaused = action === 'pause';
  if (/^\s*--- PASS: /.test(text)) entry.isAnnounced = true;
  if (!(action in statuses) || entry.status === 'failed') return;
  entry.durationMs = seconds && 1000 * seconds;
  if (action !== 'pass' || !test) entry.status = statuses[action];
  // go also calls a test passed when the process ends with 0 in the middle of it.
  else if (entry.isAnnounced) owner.tests.set(test, { ...entry, ...newEntry(), status: 'passed' });
}

/** The innermost tests that are running. Before its first test, a package is setting up. */
function activitiesIn(found: Package, folder: string, root: string): Activity[] {
  const open = [...found.tests].filter(([, { status }]) => !status);
  const running = open.filter(
    ([name, { isPaused }]) => !isPaused && !open.some(([other]) => other.startsWith(`${name}/`)),
  );
  const sources = (found.sources ??= sourcesIn(folder, root));
  if (found.tests.size === 0) return sources[0] ? [{ file: sources[0].file, frames: [] }] : [];
  return running.map(([name]) => ({ test: testNamed(name, folder, sources), frames: [] }));
}

function sourcesIn(folder: string, root: string): Source[] {
  return namesIn(path.join(root, folder))
    .filter((name) => name.endsWith('_test.go'))
    .map((name) => ({ file: path.posix.join(folder, name), text: readText(root, folder, name) }));
}

function testNamed(name: string, folder: string, sources: readonly Source[]): Omit<ReportedTest, 'status'> {
  const [top = name] = name.split('/');
  const source = sources.find(({ text }) => text.includes(`func ${top}(`));
  return {
    id: folder === '.' ? name : `${folder}::${name}`,
    name,
    file: source?.file,
    line: source && lineAt(source.text, source.text.indexOf(`func ${top}(`)),
    rerun: { runner: 'go test', unit: source?.file ?? folder, names: [top] },
  };
}

function reportOf(found: Package, folder: string, compiler: BoundedOutput, { root, cwd }: Launch): RunnerReport {
  const base = path.join(root, folder);
  const sources = sourcesIn(folder, root);
  const entries = [...found.tests].filter(([name]) => !name.startsWith('Benchmark'));

  const tests = entries.map(([name, entry]): ReportedTest => {
    const status = entry.status ?? 'failed';
    return {
      ...testNamed(name, folder, sources),
      status,
      failure: status === 'failed' ? trimPanic(failureOf(name, entry, found), root) : undefined,
      durationMs: entry.durationMs,
      isUnfinished: !entry.status,
      base,
    };
  });

  const complete = found.status === 'failed' || !tests.some((test) => test.isUnfinished);
  if (found.status !== 'failed' || tests.some(isRed)) return { tests, loadErrors: [], complete };
  const own = found.said.text().trim();
  const message = trimPanic(own || compiler.text(), root);
  return { tests, loadErrors: [{ file: sources[0]?.file, message, base: own ? base : cwd }], complete };
}

/** A parent fails through its subtests, and a subtest's panic is printed under its parent. */
function failureOf(name: string, entry: Entry, owner: Package): string {
  const [top] = name.split('/');
  const family = [...owner.tests]
    .filter(([other, { status }]) => status !== 'passed' && (other.startsWith(`${name}/`) || other === top))
    .map(([, relative]) => relative);
  const failure = [entry, ...family, owner].map(({ said }) => said.text()).find((text) => text.trim()) ?? '';
  return entry.status ? failure : `${unfinished}\n${failure}`;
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
