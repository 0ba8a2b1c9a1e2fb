import type { Ecosystem } from '../ecosystem.js';
import { gradle, gradleProgram, gradleScript, respellGradle } from './gradle.js';
import { keepMavenOffline, maven, mavenProgram, respellMaven } from './maven.js';
import { missingDependency } from './missing.js';
import { javaSandbox } from './sandbox.js';

export const java: Ecosystem = {
  name: 'java',
  sources: /\.java$/,
  runners: [maven, gradle],
  manifests: new RegExp(`(^|/)pom\\.xml$|${gradleScript.source}`),
  commands: {
    programs: new RegExp(`${mavenProgram.source}|${gradleProgram.source}`),
    respell: (words) => respellGradle(respellMaven(words)),
  },
  prepare: keepMavenOffline,
  faults: { missingDependency },
  sandbox: javaSandbox,
  canaries: {
    files: /\.java$/,
    failing: (source, _mark, word) =>
      Buffer.concat([source, Buffer.from(`\nclass ${word.replace(/\W/g, '_')} { int word = "${word}"; }\n`)]),
  },
  effects: {
    calls:
      /\b(?:Files\.(?!read|exists|is)\w+|File(?:Writer|OutputStream|Channel|Utils)|RandomAccessFile|PrintWriter|ProcessBuilder|getRuntime|\w*Socket\w*|Http\w+|URL|\w*Connection|DriverManager)\b|\.(?:delete\w*|renameTo|mkdirs?)\(/,
  },
};
