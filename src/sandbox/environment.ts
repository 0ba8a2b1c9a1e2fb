import fs from 'node:fs';
import path from 'node:path';
import { installedPath } from '../workspace/installation.js';
import { realPathOf, within } from '../workspace/paths.js';
import { escapeRegExp } from '../workspace/text.js';
import type { Copy } from '../workspace/copy/copy.js';
import type { PythonOverlay } from '../runners/python/overlay.js';
import type { Surroundings } from './surroundings.js';

export interface EnvironmentParts {
  surroundings: Surroundings;
  python?: PythonOverlay;
  redirectsRequire: boolean;
  goWork?: string;
  cargoTarget?: string;
}

// git sets these for a hook, npm for a script and node:test for a test. Each ties a child to where it came from.
const inheritedContext =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE)|npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|OLDPWD|PWD|NODE_TEST_CONTEXT|PYTHONPYCACHEPREFIX|CLOSED_LOOP_RULES)$/;

/** Ours and the project's, without what would lead back to the workspace's git data or package. */
export function baseEnvironment(testEnv: Record<string, string> | undefined): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !inheritedContext.test(name));
  // Windows spells it `Path`, and a plain object would then hold both.
  const named = inherited.map(([name, value]) => [/^path$/i.test(name) && path.sep !== '/' ? 'PATH' : name, value]);
  return { ...Object.fromEntries(named), ...testEnv };
}

export function sandboxEnvironment(copy: Copy, base: NodeJS.ProcessEnv, parts: EnvironmentParts): NodeJS.ProcessEnv {
  const { places, folders, confinement } = parts.surroundings;
  const env: NodeJS.ProcessEnv = {};
  for (const [name, value] of Object.entries(base)) {
    env[name] = value?.split(path.delimiter).map(intoCopy(copy)).join(path.delimiter);
  }
  Object.assign(env, places, {
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && folders.temp,
    TMPDIR: folders.temp,
    TMP: folders.temp,
    TEMP: folders.temp,
    // Bytecode is matched by size and by the second, which two candidates can share.
    PYTHONDONTWRITEBYTECODE: '1',
    npm_config_update_notifier: 'false',
    pnpm_config_verify_deps_before_run: 'false',
    GOWORK: parts.goWork ?? env.GOWORK,
    CLOSED_LOOP_WORKSPACE: copy.root,
    CLOSED_LOOP_COPY: copy.copyRoot,
  });
  if (parts.cargoTarget) env.CARGO_TARGET_DIR = env.CARGO_BUILD_BUILD_DIR = parts.cargoTarget;
  // Cargo would try again and again before it used what it has.
  if (parts.cargoTarget && confinement.wall && !confinement.policy.hasNetwork) env.CARGO_NET_OFFLINE = 'true';
  if (parts.redirectsRequire) {
    const hook = JSON.stringify(installedPath('runtime', 'sandbox', 'redirect.cjs'));
    env.NODE_OPTIONS = `--require ${hook} ${env.NODE_OPTIONS ?? ''}`.trim();
  }
  // uv would install the copy into the environment that these name, and so re-point the real one.
  delete env.UV_PROJECT_ENVIRONMENT;
  delete env.VIRTUAL_ENV;
  if (parts.python) {
    env.PATH = [path.dirname(parts.python.python), env.PATH].filter(Boolean).join(path.delimiter);
    if (parts.python.realEnvironment) {
      env.VIRTUAL_ENV = env.UV_PROJECT_ENVIRONMENT = parts.python.folder;
      env.UV_NO_SYNC = '1';
    }
  }
  return env;
}

/** A command that names the workspace by its absolute path would test the workspace. */
export function commandInCopy({ root, copyRoot, tree }: Copy, command: string | string[]): string | string[] {
  const mention = new RegExp(`(?<![\\w./-])${escapeRegExp(root)}(?=[/\\\\]([^/\\\\\\s'":;]*)|[\\s'":;)]|$)`, 'g');
  const move = (text: string): string =>
    text.replace(mention, (match, top?: string) => (tree.kindOf(path.join(copyRoot, top ?? '')) ? copyRoot : match));
  return typeof command === 'string' ? move(command) : command.map(move);
}

/** Moves a path of the workspace to the copy, if the copy has it. */
function intoCopy({ root, copyRoot }: Copy): (value: string) => string {
  return (value) => {
    const inside = path.isAbsolute(value) ? (within(root, value) ?? within(root, realPathOf(value))) : undefined;
    return inside !== undefined && fs.existsSync(path.join(copyRoot, inside)) ? path.join(copyRoot, inside) : value;
  };
}
