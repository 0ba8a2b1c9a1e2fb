import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { escapeRegExp } from '../../workspace/text.js';
import { findOnPath, type Folder, foldersOf, readIn, readText, relativeTo, searchPath } from '../folder.js';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags, joinWords, programName } from '../shell.js';
import type { Rerun } from '../test-run.js';
import { storesSnapshots } from '../updating.js';
import { batchGo } from './batch.js';
import { listenToGo } from './events.js';
import { modulesOnDisk } from './modules.js';

const takesValue =
  /^--?(p|C|o|run|tags|timeout|count|cpu|parallel|skip|shuffle|mod|modfile|exec|vet|overlay|bench|benchtime|cover(mode|pkg|profile)|(ld|gc|asm)flags)$/;

export const goTest: Runner = {
  name: 'go test',

  detect(folder) {
    if (!folder.files.some((file) => file.endsWith('_test.go'))) return undefined;
    const patterns = [...(folder.files.includes('go.mod') ? ['./...'] : []), ...workspacePatterns(folder)];
    return patterns.length > 0 ? joinWords(['go', 'test', ...patterns]) : undefined;
  },

  recognises: (words) => programName(words[0]) === 'go' && words[1] === 'test',

  prepare,
  batch: batchGo,
  takesGuesses: 'definition',

  dialect: {
    start: /^test$/,
    harmless: /^--?(v|race|cover|json|failfast)$/,
    harmlessWithValue: /^--?(p|count|timeout|parallel|shuffle|vet|cover(mode|pkg|profile))$/,
  },
};

/** `./...` stops at a module's border, so each of the workspace's modules below needs a pattern. */
function workspacePatterns(folder: Folder): string[] {
  const words = readIn(folder, 'go.work')
    .replace(/\/\/.*/g, '')
    .split(/[\s()"]+/);
  const used = words.map((word) => path.posix.normalize(`${word}/`));
  const modules = foldersOf('go.mod', folder.files).filter((module) => module !== '.' && used.includes(`${module}/`));
  return modules.map((module) => `./${module}/...`);
}

function prepare(launch: Launch): Setup {
  const { words, only } = launch;
  const own = modulesOnDisk(launch).map(({ name }) => `${name}/...`);
  if (!words && own.length === 0) return {};
  const has = (flag: RegExp): boolean => words?.some((word) => flag.test(word)) ?? false;
  const profile = path.join(launch.scratch, 'go.cover');
  const flags = ['-json'];
  // A cached result is no evidence that a test is not flaky.
  if (!has(/^--?count/)) flags.push('-count=1');
  if (launch.coverage && own.length > 0 && !has(/^-cover/)) {
    flags.push(`-coverpkg=${own.join(',')}`, `-coverprofile=${profile}`);
  }
  const listener = listenToGo(launch, profile);
  if (!words) return { listener, env: shimGo(launch, flags) };
  const [go = 'go', , ...args] = dropFlags(words, /^--?(json|failfast|update)$/);
  const chosen = [go, 'test', ...flags, ...(only ? narrow(args, only, launch) : args)];
  if (!storesSnapshots(launch.env)) return { listener, words: chosen };
  const env = { UPDATE_SNAPS: 'true', UPDATE_SNAPSHOTS: 'true' };
  return {
    listener,
    env,
    words: [...chosen, ...(only?.every((test) => takesUpdate(test, launch)) ? ['-update'] : [])],
  };
}

/** Golden files are stored by a flag that each package declares, or gets from a library. Any other would refuse it. */
function takesUpdate({ unit }: Rerun, { root }: Launch): boolean {
  const folder = path.join(root, unit.endsWith('.go') ? path.dirname(unit) : unit);
  const tests = namesIn(folder).filter((name) => name.endsWith('_test.go'));
  return tests.some((name) =>
    /flag\.Bool(Var)?\([^)]*"update"|\/(golden|goldie(\/v\d)?)"/.test(readText(folder, name)),
  );
}

function narrow(command: string[], only: Rerun[], { root, cwd }: Launch): string[] {
  const end = command.includes('-args') ? command.indexOf('-args') : command.length;
  // A guess must not undo the command's own choice of tests.
  if (only.some(({ isGuess }) => isGuess) && command.some((word) => /^--?run\b/.test(word))) return command;
  const names = only.every((test) => test.names.length > 0) ? [...new Set(only.flatMap((test) => test.names))] : [];
  const run = names.length > 0 ? [`-run=^(${names.map(escapeRegExp).join('|')})$`, '-vet=off'] : [];
  const args = names.length > 0 ? dropFlags(command.slice(0, end), /^--?run$/, /^--?run$/) : command.slice(0, end);
  // Files on the command line are a package of their own, which a folder would not name.
  const namesFiles = args.some((word) => word.endsWith('.go'));
  const mayLeaveOut = only.some(({ isGuess }) => isGuess) && !args.includes('./...');
  if (namesFiles || mayLeaveOut) return [...run, ...args, ...command.slice(end)];

  const flags = args.filter((word, index) => word.startsWith('-') || takesValue.test(args[index - 1] ?? ''));
  const folders = new Set(only.map(({ unit }) => path.join(root, unit.endsWith('.go') ? path.dirname(unit) : unit)));
  const packages = [...folders].map((folder) => (relativeTo(cwd, folder) ? `./${relativeTo(cwd, folder)}` : folder));
  return [...run, ...flags, ...packages, ...command.slice(end)];
}

/** GOFLAGS would also reach `go list` and `go vet`, so a `go` of our own adds the flags to `go test` alone. */
function shimGo({ env: { PATH }, scratch }: Launch, flags: string[]): NodeJS.ProcessEnv {
  const real = findOnPath('go', PATH);
  if (!real || process.platform === 'win32') return {};
  const folder = path.join(scratch, 'bin');
  const script = [
    '#!/bin/sh',
    `[ "$1" = test ] && [ -z "$CLOSED_LOOP_IN_GO" ] || exec ${joinWords([real])} "$@"`,
    `shift; CLOSED_LOOP_IN_GO=1 exec ${joinWords([real, 'test', ...flags])} "$@"`,
  ];
  mkdirSync(folder);
  writeFileSync(path.join(folder, 'go'), `${script.join('\n')}\n`, { mode: 0o700 });
  return { PATH: searchPath(folder, PATH) };
}
