import path from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { foldersOf, hasAbove, type ProjectFiles, readText, upwards } from '../folder.js';
import { joinWords, parseSteps, programName, withEnv } from '../shell.js';
import type { Step } from '../test-plan.js';
import { needsPackageManager, packageManager, readPackage } from './package.js';

/** A script of the package in a root-relative folder. */
interface Call {
  folder: string;
  name: string;
  args: string[];
}

/** Deeper than any real project nests its scripts. It ends one that calls itself. */
const deepestCall = 8;
const harmlessFlag = /^(-s|--silent|-q|--quiet|--if-present|--parallel|--stream)$/;
const runAllFlag =
  /^(-[spcln]|--(serial|sequential|parallel|silent|print-label|print-name|continue-on-error|aggregate-output))$/;
/** A server that runs beside the tests never ends by itself. */
const serverScript = /serve|start|watch|dev\b/;

/** Replaces each call of a package script by that script's own steps, with its `pre` and `post` scripts. */
export function expandScripts(steps: readonly Step[], project: ProjectFiles, depth = 0): Step[] {
  const { root } = project;
  return steps.flatMap((step) => {
    const calls = step.words && depth < deepestCall ? callsOf(step.words, step.cwd, project) : undefined;
    if (!calls?.length || calls.some((call) => needsPackageManager(root, call.folder))) {
      return { ...step, alone: commandAlone(step, root) };
    }
    const inner = calls.flatMap((call) => stepsOf(call, step, root));
    return expandScripts(inner, project, depth + 1);
  });
}

function stepsOf({ folder, name, args }: Call, caller: Step, root: string): Step[] {
  const scripts = readPackage(root, folder)?.scripts ?? {};
  const isModernYarn = packageManager(root, folder) === 'yarn' && hasAbove(root, folder, '.yarnrc.yml');
  return (isModernYarn ? [name] : [`pre${name}`, name, `post${name}`]).flatMap((part) => {
    const text = scripts[part];
    if (typeof text !== 'string' || !text.trim()) return [];
    const whole = part === name && args.length > 0 ? `${text} ${joinWords(args)}` : text;
    const origin = { script: { name: part, folder }, via: [...(caller.via ?? []), part] };
    return parseSteps(whole, folder).map((step) => ({ ...step, ...origin, env: { ...caller.env, ...step.env } }));
  });
}

/** A script's step that runs by itself has to find the package's binaries through the package manager. */
function commandAlone(step: Step, root: string): Step['alone'] {
  if (!step.script) return undefined;
  const manager = packageManager(root, step.script.folder);
  if (!step.words) return { command: `${manager} run ${joinWords([step.script.name])}`, cwd: step.script.folder };
  const starter = { npm: 'npx --no -- ', pnpm: 'pnpm exec ', yarn: 'yarn exec -- ' }[manager];
  const isLocal = !/^(node|npm|npx|pnpm|yarn|sh|bash|go|cargo)$|[\\/]/.test(step.words[0] ?? '');
  return { command: withEnv({ ...step, text: `${isLocal ? starter : ''}${step.text}` }), cwd: step.cwd };
}

/** Nothing, if the words are not a script call that we fully understand. */
function callsOf(words: string[], cwd: string, project: ProjectFiles): Call[] | undefined {
  const program = programName(words[0]);
  const folder = upwards(cwd).find((above) => project.manifests.includes(path.posix.join(above, 'package.json')));
  if (folder === undefined) return undefined;
  const scriptsIn = (member: string): string[] => Object.keys(readPackage(project.root, member)?.scripts ?? {});
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return listedCalls(words.slice(1), folder, scriptsIn(folder));
  if (!/^(npm|pnpm|yarn)$/.test(program) && !(program === 'node' && words[1] === '--run')) return undefined;

  const call = readCall(program, words);
  if (!call) return undefined;
  const { name, args, members, all } = call;
  if (!all && members.length === 0) return scriptsIn(folder).includes(name) ? [{ folder, name, args }] : undefined;
  const workspace = workspaceMembers(folder, project);
  // Builds of several packages have an order that only the package manager knows.
  if (all && !/^test/.test(name)) return undefined;
  const named = members.map((member) =>
    workspace.find((one) => one === path.posix.join(folder, member) || readPackage(project.root, one)?.name === member),
  );
  const chosen = members.length > 0 ? named : workspace.filter((member) => scriptsIn(member).includes(name));
  const known = chosen.filter((member) => member !== undefined).filter((member) => scriptsIn(member).includes(name));
  return known.length === chosen.length ? known.map((member) => ({ folder: member, name, args })) : undefined;
}

/** A package manager's command line: a script, and the workspace's members that it is for. */
interface ScriptLine extends Omit<Call, 'folder'> {
  members: string[];
  all: boolean;
}

function readCall(program: string, [, ...words]: string[]): ScriptLine | undefined {
  const call: ScriptLine = { name: '', args: [], members: [], all: false };
  const memberFlag = program === 'npm' ? /^(-w|--workspace)(=|$)/ : /^(-F|--filter|workspace)(=|$)/;
  let explicit = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') return call.name ? { ...call, args: [...call.args, ...words] } : undefined;
    if (call.name && program !== 'npm') return { ...call, args: [word, ...words] };
    if (memberFlag.test(word)) call.members.push(/=(.*)/s.exec(word)?.[1] ?? words.shift() ?? '');
    else if (/^(-r|--recursive|-ws|--workspaces|workspaces)$/.test(word)) call.all = true;
    else if (harmlessFlag.test(word)) continue;
    else if (!explicit && !call.name && /^(run|run-script|--run)$/.test(word)) explicit = true;
    else if (word.startsWith('-')) return undefined;
    else if (call.name) call.args.push(word);
    else if (!explicit && /^(t|tst|test)$/.test(word)) call.name = 'test';
    else if (explicit || (program !== 'npm' && !/^(install|audit|exec|add|pack|publish)$/.test(word))) call.name = word;
    else return undefined;
  }
  return call.name ? call : undefined;
}

/** The scripts that npm-run-all is given, one after the other. */
function listedCalls(words: string[], folder: string, scripts: string[]): Call[] | undefined {
  const patterns = words.filter((word) => !runAllFlag.test(word));
  const slashed = (name: string): string => name.replaceAll(':', '/');
  const groups = patterns.map((pattern) =>
    scripts.filter((name) => picomatch.isMatch(slashed(name), slashed(pattern))),
  );
  const names = groups.flat();
  const isUnderstood = groups.every((group) => group.length > 0) && !names.some((name) => serverScript.test(name));
  return isUnderstood ? names.map((name) => ({ folder, name, args: [] })) : undefined;
}

function pnpmGlobs(root: string, folder: string): string[] | undefined {
  const text = readText(root, folder, 'pnpm-workspace.yaml');
  return text ? (parseYaml(text, { logLevel: 'silent' }) as { packages?: string[] } | null)?.packages : undefined;
}

/** The folders of the workspace that `folder` belongs to. */
function workspaceMembers(folder: string, { root, manifests }: ProjectFiles): string[] {
  for (const above of upwards(folder)) {
    const declared = readPackage(root, above)?.workspaces;
    const globs = (Array.isArray(declared) ? declared : declared?.packages) ?? pnpmGlobs(root, above);
    if (!globs?.length) continue;
    const from = (glob: string): string => path.posix.join(above, glob.replace(/^!/, '')).replace(/\/$/, '');
    const ignore = globs.filter((glob) => glob.startsWith('!')).map(from);
    const isMember = picomatch(globs.filter((glob) => !glob.startsWith('!')).map(from), { ignore });
    return foldersOf('package.json', manifests).filter((member) => member !== above && isMember(member));
  }
  return [];
}
