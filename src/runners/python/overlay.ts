import path from 'node:path';
import { isEnvironment } from './interpreter.js';
import { installedPath } from '../../workspace/installation.js';
import { realPathOf, within } from '../../workspace/paths.js';
import { runProcess } from '../../workspace/process.js';
import { UserError } from '../../workspace/user-error.js';
import type { Copy } from '../../workspace/copy/copy.js';
import { venvPython } from '../../sandbox/inventory.js';

/** A virtual environment of the sandbox's own, which borrows the packages of a real interpreter. */
export interface PythonOverlay {
  python: string;
  folder: string;
  /** The real environment, unless the interpreter is the system's. */
  realEnvironment?: string;
}

const overlayTimeoutMs = 60_000;

/** An overlay for each environment in the workspace, in its place. Gives the one that stands for `python`. */
export async function addPythonOverlays(
  copy: Copy,
  environments: readonly string[],
  python: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<PythonOverlay | undefined> {
  const realEnvironment = python && environmentOf(python);
  const inPlace =
    realEnvironment &&
    (environments.find((venv) => realPathOf(path.join(copy.root, venv)) === realEnvironment) ??
      within(copy.root, realEnvironment));
  const folder = inPlace ? path.join(copy.copyRoot, inPlace) : path.join(copy.tree.top, '.closed-loop-python');

  if (python) {
    const fault = await makeOverlay(copy, python, folder, env);
    if (fault !== undefined) {
      throw new UserError(
        `${python} could not make an environment for the sandbox. Repair it or select another interpreter.\n${fault}`,
        'python-unusable',
      );
    }
  }
  for (const venv of environments.filter((other) => other !== inPlace)) {
    const fault = await makeOverlay(copy, venvPython(path.join(copy.root, venv)), path.join(copy.copyRoot, venv), env);
    if (fault !== undefined) copy.onNotice?.(`The sandbox has no ${venv}: its interpreter does not work.`);
  }
  return python ? { python: venvPython(folder), folder, realEnvironment } : undefined;
}

/** Gives the interpreter's output if it failed. */
async function makeOverlay(
  copy: Copy,
  python: string,
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const script = installedPath('runtime', 'sandbox', 'make_overlay.py');
  const result = await runProcess({
    command: [python, '-B', script, copy.root, copy.copyRoot, folder],
    // A version manager's shim picks its interpreter by the folder.
    cwd: copy.root,
    env: { ...env, PYTHONPATH: undefined, PYTHONDONTWRITEBYTECODE: '1' },
    timeoutMs: overlayTimeoutMs,
    signal: copy.signal,
  });
  copy.signal?.throwIfAborted();
  copy.tree.adopt(folder);
  return result.exitCode === 0 ? undefined : result.output.trim().slice(-1000);
}

/** The virtual or conda environment of an interpreter. Conda on Windows keeps it at the top. */
function environmentOf(python: string): string | undefined {
  const found = [path.dirname(python), path.dirname(path.dirname(python))].find(isEnvironment);
  return found && realPathOf(found);
}
