import { existsSync } from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { isUnder, realPathOf, within } from '../../workspace/paths.js';
import { runProcess } from '../../workspace/process.js';
import { UserError } from '../../workspace/user-error.js';
import { foldersOf, searchPath } from '../folder.js';
import type { Furnishing, Listing, SandboxNeeds, SandboxSite } from '../furnishing.js';
import type { Launch, Setup } from '../runner.js';
import { condaEnvironment, isEnvironment, utf8Output } from './interpreter.js';

/** Each interpreter gets an overlay: a virtual environment of the sandbox's own, which borrows the real packages. */
export const pythonSandbox: SandboxNeeds = {
  toolchains: {
    home: `.pyenv .python-version .conda .condarc .virtualenvs .pixi .local/lib .local/pipx Library/Python
      AppData/Roaming/Python`,
    cache: 'pypoetry/virtualenvs huggingface/hub torch/hub',
    data: 'uv/python uv/tools virtualenvs hatch pdm pipx',
  },
  parentVariables: /^PYTHONPYCACHEPREFIX$/,
  standsIn(root, listing) {
    const venvs = venvsIn(root, listing);
    return (file) => venvs.some((venv) => isUnder(venv, file));
  },
  furnish,
};

/** It takes a moment, unless a version manager's shim or a cold disk is in the way. */
const overlayTimeoutMs = 60_000;
/** Enough for the last frames of a traceback. */
const faultChars = 1000;

const everyRun = {
  ...utf8Output,
  // Bytecode is matched by size and by the second, which two candidates can share.
  PYTHONDONTWRITEBYTECODE: '1',
  // uv would install the copy into the environment that these name, and so re-point the real one.
  UV_PROJECT_ENVIRONMENT: undefined,
  VIRTUAL_ENV: undefined,
  // Tools write in these, and their defaults lie in the private home.
  UV_CACHE_DIR: undefined,
  PIP_CACHE_DIR: undefined,
  // The overlay's interpreter, where there is one.
  CLOSED_LOOP_PYTHON: undefined,
};

/** Puts the overlay's interpreter, or the script beside it, where the command names the project's. */
export function useOverlay({ plan, step, words, text }: Launch, sandboxEnv: NodeJS.ProcessEnv): Setup {
  // A step's own search path must not push out the sandbox's, which leads imports to the copy.
  const env = step.env.PYTHONPATH ? { PYTHONPATH: searchPath(step.env.PYTHONPATH, sandboxEnv.PYTHONPATH) } : {};
  if (!plan.python) return { env };
  const overlay = sandboxEnv.CLOSED_LOOP_PYTHON ?? plan.python;
  if (!words) return { env, text: text.replaceAll(plan.python, () => overlay) };

  const [program = '', ...args] = words;
  const isPath = /[\\/]/.test(program);
  const realFolder = path.dirname(plan.python);
  const real = isPath ? path.resolve(plan.root, step.cwd, program) : path.join(realFolder, program);
  // conda puts the real environment first on PATH.
  const namesReal = (isPath || step.wrappers.some(condaEnvironment)) && path.dirname(real) === realFolder;
  if (!namesReal) return { env };
  const beside = real === plan.python ? overlay : path.join(path.dirname(overlay), path.basename(real));
  return { env, words: [existsSync(beside) ? beside : real, ...args] };
}

async function furnish(site: SandboxSite): Promise<Furnishing> {
  const { copy, listing, plan } = site;
  const venvs = venvsIn(copy.root, listing);
  const python = venvs.length > 0 || listing.files.some((file) => file.endsWith('.py')) ? plan.python : undefined;
  const real = python && environmentOf(python);
  const isReal = (venv: string): boolean => realPathOf(path.join(copy.root, venv)) === real;
  const inPlace = real && (venvs.find(isReal) ?? within(copy.root, real));
  const folder = inPlace ? path.join(copy.copyRoot, inPlace) : path.join(copy.tree.top, '.closed-loop-python');

  const fault = python && (await makeOverlay(site, python, folder));
  if (fault !== undefined) {
    throw new UserError(
      `${python} could not make an environment for the sandbox. Repair it or select another interpreter.\n${fault}`,
      'python-unusable',
    );
  }
  for (const venv of venvs.filter((other) => other !== inPlace)) {
    const fault = await makeOverlay(site, venvPython(path.join(copy.root, venv)), path.join(copy.copyRoot, venv));
    if (fault !== undefined) copy.onNotice?.(`The sandbox has no ${venv}: its interpreter does not work.`);
  }

  const overlay = venvPython(folder);
  return {
    excluded: venvs,
    readable: real ? [real] : [],
    isGuarded: python !== undefined,
    variables: ({ PATH }) => ({
      ...everyRun,
      ...(python && { CLOSED_LOOP_PYTHON: overlay, PATH: searchPath(path.dirname(overlay), PATH) }),
      ...(real && { VIRTUAL_ENV: folder, UV_PROJECT_ENVIRONMENT: folder, UV_NO_SYNC: '1' }),
    }),
  };
}

/** Gives the interpreter's output if it failed. */
async function makeOverlay(
  { copy, env, rulesFile }: SandboxSite,
  python: string,
  folder: string,
): Promise<string | undefined> {
  const script = installedPath('runtime', 'sandbox', 'make_overlay.py');
  const result = await runProcess({
    command: [python, '-B', script, copy.root, copy.copyRoot, folder],
    // A version manager's shim picks its interpreter by the folder.
    cwd: copy.root,
    env: { ...env, ...utf8Output, CLOSED_LOOP_RULES: rulesFile, PYTHONPATH: undefined, PYTHONDONTWRITEBYTECODE: '1' },
    timeoutMs: overlayTimeoutMs,
    signal: copy.signal,
  });
  copy.signal?.throwIfAborted();
  copy.tree.adopt(folder);
  return result.exitCode === 0 ? undefined : result.output.trim().slice(-faultChars);
}

function venvsIn(root: string, { files, ignoredFolders, links }: Listing): string[] {
  const isVenv = (folder: string): boolean =>
    existsSync(path.join(root, folder, 'pyvenv.cfg')) && existsSync(venvPython(path.join(root, folder)));
  const unignored = foldersOf('pyvenv.cfg', files).filter((folder) => folder !== '.');
  return [...ignoredFolders, ...links, ...unignored].filter(isVenv);
}

function venvPython(venv: string): string {
  return process.platform === 'win32' ? path.join(venv, 'Scripts', 'python.exe') : path.join(venv, 'bin', 'python');
}

/** The virtual or conda environment of an interpreter. Conda on Windows keeps it at the top. */
function environmentOf(python: string): string | undefined {
  const found = [path.dirname(python), path.dirname(path.dirname(python))].find(isEnvironment);
  return found && realPathOf(found);
}
