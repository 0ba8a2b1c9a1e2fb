import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { ProcessOptions, ProcessResult } from '../../workspace/process.js';
import { ecosystems, runnerNamed, runners } from '../ecosystems.js';
import { findOnPath } from '../folder.js';
import { wrapperOf } from '../plan/wrappers.js';
import { readHookReports } from '../reports/hook-report.js';
import { listenToReport } from '../reports/report-file.js';
import type { Launch, Listener, Runner, RunnerReport, Setup } from '../runner.js';
import { callOf, joinWords } from '../shell.js';
import type { SourceMaps } from '../source-maps.js';
import type { Watch } from '../stall.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import type { ExecutedLines, Rerun } from '../test-run.js';
import { warmVariable } from '../warm-protocol.js';
import { Watching } from './watching.js';

export interface Command extends Pick<ProcessOptions, 'command' | 'cwd' | 'env' | 'onOutput'> {
  /** Is shown the command's processes, and ends them with its signal. */
  watching?: Pick<Watching, 'follow' | 'signal'>;
}

/** Where a plan is run, and how its processes are started. */
export interface Venue {
  /** The real path of the copy. */
  root: string;
  /** Empty, private and outside the copy. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  coverage?: boolean;
  watch?: Watch;
  start(command: Command): Promise<ProcessResult>;
}

type Site = Omit<Venue, 'start'>;

export interface StepRun extends ProcessResult {
  reports: RunnerReport[];
  /** What was counted outside any runner. */
  executed: ExecutedLines[];
}

/** A line of output without an end must not fill our memory. No runner's line that we read is longer. */
const longestLine = 32_768;
/** What a shell gives when `cd` fails. */
const noFolderExitCode = 2;

/** Starts one step's process. A step that may run tests is first prepared to report them, and to run `only` these. */
export async function launchStep(
  step: PlannedStep,
  { plan, only, maps }: { plan: TestPlan; only?: Rerun[]; maps: SourceMaps },
  venue: Venue,
): Promise<StepRun> {
  const { root, scratch, coverage = false } = venue;
  const plain = plainLaunch(plan, step, only, venue);
  if (!existsSync(plain.cwd)) {
    const output = `cd: '${plain.cwd}': No such file or directory\n`;
    return { ending: 'exited', exitCode: noFolderExitCode, output, durationMs: 0, reports: [], executed: [] };
  }
  mkdirSync(scratch, { recursive: true });

  const setups = prepare(plain, venue.env);
  const listeners = setups.flatMap(({ listener }) => listener ?? []);
  const watching = plain.watch && new Watching(plain.watch, plain, listeners, maps);
  const watched = { ...venue, start: (command: Command) => venue.start({ ...command, watching }) };
  let result = await start(plain, setups, listeners, watched);
  const mends = runnersOf(plain).flatMap((runner) => runner.mend?.(setUp(plain, setups), result.output) ?? []);
  if (result.ending === 'exited' && mends.length > 0) {
    result = await start(plain, [...setups, ...mends], listeners, watched);
  }

  const stopped = await watching?.end(result);
  const reports = stopped?.reports ?? [
    ...readHookReports(scratch, root),
    ...listeners.flatMap((listener) => listener.finish() ?? []),
  ];
  result = stopped ?? result;
  const output = reports.find((report) => report.output !== undefined)?.output ?? result.output;
  const ranNothing = only && areEmpty(reports) && setups.some((setup) => setup.noTestsExitCode === result.exitCode);
  return {
    ...result,
    exitCode: ranNothing ? 0 : result.exitCode,
    output: stripVTControlCharacters(output),
    reports,
    executed: coverage ? setups.flatMap((setup) => setup.readCoverage?.(maps) ?? []) : [],
  };
}

/** What starts the step as a warm process for these tests, if its runner has one. They talk in the venue's `scratch`. */
export function warmCommand(plan: TestPlan, step: PlannedStep, only: Rerun[], venue: Site): Command | undefined {
  const plain = plainLaunch(plan, step, only, venue);
  const setups = prepare(plain, venue.env);
  const warm = runnerNamed(step.runner)?.warm?.(setUp(plain, setups));
  if (!warm) return undefined;
  const launch = setUp(plain, [...setups, warm, { env: { [warmVariable]: venue.scratch } }]);
  return { command: commandOf(launch, false), cwd: launch.cwd, env: launch.env };
}

/** Whether runners came to their end, and had nothing to report. */
export function areEmpty(reports: readonly RunnerReport[]): boolean {
  const isEmpty = ({ complete, tests, loadErrors }: RunnerReport): boolean =>
    complete && tests.length === 0 && loadErrors.length === 0;
  return reports.length > 0 && reports.every(isEmpty);
}

function plainLaunch(plan: TestPlan, step: PlannedStep, only: Rerun[] | undefined, venue: Site): Launch {
  const { root, scratch, coverage = false } = venue;
  // Tools that we do not know take CI to mean that nobody is watching.
  const env = { ...(step.role === 'test' && !step.runner && { CI: 'true' }), ...venue.env, ...step.env };
  const words = step.words && callOf(step);
  const [cwd, watch] = [path.join(root, step.cwd), step.role === 'test' && !plan.report ? venue.watch : undefined];
  return { plan, step, words, text: step.text, env, root, cwd, scratch, only, coverage, watch };
}

/** Each sees the launch as those before it have left it. */
function prepare(plain: Launch, sandboxEnv: NodeJS.ProcessEnv): Setup[] {
  const { plan, step } = plain;
  const setups: Setup[] = [];
  for (const ecosystem of ecosystems) setups.push(ecosystem.prepare?.(setUp(plain, setups), sandboxEnv) ?? {});
  for (const runner of runnersOf(plain)) {
    const launch = setUp(plain, setups);
    setups.push(runner.prepare(step.runner ? launch : { ...launch, words: undefined }));
  }
  if (plan.report && step.role === 'test') setups.push({ listener: listenToReport(plan.report, plain) });
  return setups;
}

/** The runners that a step may start. None is heard where the configuration names a report. */
function runnersOf({ plan, step }: Launch): readonly Runner[] {
  if (step.role !== 'test' || step.checker || plan.report) return [];
  const runner = runnerNamed(step.runner);
  return runner ? [runner] : runners;
}

function setUp(plain: Launch, setups: readonly Setup[]): Launch {
  return {
    ...plain,
    words: setups.findLast(({ words }) => words)?.words ?? plain.words,
    text: setups.findLast(({ text }) => text)?.text ?? plain.text,
    env: Object.assign({}, plain.env, ...setups.map(({ env }) => env)) as NodeJS.ProcessEnv,
  };
}

async function start(plain: Launch, setups: Setup[], listeners: Listener[], venue: Venue): Promise<ProcessResult> {
  const launch = setUp(plain, setups);
  const mergesStreams = setups.some((setup) => setup.mergesStreams);
  const tell = (line: string): void => listeners.forEach((listener) => listener.onLine?.(line.replace(/\r$/, '')));
  const unended = { stdout: '', stderr: '' };
  const onOutput: Command['onOutput'] = (text, stream) => {
    const lines = (unended[stream] + text).split('\n');
    unended[stream] = lines.pop()?.slice(0, longestLine) ?? '';
    lines.forEach(tell);
    for (const listener of listeners) listener.onUnended?.(unended[stream]);
  };
  const result = await venue.start({
    command: commandOf(launch, mergesStreams),
    cwd: launch.cwd,
    env: launch.env,
    onOutput: listeners.length > 0 ? onOutput : undefined,
  });
  Object.values(unended).filter(Boolean).forEach(tell);
  return result;
}

export function commandOf(launch: Launch, mergesStreams: boolean, platform = process.platform): string | string[] {
  const { step, words, text } = launch;
  const isNeeded = (wrapper: string[]): boolean =>
    !step.runner || (wrapperOf(wrapper)?.isNeeded?.(wrapper, launch) ?? true);
  const argv = words && [...step.wrappers.filter(isNeeded).flat(), ...words];
  const hasGlobs = argv?.some((word) => step.globs.includes(word));
  if (platform === 'win32') {
    if (!argv) return text;
    return mergesStreams || hasGlobs ? joinWords(argv, step.globs) + (mergesStreams ? ' 2>&1' : '') : argv;
  }

  // macOS drops these whenever it starts one of its own programs, such as the shells around the command.
  const loader = Object.entries(launch.env).flatMap(([name, value]) =>
    /^DYLD_\w+$/.test(name) && value ? `${name}=${value}` : [],
  );
  const opening = (loader.length > 0 ? `export ${joinWords(loader)}\n` : '') + (mergesStreams ? 'exec 2>&1\n' : '');
  if (!argv) {
    // People write a command for the shell that they type in, and /bin/sh may lack `source` or `[[`. A package's
    // script keeps /bin/sh, which its package manager uses.
    const bash = !step.script && findOnPath('bash', process.env.PATH);
    return bash ? [bash, '-c', opening + text] : opening + text;
  }
  if (hasGlobs) return opening + joinWords(argv, step.globs);
  return opening ? ['sh', '-c', `${opening}exec "$@"`, 'sh', ...argv] : argv;
}
