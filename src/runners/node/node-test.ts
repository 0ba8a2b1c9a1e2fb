import { statSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import picomatch from 'picomatch';
import { installedPath } from '../../workspace/installation.js';
import { escapeRegExp } from '../../workspace/text.js';
import { filesIn, foldersOf, readIn } from '../folder.js';
import type { Launch, Runner, Setup } from '../runner.js';
import { dropFlags, joinWords, programName } from '../shell.js';
import type { Rerun } from '../test-run.js';
import { storesSnapshots } from '../updating.js';
import { hookNodeWithCoverage, nodeOption, warmNode } from './hooks.js';
import { javaScriptTest } from './package.js';

const program = /^(node|tsx)$/;
const usualReporter = '--test-reporter=tap';
const usesNodeTest = /['"](node:test|(node:)?assert(\/strict)?)['"]/;
const foundByNode = /(^|\/)test\/.*\.[cm]?js$|(^|[/._-])test\.[cm]?js$|(^|\/)test-[^/]*\.[cm]?js$/;
const takesValue =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file|tsconfig|disable-warning|test-(concurrency|timeout|shard|isolation|skip-pattern|global-setup)))$/;

export const nodeTest: Runner = {
  name: 'node:test',

  detect(folder) {
    if (folder.path !== '.' && !folder.files.includes('package.json')) return undefined;
    const packages = foldersOf('package.json', folder.files);
    const tests = folder.files
      .filter((file) => javaScriptTest.test(file) && !packages.some((inner) => file.startsWith(`${inner}/`)))
      .filter((file) => usesNodeTest.test(readIn(folder, file)));
    if (tests.length === 0) return undefined;
    return joinWords(['node', '--test', ...(tests.every((file) => foundByNode.test(file)) ? [] : tests)]);
  },

  recognises: (words, script) =>
    program.test(programName(words[0])) &&
    (words.includes('--test') || (/['"]node:test['"]/.test(script) && !/\brun\(\{/.test(script))),

  prepare,
  takesGuesses: 'file',

  // With this flag, later versions of Node.js load no hook in their first process.
  warm: (launch) => (launch.words?.includes('--test') ? undefined : warmNode(launch)),

  // Node.js refuses a reporter without a destination beside ours, and before version 18.15 it refuses ours.
  mend({ env: { NODE_OPTIONS = '' } }, output) {
    const refusesAll = /--test-reporter\S* is not allowed in NODE_OPTIONS/.test(output);
    if (!refusesAll && !/'--test-reporter' must match the number/.test(output)) return undefined;
    const mended = NODE_OPTIONS.replace(refusesAll ? /--test-reporter[\w-]*=("[^"]*"|\S+)/g : usualReporter, '');
    return mended === NODE_OPTIONS ? undefined : { env: { NODE_OPTIONS: mended } };
  },

  dialect: {
    start: program,
    harmless: /^--(test|test-force-exit|experimental-test-coverage|no-warnings|enable-source-maps|max-old-space-size)$/,
    harmlessWithValue: /^--test-(reporter(-destination)?|concurrency|timeout)$/,
    finds: javaScriptTest,
  },
};

function prepare(launch: Launch): Setup {
  const reporter = pathToFileURL(installedPath('runtime', 'runners', 'node', 'node-test-reporter.mjs')).href;
  const reportTo = (destination: string): string[] => [
    nodeOption('--test-reporter', reporter),
    nodeOption('--test-reporter-destination', destination),
  ];
  if (!launch.words) {
    // The command may read its own output, so the usual reporter stays.
    const usual = `${usualReporter} --test-reporter-destination=stdout`;
    const options = [...reportTo(path.join(launch.scratch, 'account.txt')), usual];
    return { env: hookNodeWithCoverage(launch, options) };
  }
  const words = dropFlags(
    launch.words,
    /^--(watch|test-update-snapshots)$/,
    /^--(test-reporter(-destination)?|watch-path)$/,
  );
  if (storesSnapshots(launch.env)) words.splice(1, 0, '--test-update-snapshots');
  const env = hookNodeWithCoverage(launch, reportTo('stdout'));
  return { env, words: launch.only ? narrow(words, launch.only, launch) : words };
}

function narrow(command: string[], only: Rerun[], launch: Launch): string[] {
  const words = dropFlags(command, /^--experimental-test-coverage$/, /^--test-(name-pattern|coverage-\w+)$/);
  const isPath = (word: string, index: number): boolean =>
    index > 0 && !word.startsWith('-') && !takesValue.test(words[index - 1] ?? '');
  const paths = words.filter(isPath);
  const flags = words.filter((word, index) => !isPath(word, index));
  const files = filesToRun(only, paths, launch).map((file) => `./${file}`);
  const names = only.every((test) => test.names.length > 0) ? new Set(only.flatMap((test) => test.names)) : [];
  const patterns = [...names].map((name) => `--test-name-pattern=^${escapeRegExp(name).replaceAll('\0', '\\0')}$`);
  // One file needs no process to watch over it.
  const runsAlone = files.length === 1 && patterns.length > 0 && !flags.some((flag) => flag.startsWith('--test-'));
  const kept = runsAlone ? flags.filter((flag) => flag !== '--test') : flags;
  return [...kept, ...patterns, ...(files.length > 0 ? files : paths)];
}

/** The files of these tests that a command with these paths reaches, relative to its folder. */
function filesToRun(only: Rerun[], written: string[], { root, cwd }: Launch): string[] {
  const relative = (file: string): string => path.relative(cwd, path.resolve(cwd, file)).split(path.sep).join('/');
  const paths = written.map(relative);
  const isListed = (file: string): boolean =>
    paths.length === 0 ||
    paths.some((one) => !one || file === one || file.startsWith(`${one}/`) || picomatch.isMatch(file, one));
  const testFile = paths.length > 0 ? /\.[cm]?[jt]s$/ : foundByNode;
  const filesOf = (unit: string): string[] => {
    if (!statSync(unit, { throwIfNoEntry: false })?.isDirectory()) return [relative(unit)];
    return filesIn(unit)
      .map(relative)
      .filter((file) => testFile.test(file));
  };
  const inSuite = only.filter(({ unit, isGuess }) => !isGuess || testFile.test(unit));
  return [...new Set(inSuite.map(({ unit }) => path.join(root, unit)))].flatMap(filesOf).filter(isListed);
}
