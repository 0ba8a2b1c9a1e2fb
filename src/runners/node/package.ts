import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Folder, readText, upwards } from '../folder.js';
import { programName } from '../shell.js';

export interface NodePackage {
  name?: string;
  version?: string;
  main?: string;
  exports?: unknown;
  config?: unknown;
  packageManager?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  workspaces?: string[] | { packages?: string[] };
}

export function readPackage(root: string, folder: string): NodePackage | undefined {
  try {
    const parsed: unknown = JSON.parse(readText(root, folder, 'package.json'));
    return typeof parsed === 'object' && parsed !== null ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export function packageManager(root: string, folder: string): 'npm' | 'pnpm' | 'yarn' {
  for (const above of upwards(folder)) {
    const named = /^(npm|pnpm|yarn)@/.exec(readPackage(root, above)?.packageManager ?? '')?.[1];
    const has = (file: string): boolean => existsSync(path.join(root, above, file));
    if (named === 'pnpm' || (!named && (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')))) return 'pnpm';
    if (named === 'yarn' || (!named && has('yarn.lock'))) return 'yarn';
    if (named || has('package-lock.json')) return 'npm';
  }
  return 'npm';
}

/** The command for the package's own test script. The script that `npm init` writes is none. */
export function detectTestScript(folder: Folder): string | undefined {
  const scripts = readPackage(folder.root, folder.path)?.scripts ?? {};
  const name = ['test', 'test:unit', 'unit', 'tests'].find(
    (candidate) => scripts[candidate] && !/no test specified/.test(scripts[candidate]),
  );
  return name && `${packageManager(folder.root, folder.path)} ${name === 'test' ? name : `run ${name}`}`;
}

/** The command for a runner that the package depends on and has no script for. */
export function detectDependency(folder: Folder, runner: string, command: string): string | undefined {
  const found = readPackage(folder.root, folder.path);
  if (!found?.devDependencies?.[runner] && !found?.dependencies?.[runner]) return undefined;
  const starters = { npm: 'npx --no', pnpm: 'pnpm exec', yarn: 'yarn' };
  return `${starters[packageManager(folder.root, folder.path)]} ${command}`;
}

/** The program that these words start, also where `node` is given a file of an installed package. */
export function nodeProgram(words: readonly string[]): string {
  const program = programName(words[0]);
  return /^(node|tsx)$/.test(program)
    ? programName(words.find((word) => /node_modules[\\/](.*[\\/])?(\.?bin[\\/]|vitest\.mjs)/.test(word)))
    : program;
}

export function isJavaScriptTest(file: string): boolean {
  return /(^|\/)(tests?|__tests__|spec)\/.*\.[cm]?[jt]sx?$|(^|[/._-])(test|spec)(-[^/]*)?\.[cm]?[jt]sx?$/.test(file);
}

/** What a package manager adds to the environment of a script. */
export function scriptEnv(
  root: string,
  folder: string,
  script: string | undefined,
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const bins = upwards(folder).map((above) => path.join(root, above, 'node_modules', '.bin'));
  const pathKey = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  const withBins = { ...env, [pathKey]: [...bins, env[pathKey]].join(path.delimiter) };
  if (!script) return withBins;
  const found = readPackage(root, folder);
  return {
    ...withBins,
    INIT_CWD: path.join(root, folder),
    npm_lifecycle_event: script,
    npm_package_json: path.join(root, folder, 'package.json'),
    npm_package_name: found?.name,
    npm_package_version: found?.version,
  };
}

/** Whether a script needs more from its package manager than `scriptEnv` gives. */
export function needsPackageManager(root: string, folder: string): boolean {
  if (readPackage(root, folder)?.config) return true;
  return upwards(folder).some((above) => {
    const settings = readText(root, above, '.npmrc') + readText(root, above, 'pnpm-workspace.yaml');
    return (
      existsSync(path.join(root, above, '.pnp.cjs')) ||
      /^(node-?options|script-?shell|use-?node-?version)/im.test(settings)
    );
  });
}
