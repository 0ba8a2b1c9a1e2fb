import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Folder, hasAbove, objectIn, readText, searchPath, upwards } from '../folder.js';
import type { Launch } from '../runner.js';

export interface NodePackage {
  name?: string;
  version?: string;
  main?: string;
  exports?: unknown;
  config?: unknown;
  packageManager?: string;
  engines?: { node?: string };
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
}

export const javaScript = /\.[cm]?[jt]sx?$/;
export const javaScriptTest =
  /(^|\/)(tests?|__tests__|spec)\/.*\.[cm]?[jt]sx?$|(^|[/._-])(test|spec)(-[^/]*)?\.[cm]?[jt]sx?$/;

export function readPackage(root: string, folder: string): NodePackage | undefined {
  return objectIn(readText(root, folder, 'package.json'));
}

export function packageManager(root: string, folder: string): 'npm' | 'pnpm' | 'yarn' {
  for (const above of upwards(folder)) {
    const declared = readPackage(root, above)?.packageManager ?? '';
    const named = (['npm', 'pnpm', 'yarn'] as const).find((name) => String(declared).startsWith(`${name}@`));
    const has = (file: string): boolean => existsSync(path.join(root, above, file));
    if (named) return named;
    if (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) return 'pnpm';
    if (has('yarn.lock')) return 'yarn';
    if (has('package-lock.json')) return 'npm';
  }
  return 'npm';
}

/** The command for the package's own test script. The script that `npm init` writes is none. */
export function detectTestScript({ project, path: folder }: Folder): string | undefined {
  const scripts = readPackage(project.root, folder)?.scripts ?? {};
  const name = ['test', 'test:unit', 'unit', 'tests'].find(
    (script) => scripts[script] && !/no test specified/.test(scripts[script]),
  );
  return name && `${packageManager(project.root, folder)} ${name === 'test' ? name : `run ${name}`}`;
}

export function dependsOn(root: string, folder: string, name: string): boolean {
  const found = readPackage(root, folder);
  return Object.hasOwn({ ...found?.dependencies, ...found?.devDependencies }, name);
}

/** What a package manager adds to the environment of a script, or of a program that it starts. */
export function scriptEnv({ root, step, env }: Launch): NodeJS.ProcessEnv {
  const folder = step.script?.folder ?? step.cwd;
  const bins = upwards(folder).map((above) => path.join(root, above, 'node_modules', '.bin'));
  const PATH = searchPath(...bins, env.PATH);
  if (!step.script) return { PATH };
  const found = readPackage(root, folder);
  return {
    PATH,
    INIT_CWD: path.join(root, folder),
    npm_lifecycle_event: step.script.name,
    npm_package_json: path.join(root, folder, 'package.json'),
    npm_package_name: found?.name,
    npm_package_version: found?.version,
  };
}

/** Whether a script needs more from its package manager than `scriptEnv` gives. */
export function needsPackageManager(root: string, folder: string): boolean {
  const settings = upwards(folder).flatMap((above) =>
    ['.npmrc', 'pnpm-workspace.yaml'].map((name) => readText(root, above, name)),
  );
  const changesScripts = settings.some((text) => /^(node-?options|script-?shell|use-?node-?version)/im.test(text));
  return changesScripts || hasAbove(root, folder, '.pnp.cjs') || Boolean(readPackage(root, folder)?.config);
}
