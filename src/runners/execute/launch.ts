import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { findOnPath } from '../folder.js';
import { readHookReports } from '../reports/hook-report.js';
import { isEnvironment } from '../python/interpreter.js';
import { splitLines } from './lines.js';
import { needsPackageManager, scriptEnv } from '../node/package.js';
import type { TestPlan } from '../test-plan.js';
import { listenToReport } from '../reports/report-file.js';
import type { PlannedStep } from '../test-plan.js';
import type { RunTestsOptions } from './execute.js';
import type { Launch, Listener, RunnerReport } from '../runner.js';
import { runners } from '../ecosystems.js';
import type { SourceMaps } from './source-maps.js';
import { joinWords, programName } from '../shell.js';
import type { ExecutedLines, Rerun, TestRun } from '../test-run.js';
import { readV8Coverage } from '../node/v8-coverage.js';
import { condaEnvironment, unwrap, type Unwrapped } from '../plan/wrappers.js';

export interface StepRun extends Pick<TestRun, 'ending' | 'exitCode' | 'output' | 'durationMs'> {
  reports: RunnerReport[];
  /** What Node.js itself counted, whatever it ran. */
  executed?: ExecutedLines;
}

export interface StepRequest {
  plan: TestPlan;
  options: RunTestsOptions;
  maps: SourceMaps;
  /** A folder that does not exist yet. */
  scratch: string;
  only?: Rerun[];
}

/** Runs one step in the copy. A step that may run tests is first prepared to report them. */
export async function runStep(step: PlannedStep, request: StepRequest): Promise<StepRun> {
  const { plan, options, scratch, only } = request;
  const { root } = options;
  if (!existsSync(path.join(root, step.cwd))) {
    const output = `cd: '${path.join(root, step.cwd)}': No such file or directory\n`;
    return { ending: 'exited', exitCode: 2, output, durationMs: 0, reports: [] };
  }
  mkdirSync(scratch, { recursive: true });
  const { wrappers, words } = unwrap(step.words ?? []);
  const runner = runners.find((one) => one.name === step.runner);
  const usesBins = step.script ?? runner?.language === 'javascript';
  const env = usesBins ? scriptEnv(root, step.script?.folder ?? step.cwd, step.script?.name, options.env) : options.env;
  const launch: Launch = {
    words: runner && words,
    // Tools that we do not know take CI to mean that nobody is watching.
    env: { ...(step.role === 'test' && !runner && { CI: 'true' }), ...env, ...step.env, ...keptPaths(step, env) },
    root,
    cwd: path.join(root, step.cwd),
    scratch,
    manifests: plan.manifests,
    only,
    coverage: options.coverage ?? false,
  };

  const preparing = step.role !== 'test' || plan.report ? [] : runner ? [runner] : runners;
  const listeners: Listener[] = preparing.flatMap((one) => one.prepare(launch) ?? []);
  if (plan.report && step.role === 'test') listeners.push(listenToReport(plan.report, launch));
  const needed = wrappers.filter((wrapper) => isNeeded(wrapper, launch, step, request));
  const argv = step.words && [
    ...needed.flatMap((wrapper) => wrapper.words),
    ...inSandbox(launch.words ?? words, needed, step, request),
  ];
  const lines = splitLines((line) => listeners.forEach((listener) => listener.onLine(line)));
  const start = (): ReturnType<RunTestsOptions['execute']> =>
    options.execute(commandOf(step, argv, launch, request), {
      cwd: launch.cwd,
      env: launch.env,
      onOutput: listeners.length > 0 ? lines.write : undefined,
    });
  let result = await start();
  if (result.ending === 'exited' && preparing.some((one) => one.mend?.(launch, result.output))) result = await start();
  lines.end();

  const reports = [...readHookReports(scratch, root), ...listeners.flatMap((listener) => listener.finish() ?? [])];
  const output = reports.find((report) => report.output !== undefined)?.output ?? result.output;
  const executed = launch.coverage ? readV8Coverage(path.join(scratch, 'v8'), request.maps) : undefined;
  // Python's runners exit with 5 when they ran nothing. The named tests may be another step's.
  const ranNothing = only && result.exitCode === 5 && reports.length > 0 && reports.every(isEmpty);
  if (ranNothing) result = { ...result, exitCode: 0 };
  return { ...result, output: stripVTControlCharacters(output), reports, executed };
}

function isEmpty({ complete, tests, loadErrors }: RunnerReport): boolean {
  return complete && tests.length === 0 && loadErrors.length === 0;
}

/** A step's own search paths must not push out the sandbox's, which lead imports to the copy. */
function keptPaths(step: PlannedStep, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept: NodeJS.ProcessEnv = {};
  if (step.env.PYTHONPATH && env.PYTHONPATH) kept.PYTHONPATH = step.env.PYTHONPATH + path.delimiter + env.PYTHONPATH;
  if (step.env.NODE_OPTIONS && env.NODE_OPTIONS) kept.NODE_OPTIONS = `${env.NODE_OPTIONS} ${step.env.NODE_OPTIONS}`;
  return kept;
}

/** A wrapper that only finds a program costs its start-up in every run, and a coverage tool fails a partial run. */
function isNeeded(
  { kind, words }: Unwrapped['wrappers'][number],
  launch: Launch,
  step: PlannedStep,
  request: StepRequest,
): boolean {
  if (!step.runner) return true;
  const plain = !words.some((word) => word.startsWith('-') && !/^--(no|no-install|frozen|locked|no-sync)?$/.test(word));
  if (kind === 'coverage')
    return !launch.only && (!launch.coverage || words.some((word) => /^--(check-coverage|100)/.test(word)));
  if (kind === 'node') return !plain || needsPackageManager(request.plan.root, step.cwd);
  if (kind !== 'python' || programName(words[0]) !== 'uv' || !plain || !request.options.python) return true;
  return !isEnvironment(path.join(request.plan.python ?? '', '../..'));
}

/** Puts the sandbox's interpreter, or the script beside it, where the command names the project's. */
function inSandbox(
  words: string[],
  wrappers: Unwrapped['wrappers'],
  step: PlannedStep,
  { plan, options }: StepRequest,
): string[] {
  const [program = '', ...rest] = words;
  const isPath = /[\\/]/.test(program);
  // conda puts the real environment first on PATH.
  if (!plan.python || !(isPath || wrappers.some((wrapper) => condaEnvironment(wrapper.words)))) return words;
  const real = isPath ? path.resolve(plan.root, step.cwd, program) : path.join(path.dirname(plan.python), program);
  if (path.dirname(real) !== path.dirname(plan.python)) return words;
  const python = options.python ?? plan.python;
  const beside = real === plan.python ? python : path.join(path.dirname(python), path.basename(real));
  return [existsSync(beside) ? beside : real, ...rest];
}

function commandOf(
  step: PlannedStep,
  argv: string[] | undefined,
  launch: Launch,
  { plan, options }: StepRequest,
): string | string[] {
  const merge = launch.mergeStreams && process.platform !== 'win32';
  if (argv && !argv.some((word) => step.globs.includes(word))) {
    return merge ? ['sh', '-c', 'exec "$@" 2>&1', 'sh', ...argv] : argv;
  }
  let text = argv ? joinWords(argv, step.globs) : step.text;
  if (!argv && plan.python && options.python) text = text.replaceAll(plan.python, options.python);
  if (merge) text = `exec 2>&1\n${text}`;
  // People write a command for the shell that they type in, and /bin/sh may lack `source` or `[[`. A package's
  // script keeps /bin/sh, which its package manager uses.
  const bash = !argv && !step.script && process.platform !== 'win32' && findOnPath('bash', process.env.PATH);
  return bash ? [bash, '-c', text] : text;
}
