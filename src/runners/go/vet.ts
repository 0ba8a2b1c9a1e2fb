import type { Checker } from '../checker.js';

const error = /^(?:vet(?:\.exe)?: )?(\S.*?\.go):(\d+):(\d+): (.*(?:\n\t.*)*)/gm;

export const goVet: Checker = {
  name: 'go vet',
  command: /^go vet( |$)/,
  errorExitCodes: [1, 2],
  isAnonymous: true,
  read: (output) =>
    [...output.matchAll(error)].map(([, file = '', line, column, message = '']) => ({
      file,
      line: Number(line),
      column: Number(column),
      message,
      // A package that does not compile is not vetted, nor are those that import it.
      hidesOthers: true,
    })),
};
