import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { findOnPath, type Folder, hasAbove, readIn, relativeTo, searchPath } from '../folder.js';
import { requestOfHooks } from '../reports/hook-report.js';
import type { Launch, Setup } from '../runner.js';
import { joinWords, programName } from '../shell.js';
import { canImport, findInterpreter, isEnvironment } from './interpreter.js';

export const pythonManifest =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|pytest\.(ini|toml)|manage\.py|Pipfile|requirements\.txt)$/;

/** A test file, or a test in one as pytest names it. */
export const pythonTest = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py(::|$)/;
/** Of pytest and unittest alike. */
const noTestsExitCode = 5;

/** The folder's Python test files. The root needs no manifest, but then does not own the projects below it. */
export function pythonTests(folder: Folder): string[] {
  const manifests = folder.files.filter((file) => pythonManifest.test(file));
  const tests = folder.files.filter((file) => pythonTest.test(file));
  if (manifests.some((file) => !file.includes('/'))) {
    const inTestFolder = folder.files.filter((file) => /^tests?\/(.*\/)?(?!__init__)[^/]+\.py$/.test(file));
    return tests.length > 0 || !configuresPytest(folder) ? tests : inTestFolder;
  }
  const projects = manifests
    .map((file) => `${path.posix.dirname(file)}/`)
    .filter((name) => !/(^|\/)tests?\/$/.test(name));
  return folder.path === '.' ? tests.filter((test) => !projects.some((project) => test.startsWith(project))) : [];
}

export function configuresPytest(folder: Folder): boolean {
  if (folder.files.some((file) => /^pytest\.(ini|toml)$|(^|\/)conftest\.py$/.test(file))) return true;
  return ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((file) => /^\[(tool[.:])?pytest/m.test(readIn(folder, file)));
}

/** The command that gives `args` to the project's Python. */
export async function pythonCommand({ project, path: cwd, files }: Folder, args: string[]): Promise<string> {
  const { root } = project;
  const interpreter = await findInterpreter(project, cwd);
  const hasEnvironment = interpreter && isEnvironment(path.join(interpreter, '../..'));
  // uv makes a missing environment by itself, with the project's test dependencies.
  const leavesToUv = !hasEnvironment && hasAbove(root, cwd, 'uv.lock') && findOnPath('uv', process.env.PATH);
  if (leavesToUv) return joinWords(['uv', 'run', 'python', ...args]);
  if (!interpreter) return joinWords(['python3', ...args]);
  const python = relativeTo(root, interpreter) ? path.relative(path.join(root, cwd), interpreter) : interpreter;
  const source = files.map((file) => /^src\/(\w+)(\/__init__)?\.py$/.exec(file)?.[1]).find(Boolean);
  const isUninstalled = source && source !== '__init__' && !(await canImport(project, cwd, source));
  return `${isUninstalled ? 'PYTHONPATH=src ' : ''}${joinWords([python, ...args])}`;
}

/** Loads runtime/runners/python into every Python that the command starts, however it gets there. */
export function hookPython(launch: Launch): Setup {
  const folder = installedPath('runtime', 'runners', 'python');
  const others = (launch.env.PYTHONPATH ?? '').split(path.delimiter).filter((entry) => entry !== folder);
  const env = {
    ...requestOfHooks(launch),
    PYTHONPATH: searchPath(folder, ...others),
    CLOSED_LOOP_PYTHON_STARTUP: path.join(folder, 'closed_loop_startup.py'),
  };
  return { env, noTestsExitCode };
}

/** The hook forks for each candidate, which Windows cannot. */
export function warmPython(runner: string): Setup | undefined {
  return process.platform === 'win32' ? undefined : { env: { CLOSED_LOOP_WARM_RUNNER: runner } };
}

/** The module that `python -m` or `coverage run -m` starts, unless a flag keeps our hook out. */
export function pythonModule(words: readonly string[]): string | undefined {
  if (!/^(python[\d.]*|pypy[\d.]*|py|coverage)$/.test(programName(words[0]))) return undefined;
  const flag = words.indexOf('-m');
  if (flag < 0 || words.slice(1, flag).some((word) => /^-[a-zA-Z]*[IES]|\.py$/.test(word))) return undefined;
  return words[flag + 1] === 'coverage' ? pythonModule(words.slice(flag + 1)) : words[flag + 1];
}
