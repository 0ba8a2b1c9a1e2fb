import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { runProcess } from '../../workspace/process.js';
import type { PlanOutline } from '../ecosystem.js';
import { hasAbove, type ProjectFiles, readText, upwards } from '../folder.js';
import type { Runner } from '../runner.js';
import { callOf, programName } from '../shell.js';
import type { PlannedStep } from '../test-plan.js';

/** We read all output as UTF-8, and Python on Windows would write to a pipe in the system's code page. */
export const utf8Output = { PYTHONIOENCODING: 'utf-8:surrogateescape' };

/** Poetry and pipenv can take many seconds to start from a cold disk. */
const askTimeoutMs = 30_000;
const importProbe = 'import sys, importlib.util as u; del sys.path[0]; print(u.find_spec(sys.argv[1]) is not None)';

/** Each question starts a program, and detection asks the same ones for each runner. They last for one plan. */
const answers = new WeakMap<ProjectFiles, Map<string, Promise<string | undefined>>>();

/** The interpreter that a plan's tests mean. A command that starts no runner that we know may start Python. */
export async function planInterpreter(
  { steps, cwd }: PlanOutline,
  project: ProjectFiles,
  runners: readonly Runner[],
): Promise<string | undefined> {
  const tests = steps.filter((step) => step.role === 'test');
  const own = tests.find((step) => runners.some(({ name }) => name === step.runner));
  const mayStartPython = tests.some((step) => !step.runner) && project.files.some((file) => file.endsWith('.py'));
  const named = namedInterpreter(project.root, steps);
  return named ?? (own || mayStartPython ? findInterpreter(project, own?.cwd ?? cwd) : findVenv(project.root, cwd));
}

/**
 * A folder's Python: the selected one, its venv, Poetry's or conda's, the active one, or the one on PATH. The path is
 * absolute, with a venv's link kept: the link is what selects the venv.
 */
export async function findInterpreter(project: ProjectFiles, folder: string): Promise<string | undefined> {
  const { root, python: selected } = project;
  const resolve = async (python: string): Promise<string | undefined> => {
    const answer = await ask(project, folder, [python, '-B', '-c', 'import sys; print(sys.executable)']);
    // With no version chosen, pyenv's shim on Windows prints advice, and does not fail.
    return answer && path.isAbsolute(answer) ? answer : undefined;
  };
  const own = (selected && (await resolve(selected))) || findVenv(root, folder);
  if (own) return own;
  const usesPoetry =
    hasAbove(root, folder, 'poetry.lock') || readText(root, folder, 'pyproject.toml').includes('[tool.poetry');
  const managed =
    (usesPoetry ? pythonOf(await ask(project, folder, ['poetry', 'env', 'info', '--path'])) : undefined) ??
    (hasAbove(root, folder, 'Pipfile') ? pythonOf(await ask(project, folder, ['pipenv', '--venv'])) : undefined) ??
    pythonOf(await condaPrefix(root, folder)) ??
    pythonOf(process.env.VIRTUAL_ENV) ??
    pythonOf(process.env.CONDA_PREFIX);
  const [first, second] = process.platform === 'win32' ? ['python', 'py'] : ['python3', 'python'];
  return managed ?? (await resolve(first)) ?? (await resolve(second));
}

export async function canImport(project: ProjectFiles, folder: string, module: string): Promise<boolean> {
  const python = await findInterpreter(project, folder);
  return python !== undefined && (await ask(project, folder, [python, '-B', '-c', importProbe, module])) === 'True';
}

/** The name or the folder of the environment that `conda run` is given. */
export function condaEnvironment(wrapper: readonly string[]): string | undefined {
  if (!/^(conda|mamba|micromamba)$/.test(programName(wrapper[0]))) return undefined;
  const words = wrapper.flatMap((word) => word.split('='));
  return words.find((_word, index) => /^(-[np]|--name|--prefix)$/.test(words[index - 1] ?? ''));
}

export function isEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(path.join(folder, mark)));
}

/** The interpreter that a command names by its path, or by the path of a script in its environment. */
function namedInterpreter(root: string, steps: readonly PlannedStep[]): string | undefined {
  for (const step of steps) {
    const conda = step.wrappers.map(condaEnvironment).find(Boolean);
    if (conda) return pythonOf(findCondaPrefix(conda) ?? path.resolve(root, step.cwd, conda));
    const [program = ''] = callOf(step);
    const file = path.resolve(root, step.cwd, program);
    if (!/[\\/]/.test(program) || !existsSync(file)) continue;
    if (/^python[\d.]*$/.test(programName(program))) return file;
    const prefix = path.dirname(path.dirname(file));
    if (isEnvironment(prefix)) return pythonOf(prefix);
  }
  return undefined;
}

/** The interpreter of a venv or conda environment in `folder` or above it. */
function findVenv(root: string, folder: string): string | undefined {
  const prefixes = upwards(folder).flatMap((above) => {
    const names = ['.venv', 'venv', ...namesIn(path.join(root, above)).sort()];
    return names.map((name) => path.join(root, above, name));
  });
  return prefixes.filter(isEnvironment).map(pythonOf).find(Boolean);
}

function pythonOf(prefix: string | undefined): string | undefined {
  if (!prefix) return undefined;
  const places = ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe'];
  return places.map((place) => path.join(prefix, place)).find((file) => existsSync(file));
}

/** The environment that `environment.yml` names. */
async function condaPrefix(root: string, folder: string): Promise<string | undefined> {
  const text = upwards(folder)
    .flatMap((above) => ['environment.yml', 'environment.yaml'].map((name) => readText(root, above, name)))
    .find(Boolean);
  if (!text) return undefined;
  const name = (await import('yaml')).parseDocument(text).get('name');
  return typeof name === 'string' ? findCondaPrefix(name) : undefined;
}

/** Looks among the environments that conda, mamba and micromamba have registered. */
function findCondaPrefix(name: string): string | undefined {
  const prefixes = [
    process.env.CONDA_PREFIX ?? '',
    ...readText(os.homedir(), '.conda/environments.txt').split(/\r?\n/),
  ];
  return prefixes.find((prefix) => path.basename(prefix) === name && pythonOf(prefix));
}

function ask(project: ProjectFiles, folder: string, command: string[]): Promise<string | undefined> {
  const known = answers.get(project) ?? new Map<string, Promise<string | undefined>>();
  const question = JSON.stringify([folder, command]);
  const answer = known.get(question) ?? lastLineOf(command, path.join(project.root, folder)).catch(() => undefined);
  answers.set(project, known.set(question, answer));
  return answer;
}

/** Nothing, if the command fails. `runProcess` can start the batch files that pyenv has on Windows. */
async function lastLineOf(command: string[], cwd: string): Promise<string | undefined> {
  let stdout = '';
  const onOutput = (text: string, stream: string): void => void (stdout += stream === 'stdout' ? text : '');
  const env = { ...process.env, ...utf8Output };
  const { exitCode } = await runProcess({ command, cwd, env, timeoutMs: askTimeoutMs, onOutput });
  return (exitCode === 0 && stdout.trim().split(/\r?\n/).at(-1)) || undefined;
}
