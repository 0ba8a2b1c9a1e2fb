import path from 'node:path';
import { findOnPath, type Folder, readIn, relativeTo } from '../folder.js';
import { hasAbove, isEnvironment } from './interpreter.js';
import { joinWords, programName } from '../shell.js';

export const pythonManifest =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|pytest\.(ini|toml)|manage\.py|Pipfile|requirements\.txt)$/;

/** The folder's Python test files. The root needs no manifest, but then does not own the projects below it. */
export function pythonTests(folder: Folder): string[] {
  const manifests = folder.files.filter((file) => pythonManifest.test(file));
  const tests = folder.files.filter((file) => /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/.test(file));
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
export async function pythonCommand(folder: Folder, args: string[]): Promise<string> {
  const interpreter = await folder.interpreter();
  if (leavesToUv(folder, interpreter?.path)) return joinWords(['uv', 'run', 'python', ...args]);
  if (!interpreter) return joinWords(['python3', ...args]);
  const inside = relativeTo(folder.root, interpreter.path);
  const python = inside ? path.relative(path.join(folder.root, folder.path), interpreter.path) : interpreter.path;
  const source = folder.files.map((file) => /^src\/(\w+)(\/__init__)?\.py$/.exec(file)?.[1]).find(Boolean);
  const uninstalled = source && source !== '__init__' && !(await interpreter.canImport(source));
  return `${uninstalled ? 'PYTHONPATH=src ' : ''}${joinWords([python, ...args])}`;
}

/** uv makes a missing environment by itself, with the project's test dependencies. */
function leavesToUv(folder: Folder, python: string | undefined): boolean {
  const hasEnvironment = python && isEnvironment(path.join(python, '../..'));
  return (
    !hasEnvironment && hasAbove(folder.root, folder.path, 'uv.lock') && findOnPath('uv', process.env.PATH) !== undefined
  );
}

/** The module that `python -m` or `coverage run -m` starts, unless a flag keeps our hook out. */
export function pythonModule(words: readonly string[]): string | undefined {
  if (!/^(python[\d.]*|pypy[\d.]*|py|coverage)$/.test(programName(words[0]))) return undefined;
  const flag = words.indexOf('-m');
  if (flag < 0 || words.slice(1, flag).some((word) => /^-[a-zA-Z]*[IES]|\.py$/.test(word))) return undefined;
  return words[flag + 1] === 'coverage' ? pythonModule(words.slice(flag + 1)) : words[flag + 1];
}
