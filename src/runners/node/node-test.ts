import { statSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import picomatch from 'picomatch';
import { installedPath } from '../../workspace/installation.js';
import { escapeRegExp } from '../../workspace/text.js';
import { filesIn, readIn } from '../folder.js';
import { addNodeOption, hookNodeWithCoverage } from './hooks.js';
import { isJavaScriptTest } from './package.js';
import type { Launch, Runner } from '../runner.js';
import { dropFlags, joinWords, programName } from '../shell.js';

export const nodeTest: Runner = {
  name: 'node:test',
  language: 'javascript',

  detect(folder) {
    const packages = folder.files.filter((file) => file.endsWith('/package.json')).map((file) => file.slice(0, -12));
    if (folder.path !== '.' && !folder.files.includes('package.json')) return undefined;
    const own = folder.files.filter(
      (file) => isJavaScriptTest(file) && !packages.some((inner) => file.startsWith(inner)),
    );
    const tests = own.filter((file) => /['"](node:test|(node:)?assert(\/strict)?)['"]/.test(readIn(folder, file)));
    if (tests.length === 0) return undefined;
    return joinWords(['node', '--test', ...(tests.every((file) => foundByNode.test(file)) ? [] : tests)]);
  },

  recognises: (words, script) =>
    /^(node|tsx)$/.test(programName(words[0])) &&
    (words.includes('--test') || (/['"]node:test['"]/.test(script) && !/\brun\(\{/.test(script))),

  prepare(launch) {
    hookNodeWithCoverage(launch);
    const reporter = pathToFileURL(installedPath('runtime', 'runners', 'node', 'node-test-reporter.mjs')).href;
    addNodeOption(launch, '--test-reporter', reporter);
    if (!launch.words) {
      // The command may read its own output, so the usual reporter stays.
      addNodeOption(launch, '--test-reporter-destination', path.join(launch.scratch, 'account.txt'));
      launch.env.NODE_OPTIONS += ` ${usualReporter} --test-reporter-destination=stdout`;
      return undefined;
    }
    addNodeOption(launch, '--test-reporter-destination', 'stdout');
    launch.words = dropFlags(
      dropFlags(launch.words, /^--(test-reporter(-destination)?|watch-path)$/, true),
      /^--(watch|test-update-snapshots)$/,
    );
    if (launch.only) narrow(launch, launch.words);
    return undefined;
  },

  // Node.js refuses a reporter without a destination beside ours, and before version 18.15 it refuses ours.
  mend({ env }, output) {
    const options = env.NODE_OPTIONS ?? '';
    if (/'--test-reporter' must match the number/.test(output)) env.NODE_OPTIONS = options.replace(usualReporter, '');
    if (/--test-reporter\S* is not allowed in NODE_OPTIONS/.test(output)) {
      env.NODE_OPTIONS = options.replace(/--test-reporter[\w-]*=("[^"]*"|\S+)/g, '');
    }
    return (env.NODE_OPTIONS ?? '') !== options;
  },
};

const usualReporter = '--test-reporter=tap';

const foundByNode = /(^|\/)test\/.*\.[cm]?js$|(^|[/._-])test\.[cm]?js$|(^|\/)test-[^/]*\.[cm]?js$/;
const takesValue =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file|tsconfig|disable-warning|test-(concurrency|timeout|shard|isolation|skip-pattern|global-setup)))$/;

function narrow(launch: Launch, command: string[]): void {
  const only = launch.only ?? [];
  const words = dropFlags(
    dropFlags(command, /^--test-(name-pattern|coverage-\w+)$/, true),
    /^--experimental-test-coverage$/,
  );
  const isPath = (word: string, index: number): boolean =>
    index > 0 && !word.startsWith('-') && !takesValue.test(words[index - 1] ?? '');
  const relative = (file: string): string => path.relative(launch.cwd, file).split(path.sep).join('/');
  const paths = words.filter(isPath).map((word) => relative(path.resolve(launch.cwd, word)));
  const isListed = (file: string): boolean =>
    paths.length === 0 ||
    paths.some((one) => !one || file === one || file.startsWith(`${one}/`) || picomatch.isMatch(file, one));
  const units = [...new Set(only.map(({ unit }) => path.join(launch.root, unit)))];
  const isTest = (file: string): boolean => (paths.length > 0 ? /\.[cm]?[jt]s$/ : foundByNode).test(file);
  const files = units
    .flatMap((unit) =>
      statSync(unit, { throwIfNoEntry: false })?.isDirectory()
        ? filesIn(unit).map(relative).filter(isTest)
        : [relative(unit)],
    )
    .filter(isListed);
  const reached = files.length > 0;
  const names = only.every((test) => test.names.length > 0) ? new Set(only.flatMap((test) => test.names)) : [];
  const patterns = [...names].map((name) => `--test-name-pattern=^${escapeRegExp(name).replaceAll('\0', '\\0')}$`);
  const flags = words.filter((word, index) => !isPath(word, index));
  const [file] = files;
  // One file needs no process to watch over it.
  if (reached && file && files.length === 1 && [...names].length > 0 && !flags.some((flag) => /^--test-/.test(flag))) {
    launch.words = [...flags.filter((flag) => flag !== '--test'), ...patterns, `./${file}`];
  } else launch.words = [...flags, ...patterns, ...(reached ? files.map((one) => `./${one}`) : words.filter(isPath))];
}
