import fs from 'node:fs';
import path from 'node:path';
import { holdsServerKey } from '../model/keys.js';
import { ecosystems } from '../runners/ecosystems.js';
import type { SandboxSite } from '../runners/furnishing.js';
import type { Copy } from '../workspace/copy/copy.js';
import { realPathOf, within } from '../workspace/paths.js';
import { escapeRegExp } from '../workspace/text.js';

/** Each ties a child to where it came from, as those that git sets for a hook do. */
const parentVariables = [
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|NAMESPACE)|OLDPWD|PWD|CLOSED_LOOP_(RULES|UPDATE))$/,
  ...ecosystems.flatMap(({ sandbox }) => sandbox?.parentVariables ?? []),
];

/** Ours and the project's, without what would lead back to the workspace's git data or package, or into a model server. */
export function baseEnvironment(testEnv: Record<string, string> | undefined): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name, value]) => !holdsServerKey(name, value) && !parentVariables.some((one) => one.test(name)),
  );
  // Windows spells it `Path`, and a plain object would then hold both.
  const named = inherited.map(([name, value]) => [/^path$/i.test(name) && path.sep !== '/' ? 'PATH' : name, value]);
  return { ...Object.fromEntries(named), ...testEnv };
}

/** The environment of a run, before the ecosystems add theirs. */
export function runEnvironment({ copy, env: baseEnv, home }: SandboxSite, temp: string): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const [name, value] of Object.entries(baseEnv)) {
    const entries = value?.split(path.delimiter).map((entry) => pathInCopy(copy, entry));
    env[name] = entries?.join(path.delimiter);
  }
  return Object.assign(env, home.env, {
    XDG_RUNTIME_DIR: env.XDG_RUNTIME_DIR && temp,
    TMPDIR: temp,
    TMP: temp,
    TEMP: temp,
    CLOSED_LOOP_WORKSPACE: copy.root,
    CLOSED_LOOP_COPY: copy.copyRoot,
  });
}

/** A command that names the workspace by its absolute path would test the workspace. */
export function commandInCopy({ root, copyRoot, tree }: Copy, command: string | string[]): string | string[] {
  const mention = new RegExp(`(?<![\\w./-])${escapeRegExp(root)}(?=[/\\\\]([^/\\\\\\s'":;]*)|[\\s'":;)]|$)`, 'g');
  const move = (text: string): string =>
    text.replace(mention, (match, top?: string) => (tree.kindOf(path.join(copyRoot, top ?? '')) ? copyRoot : match));
  return typeof command === 'string' ? move(command) : command.map(move);
}

/** Moves a path of the workspace to the copy, if the copy has it. */
function pathInCopy({ root, copyRoot }: Copy, value: string): string {
  const inside = path.isAbsolute(value) ? (within(root, value) ?? within(root, realPathOf(value))) : undefined;
  return inside !== undefined && fs.existsSync(path.join(copyRoot, inside)) ? path.join(copyRoot, inside) : value;
}
