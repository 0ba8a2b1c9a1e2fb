import path from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { readText, upwards } from '../folder.js';
import { needsPackageManager, packageManager, readPackage } from './package.js';
import { joinWords, parseSteps, programName } from '../shell.js';
import type { Step } from '../test-plan.js';

export interface Packages {
  root: string;
  /** Root-relative folders that hold a package.json. */
  folders: readonly string[];
}

/** Replaces each call of a package script by that script's own steps, with its `pre` and `post` scripts. */
export function expandScripts(steps: readonly Step[], packages: Packages, depth = 0): Step[] {
  return steps.flatMap((step) => {
    const calls = step.words && depth < 8 ? callsOf(step.words, step.cwd, packages) : undefined;
    if (!calls?.length || calls.some((call) => needsPackageManager(packages.root, call.folder))) return [step];
    const inner = calls.flatMap((call) => stepsOf(call, packages.root));
    const withEnv = inner.map((one) => ({
      ...one,
      env: { ...step.env, ...one.env },
      via: [...(step.via ?? []), one.script?.name ?? ''],
    }));
    return expandScripts(withEnv, packages, depth + 1);
  });
}

interface Call {
  folder: string;
  name: string;
  args: string[];
}

function stepsOf({ folder, name, args }: Call, root: string): Step[] {
  const scripts = readPackage(root, folder)?.scripts ?? {};
  const modernYarn =
    packageManager(root, folder) === 'yarn' && upwards(folder).some((above) => readText(root, above, '.yarnrc.yml'));
  return (modernYarn ? [name] : [`pre${name}`, name, `post${name}`]).flatMap((part) => {
    const text = scripts[part];
    if (typeof text !== 'string' || !text.trim()) return [];
    const whole = part === name && args.length > 0 ? `${text} ${joinWords(args)}` : text;
    return parseSteps(whole, folder).map((step) => ({ ...step, script: { name: part, folder } }));
  });
}

/** Nothing, if the words are not a script call that we fully understand. */
function callsOf(words: string[], cwd: string, packages: Packages): Call[] | undefined {
  const program = programName(words[0]);
  const folder = upwards(cwd).find((above) => packages.folders.includes(above));
  if (folder === undefined) return undefined;
  const scriptsIn = (member: string): string[] => Object.keys(readPackage(packages.root, member)?.scripts ?? {});
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return listedCalls(words.slice(1), folder, scriptsIn(folder));
  if (!/^(npm|pnpm|yarn)$/.test(program) && !(program === 'node' && words[1] === '--run')) return undefined;

  const call = readCall(program, words.slice(1));
  if (!call) return undefined;
  const { name, args, members, all } = call;
  if (!all && members.length === 0) return scriptsIn(folder).includes(name) ? [{ folder, name, args }] : undefined;
  const workspace = workspaceMembers(folder, packages);
  // Builds of several packages have an order that only the package manager knows.
  if (all && !/^test/.test(name)) return undefined;
  const named = members.map((member) =>
    workspace.find(
      (one) => one === path.posix.join(folder, member) || readPackage(packages.root, one)?.name === member,
    ),
  );
  const chosen = members.length > 0 ? named : workspace.filter((member) => scriptsIn(member).includes(name));
  const known = chosen.filter((member) => member !== undefined).filter((member) => scriptsIn(member).includes(name));
  return known.length === chosen.length ? known.map((member) => ({ folder: member, name, args })) : undefined;
}

function readCall(
  program: string,
  words: string[],
): { name: string; args: string[]; members: string[]; all: boolean } | undefined {
  const call = { name: '', args: [] as string[], members: [] as string[], all: false };
  const memberFlag = program === 'npm' ? /^(-w|--workspace)(=|$)/ : /^(-F|--filter|workspace)(=|$)/;
  let explicit = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') return call.name ? { ...call, args: [...call.args, ...words] } : undefined;
    else if (call.name && program !== 'npm') return { ...call, args: [word, ...words] };
    else if (memberFlag.test(word))
      call.members.push(word.includes('=') ? word.replace(/^.*?=/, '') : (words.shift() ?? ''));
    else if (/^(-r|--recursive|-ws|--workspaces|workspaces)$/.test(word)) call.all = true;
    else if (/^(-s|--silent|-q|--quiet|--if-present|--parallel|--stream)$/.test(word)) continue;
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
  const patterns = words.filter(
    (word) =>
      !/^(-[spcln]|--(serial|sequential|parallel|silent|print-label|print-name|continue-on-error|aggregate-output))$/.test(
        word,
      ),
  );
  const slashed = (name: string): string => name.replaceAll(':', '/');
  const groups = patterns.map((pattern) =>
    scripts.filter((name) => picomatch.isMatch(slashed(name), slashed(pattern))),
  );
  const names = groups.flat();
  // A server that runs beside the tests never ends by itself.
  if (groups.some((group) => group.length === 0) || names.some((name) => /serve|start|watch|dev\b/.test(name)))
    return undefined;
  return names.map((name) => ({ folder, name, args: [] }));
}

function pnpmGlobs(root: string, folder: string): string[] | undefined {
  const text = readText(root, folder, 'pnpm-workspace.yaml');
  return text ? (parseYaml(text, { logLevel: 'silent' }) as { packages?: string[] } | null)?.packages : undefined;
}

/** The folders of the workspace that `folder` belongs to. */
function workspaceMembers(folder: string, { root, folders }: Packages): string[] {
  for (const above of upwards(folder)) {
    const declared = readPackage(root, above)?.workspaces;
    const globs = (Array.isArray(declared) ? declared : declared?.packages) ?? pnpmGlobs(root, above);
    if (!globs?.length) continue;
    const from = (glob: string): string => path.posix.join(above, glob.replace(/^!/, '')).replace(/\/$/, '');
    const ignore = globs.filter((glob) => glob.startsWith('!')).map(from);
    const isMember = picomatch(globs.filter((glob) => !glob.startsWith('!')).map(from), { ignore });
    return folders.filter((member) => member !== above && isMember(member));
  }
  return [];
}
