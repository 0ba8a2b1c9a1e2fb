import fs from 'node:fs';
import path from 'node:path';
import { root } from '../lab/checkout.mjs';
import { SetupError } from '../lab/report.mjs';

/**
 * The processes that run the named suites and test files. With no names, that is every suite but real-model.
 * A job's `needs` is `nothing`, `tools`, `editor` or `model`.
 */
export function planJobs(names, { grep, realModel }) {
  const suites = [...Object.keys(checks), ...testFolders()];
  const chosen = names.length > 0 ? names : suites.filter((suite) => suite !== 'real-model');
  const wanted = [...new Set(realModel ? [...chosen, 'real-model'] : chosen)];
  const isCheck = (name) => Object.hasOwn(checks, name);
  const filesOf = (name) => {
    const target = suites.includes(name) ? `test/${name}` : fromRoot(name);
    const files = testFolders()
      .flatMap(testFiles)
      .filter((file) => file === target || file.startsWith(`${target}/`));
    if (files.length > 0) return files;
    throw new SetupError(`"${name}" is no suite or test file. The suites are: ${suites.join(', ')}.`);
  };
  return [
    ...wanted.filter(isCheck).map((name) => ({ name, needs: 'nothing', args: checks[name] })),
    ...mochaJobs(new Set(wanted.filter((name) => !isCheck(name)).flatMap(filesOf)), grep ? ['--grep', grep] : []),
  ];
}

const checks = {
  lint: ['node_modules/eslint/bin/eslint.js', '.'],
  types: ['node_modules/typescript/bin/tsc'],
};

/** A larger folder is dealt out to several processes, so that it keeps no lane busy long after the others. */
const mostFilesOfJob = 15;

/** A folder's plain files share a process, and so its costly fixtures. A file that opens an editor runs alone. */
function mochaJobs(files, filter) {
  const groups = new Map();
  for (const file of files) {
    const name = needsOf(file) === 'editor' ? file : path.posix.dirname(file);
    groups.set(name, [...(groups.get(name) ?? []), file]);
  }
  return [...groups].flatMap(dealt).map(([name, members]) => {
    const runner = name.startsWith('test/editor/')
      ? ['--import', 'tsx', 'test/support/editor-host.ts']
      : ['node_modules/mocha/bin/mocha.js', '--exit', '--forbid-only', '--reporter', './scripts/suites/reporter.cjs'];
    return { name, needs: needsOf(members[0]), isMocha: true, args: [...runner, ...members, ...filter] };
  });
}

function dealt([name, files]) {
  const count = Math.ceil(files.length / mostFilesOfJob);
  return Array.from({ length: count }, (_, part) => [
    count === 1 ? name : `${name} ${part + 1}/${count}`,
    files.filter((_, index) => index % count === part),
  ]);
}

function needsOf(file) {
  if (file.startsWith('test/real-model/')) return 'model';
  return /^test\/(editor\/|e2e\/|package\/vsix)/.test(file) ? 'editor' : 'tools';
}

function testFolders() {
  const entries = fs.readdirSync(path.join(root, 'test'), { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory() && testFiles(entry.name).length > 0).map(({ name }) => name);
}

function testFiles(folder) {
  const names = fs.readdirSync(path.join(root, 'test', folder)).filter((name) => name.endsWith('.test.ts'));
  return names.sort().map((name) => `test/${folder}/${name}`);
}

function fromRoot(file) {
  return path.relative(root, path.resolve(root, file)).replaceAll(path.sep, '/');
}
