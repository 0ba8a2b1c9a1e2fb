import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { readText, upwards } from '../folder.js';

export interface Interpreter {
  /** Absolute, with a venv's link kept: the link is what selects the venv. */
  path: string;
  canImport(module: string): Promise<boolean>;
}

/** The project's Python: the selected one, its venv, Poetry's or conda's, the active one, or the one on PATH. */
export async function findInterpreter(
  root: string,
  folder: string,
  selected?: string,
): Promise<Interpreter | undefined> {
  const cwd = path.join(root, folder);
  const found = await locate(root, folder, selected);
  if (!found) return undefined;
  const probe = 'import sys, importlib.util as u; del sys.path[0]; print(u.find_spec(sys.argv[1]) is not None)';
  const answers = new Map<string, Promise<string | undefined>>();
  return {
    path: found,
    async canImport(module) {
      if (!answers.has(module)) answers.set(module, ask(found, ['-B', '-c', probe, module], cwd));
      return (await answers.get(module)) === 'True';
    },
  };
}

/** The interpreter of a venv or conda environment in `folder` or above it. */
export function findVenv(root: string, folder: string): string | undefined {
  for (const above of upwards(folder)) {
    const parent = path.join(root, above);
    const entries = existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
    const names = entries.filter((entry) => !entry.isFile()).map((entry) => entry.name);
    for (const name of ['.venv', 'venv', ...names.sort()]) {
      const python = isEnvironment(path.join(parent, name)) ? pythonOf(path.join(parent, name)) : undefined;
      if (python) return python;
    }
  }
  return undefined;
}

export function isEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(path.join(folder, mark)));
}

export function pythonOf(prefix: string | undefined): string | undefined {
  if (!prefix) return undefined;
  const places = ['bin/python', 'bin/python3', 'Scripts/python.exe', 'python.exe'];
  return places.map((place) => path.join(prefix, place)).find((file) => existsSync(file));
}

/** Whether `folder` belongs to a project that has this file. */
export function hasAbove(root: string, folder: string, file: string): boolean {
  return upwards(folder).some((above) => existsSync(path.join(root, above, file)));
}

async function locate(root: string, folder: string, selected: string | undefined): Promise<string | undefined> {
  const cwd = path.join(root, folder);
  const resolve = (python: string): Promise<string | undefined> =>
    ask(python, ['-B', '-c', 'import sys; print(sys.executable)'], cwd);
  const own = (selected && (await resolve(selected))) || findVenv(root, folder);
  if (own) return own;
  const poetry = hasAbove(root, folder, 'poetry.lock') || readText(cwd, 'pyproject.toml').includes('[tool.poetry');
  const managed =
    (poetry ? pythonOf(await ask('poetry', ['env', 'info', '--path'], cwd)) : undefined) ??
    (hasAbove(root, folder, 'Pipfile') ? pythonOf(await ask('pipenv', ['--venv'], cwd)) : undefined) ??
    pythonOf(await condaPrefix(root, folder)) ??
    pythonOf(process.env.VIRTUAL_ENV) ??
    pythonOf(process.env.CONDA_PREFIX);
  if (managed) return managed;
  const [first, second] = process.platform === 'win32' ? ['python', 'py'] : ['python3', 'python'];
  return (await resolve(first)) ?? (await resolve(second));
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
export function findCondaPrefix(name: string): string | undefined {
  const prefixes = [
    process.env.CONDA_PREFIX ?? '',
    ...readText(os.homedir(), '.conda/environments.txt').split(/\r?\n/),
  ];
  return prefixes.find((prefix) => path.basename(prefix) === name && pythonOf(prefix));
}

async function ask(program: string, args: string[], cwd: string): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { cwd, timeout: 30_000, windowsHide: true });
    return stdout.trim().split(/\r?\n/).at(-1) || undefined;
  } catch {
    return undefined;
  }
}
