import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { escapeRegExp } from '../../workspace/text.js';
import { findOnPath, readIn, relativeTo } from '../folder.js';
import { goModules, listenToGo } from './events.js';
import type { Launch, Runner } from '../runner.js';
import { dropFlags, joinWords, programName } from '../shell.js';

export const goTest: Runner = {
  name: 'go test',
  language: 'go',

  detect(folder) {
    if (!folder.files.some((file) => file.endsWith('_test.go'))) return undefined;
    if (folder.files.includes('go.mod')) {
      return joinWords(['go', 'test', './...', ...workspacePatterns(folder.files, readIn(folder, 'go.work'))]);
    }
    const patterns = workspacePatterns(folder.files, readIn(folder, 'go.work'));
    return patterns.length > 0 ? joinWords(['go', 'test', ...patterns]) : undefined;
  },

  recognises: (words) => programName(words[0]) === 'go' && words[1] === 'test',

  prepare(launch) {
    const profile = path.join(launch.scratch, 'go.cover');
    // A cached result is no evidence that a test is not flaky.
    const flags = ['-json', '-count=1'];
    if (launch.coverage && !launch.words?.some((word) => word.startsWith('-cover'))) {
      const own = goModules(launch).map(({ name }) => `${name}/...`);
      if (own.length > 0) flags.push(`-coverpkg=${own.join(',')}`, `-coverprofile=${profile}`);
    }
    if (launch.words) {
      const [go = 'go', , ...args] = dropFlags(launch.words, /^--?(json|failfast|update)$/);
      const counted = args.some((word) => /^--?count/.test(word)) ? flags.filter((flag) => flag !== '-count=1') : flags;
      launch.words = [go, 'test', ...counted, ...(launch.only ? narrow(args, launch) : args)];
    } else if (launch.manifests.some((file) => file.endsWith('go.mod'))) shimGo(launch, flags);
    else return undefined;
    return listenToGo(launch, profile);
  },
};

/** `./...` stops at a module's border, so each of the workspace's modules below needs a pattern. */
function workspacePatterns(files: readonly string[], work: string): string[] {
  const used = work
    .replace(/\/\/.*/g, '')
    .split(/[\s()"]+/)
    .map((word) => path.posix.normalize(`${word}/`));
  const modules = files.filter((file) => file.endsWith('/go.mod')).map((file) => file.slice(0, -'go.mod'.length));
  return modules.filter((module) => used.includes(module)).map((module) => `./${module}...`);
}

const takesValue =
  /^--?(p|C|o|tags|timeout|count|cpu|parallel|skip|shuffle|mod|modfile|exec|vet|overlay|bench|benchtime|cover(mode|pkg|profile)|(ld|gc|asm)flags)$/;

function narrow(command: string[], launch: Launch): string[] {
  const only = launch.only ?? [];
  const end = command.includes('-args') ? command.indexOf('-args') : command.length;
  const names = only.every((test) => test.names.length > 0) ? [...new Set(only.flatMap((test) => test.names))] : [];
  const args = names.length > 0 ? dropFlags(command.slice(0, end), /^--?run$/, true) : command.slice(0, end);
  const isFlag = (word: string, index: number): boolean =>
    word.startsWith('-') || takesValue.test(args[index - 1] ?? '') || /^--?run$/.test(args[index - 1] ?? '');
  const folders = only.map(({ unit }) => path.join(launch.root, unit.endsWith('.go') ? path.dirname(unit) : unit));
  const packages = [...new Set(folders)].map((folder) =>
    relativeTo(launch.cwd, folder) ? `./${relativeTo(launch.cwd, folder)}` : folder,
  );
  const run = names.length > 0 ? [`-run=^(${names.map(escapeRegExp).join('|')})$`, '-vet=off'] : [];
  // Files on the command line are a package of their own, which a folder would not name.
  const listsFiles = args.some((word) => word.endsWith('.go'));
  return [...run, ...(listsFiles ? args : [...args.filter(isFlag), ...packages]), ...command.slice(end)];
}

/** GOFLAGS would also reach `go list` and `go vet`, so a `go` of our own adds the flags to `go test` alone. */
function shimGo(launch: Launch, flags: string[]): void {
  const { PATH = '' } = launch.env;
  const real = findOnPath('go', PATH);
  if (!real || process.platform === 'win32') return;
  const folder = path.join(launch.scratch, 'bin');
  const script = [
    '#!/bin/sh',
    `[ "$1" = test ] && [ -z "$CLOSED_LOOP_IN_GO" ] || exec ${joinWords([real])} "$@"`,
    `shift; CLOSED_LOOP_IN_GO=1 exec ${joinWords([real, 'test', ...flags])} "$@"`,
  ];
  mkdirSync(folder);
  writeFileSync(path.join(folder, 'go'), `${script.join('\n')}\n`, { mode: 0o700 });
  launch.env.PATH = folder + path.delimiter + PATH;
}
