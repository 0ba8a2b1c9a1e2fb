import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { ProjectConfig } from '../../workspace/config.js';
import { git } from '../../workspace/git.js';
import { UserError } from '../../workspace/user-error.js';
import { planBuilds, withSourceMaps } from '../node/builds.js';
import { type Detected, detectCommands } from './detect.js';
import { isDependency, readText, relativeTo } from '../folder.js';
import {
  findCondaPrefix,
  findInterpreter,
  findVenv,
  type Interpreter,
  isEnvironment,
  pythonOf,
} from '../python/interpreter.js';
import { packageManager } from '../node/package.js';
import { pythonManifest } from '../python/project.js';
import { assignRoles, needsNetwork } from './roles.js';
import type { PlannedStep } from '../test-plan.js';
import { runners } from '../ecosystems.js';
import { expandScripts } from '../node/scripts.js';
import { joinWords, parseSteps, programName } from '../shell.js';
import { condaEnvironment, unwrap } from './wrappers.js';
import type { TestPlan } from '../test-plan.js';

export interface PlanRequest {
  root: string;
  /** Where the user is. Absolute, or relative to the root. */
  folder: string;
  config: ProjectConfig;
  command?: string;
  /** The interpreter selected in the editor. */
  python?: string;
  /** Files that say which package is meant. Absolute, or relative to the root. */
  near?: string[];
  /** Keeps every step of a detected script that can run without the network. */
  everyStep?: boolean;
}

export async function planTests(request: PlanRequest): Promise<TestPlan> {
  const { root, config } = request;
  const inRoot = (file: string): string | undefined => {
    const absolute = path.resolve(root, file);
    return relativeTo(root, existsSync(absolute) ? realpathSync(absolute) : absolute);
  };
  const start = inRoot(request.folder) ?? '.';
  const listed = await git(root, ['ls-files', '-z', '-co', '--exclude-standard']);
  const files = listed.split('\0').filter((file) => file && !isDependency(file));
  const manifests = files.filter((file) => otherManifest.test(file) || pythonManifest.test(file));
  const interpreters = new Map<string, Promise<Interpreter | undefined>>();
  const interpreter = (folder: string): Promise<Interpreter | undefined> => {
    const found = interpreters.get(folder) ?? findInterpreter(root, folder, request.python);
    interpreters.set(folder, found);
    return found;
  };

  const [given, configured] = [request.command?.trim(), config.testCommand?.trim()];
  const source = given ? 'given' : configured ? 'configured' : 'detected';
  const near = (request.near ?? []).flatMap((file) => inRoot(file) ?? []);
  let commands: Detected[];
  if (given) commands = [{ command: given, cwd: start }];
  else if (configured) commands = [{ command: configured, cwd: '.' }];
  else commands = await detectCommands({ root, start, near, files, manifests, interpreter });
  const [first] = commands;
  if (!first) throw noTestCommand(path.join(root, start));

  const folders = manifests.filter((file) => file.endsWith('package.json')).map((file) => path.posix.dirname(file));
  const all = commands.flatMap((one) =>
    assignRoles(expandScripts(parseSteps(one.command, one.cwd), { root, folders }), root),
  );
  const isKept = (step: PlannedStep): boolean =>
    request.everyStep ? !needsNetwork(step) : step.role === 'test' || step.role === 'build';
  const kept = source === 'detected' ? all.filter(isKept) : all;
  const { missing, unbuiltTests } = await planBuilds(kept, files, { root, folders });
  const steps = [...missing, ...kept].map(withSourceMaps);
  const cwd = commands.length === 1 ? first.cwd : start;
  const unchanged = commands.length === 1 && steps.length === all.length && kept.length === all.length;

  const tests = steps.filter((step) => step.role === 'test');
  const languages = tests.map((step) => runners.find((runner) => runner.name === step.runner)?.language);
  const pythonStep = tests[languages.indexOf('python')];
  const mayNeedPython = pythonStep ?? (languages.includes(undefined) && files.some((file) => file.endsWith('.py')));
  const python =
    namedInterpreter(root, steps) ??
    (mayNeedPython ? (await interpreter(pythonStep?.cwd ?? cwd))?.path : findVenv(root, cwd));

  return {
    command: unchanged ? first.command : describeSteps(steps, cwd),
    fullCommand: commands.length === 1 && !unchanged ? first.command : undefined,
    cwd,
    source,
    runner: tests.find((step) => step.runner)?.runner,
    python,
    checks: all.filter((step) => step.role === 'check' && !kept.includes(step)).map((step) => checkOf(step, root)),
    chores: all.filter((step) => step.role === 'chore' && !kept.includes(step)).map(withEnv),
    steps,
    unbuiltTests,
    report: config.testReport,
    root,
    manifests,
  };
}

/** Nothing, where the project has no test command. */
export async function planIfAny(request: PlanRequest): Promise<TestPlan | undefined> {
  try {
    return await planTests(request);
  } catch (error) {
    if (error instanceof UserError && error.code === 'no-test-command') return undefined;
    throw error;
  }
}

const otherManifest = /(^|\/)(package\.json|go\.mod|go\.work|Cargo\.toml)$/;

function noTestCommand(folder: string): UserError {
  const broken = readText(folder, 'package.json') && !isJson(readText(folder, 'package.json'));
  const cause = broken
    ? `${path.join(folder, 'package.json')} is not valid JSON, so no test command was found. Mend it.`
    : `No tests were found in ${folder}: there is no "test" script or make target, and nothing for ${runners.map((runner) => runner.name).join(', ')}.`;
  return new UserError(cause, 'no-test-command', [{ goal: 'To give the test command', control: 'test-command' }]);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The interpreter that a command names by its path, or by the path of a script in its environment. */
function namedInterpreter(root: string, steps: readonly PlannedStep[]): string | undefined {
  for (const step of steps) {
    const { wrappers, words } = unwrap(step.words ?? step.text.split(/\s+/));
    const conda = wrappers.map((wrapper) => condaEnvironment(wrapper.words)).find(Boolean);
    if (conda) return pythonOf(findCondaPrefix(conda) ?? path.resolve(root, step.cwd, conda));
    const [program = ''] = words;
    const file = path.resolve(root, step.cwd, program);
    if (!/[\\/]/.test(program) || !existsSync(file)) continue;
    if (/^python[\d.]*$/.test(programName(program))) return file;
    const prefix = path.dirname(path.dirname(file));
    if (isEnvironment(prefix)) return pythonOf(prefix);
  }
  return undefined;
}

function describeSteps(steps: readonly PlannedStep[], cwd: string): string {
  return steps
    .map((step, index) => {
      const move = path.posix.relative(steps[index - 1]?.cwd ?? cwd, step.cwd);
      return `${move ? `cd ${joinWords([move])} && ` : ''}${withEnv(step)}`;
    })
    .join(' && ');
}

/** A check runs by itself, so it has to find the package's binaries through the package manager. */
function checkOf(step: PlannedStep, root: string): TestPlan['checks'][number] {
  if (!step.script) return { command: withEnv(step), cwd: step.cwd };
  const manager = packageManager(root, step.script.folder);
  if (!step.words) return { command: `${manager} run ${joinWords([step.script.name])}`, cwd: step.script.folder };
  const starter = { npm: 'npx --no -- ', pnpm: 'pnpm exec ', yarn: 'yarn exec -- ' }[manager];
  const isLocal = !/^(node|npm|npx|pnpm|yarn|sh|bash|go|cargo)$|[\\/]/.test(step.words[0] ?? '');
  return { command: withEnv({ ...step, text: `${isLocal ? starter : ''}${step.text}` }), cwd: step.cwd };
}

function withEnv(step: PlannedStep): string {
  return [...Object.entries(step.env).map(([name, value]) => `${name}=${joinWords([value])}`), step.text].join(' ');
}
