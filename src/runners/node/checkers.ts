import path from 'node:path';
import type { Checker, Complaint } from '../checker.js';
import { readText } from '../folder.js';

/** Plain, or with `--pretty`. The reasons follow it, indented. */
const error = /^(\S.*?)(?:\((\d+),(\d+)\):|:(\d+):(\d+) -) error (TS\d+: .*(?:\n {2,}\S.*)*)/gm;
/** With an error of syntax, tsc checks no types. */
const syntaxError = /^TS(100[2-9]|101[0-2]|1109|1110|112[678]|113[4-7]|116[01]|138[12]|1434|17002|17008):/;

export const tsc: Checker = { name: 'tsc', command: /^(node \S*\/)?tsc( |$)/, errorExitCodes: [1, 2], read, emits };

export const vueTsc: Checker = { ...tsc, name: 'vue-tsc', command: /^vue-tsc( |$)/, emits: () => false };

function read(output: string): Complaint[] {
  const complaints = [...output.matchAll(error)].map(
    ([, file = '', line, column, prettyLine, prettyColumn, message = '']) => ({
      file,
      line: Number(line ?? prettyLine),
      column: Number(column ?? prettyColumn),
      message,
      hidesOthers: syntaxError.test(message),
    }),
  );
  // It gives up on a configuration that is wrong, and so has checked nothing.
  return complaints.some(({ file }) => /[jt]sconfig[^/]*\.json$/.test(file)) ? [] : complaints;
}

function emits(words: readonly string[], cwd: string): boolean {
  if (words.includes('--noEmit')) return words[words.indexOf('--noEmit') + 1] === 'false';
  const named = words.find(
    (word, index) => /^(-[pb]|--project|--build)$/.test(words[index - 1] ?? '') && word[0] !== '-',
  );
  const project = path.resolve(cwd, named ?? '.');
  const settings = readText(project.endsWith('.json') ? project : path.join(project, 'tsconfig.json'));
  return !/^[^/\n]*"noEmit"\s*:\s*true/m.test(settings);
}
