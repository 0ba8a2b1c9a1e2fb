import type { Ecosystem } from '../ecosystem.js';

/** It has no runner: its tests run by a given command, and report through `testReport`. */
export const java: Ecosystem = {
  name: 'java',
  sources: /\.java$/,
  runners: [],
  sandbox: { toolchains: { home: '.m2/repository .sdkman .jenv' } },
  effects: {
    calls:
      /\b(?:Files\.(?!read|exists|is)\w+|File(?:Writer|OutputStream|Channel|Utils)|RandomAccessFile|PrintWriter|ProcessBuilder|getRuntime|\w*Socket\w*|Http\w+|URL|\w*Connection|DriverManager)\b|\.(?:delete\w*|renameTo|mkdirs?)\(/,
  },
};
