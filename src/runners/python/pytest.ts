import { readIn } from '../folder.js';
import type { Runner } from '../runner.js';
import { programName } from '../shell.js';
import { canImport } from './interpreter.js';
import {
  configuresPytest,
  hookPython,
  pythonCommand,
  pythonModule,
  pythonTest,
  pythonTests,
  warmPython,
} from './project.js';

const program = /^py\.?test(-3)?$/;
const needsPytest = /^(import pytest|from pytest|(async )?def test)/m;
/** A project that is written for pytest shows it in its first files. */
const mostRead = 50;

export const pytest: Runner = {
  name: 'pytest',

  async detect(folder) {
    const tests = pythonTests(folder);
    if (tests.length === 0) return undefined;
    const collected = tests.filter((file) => !/(^|\/)tests?\.py$/.test(file));
    if (!configuresPytest(folder)) {
      if (folder.files.includes('manage.py')) return undefined;
      const isInstalled = collected.length > 0 && (await canImport(folder.project, folder.path, 'pytest'));
      const isChosen = isInstalled || tests.slice(0, mostRead).some((file) => needsPytest.test(readIn(folder, file)));
      if (!isChosen) return undefined;
      if (collected.length === 0) return pythonCommand(folder, ['-m', 'pytest', ...tests]);
    }
    return pythonCommand(folder, ['-m', 'pytest']);
  },

  recognises: (words) => program.test(programName(words[0])) || pythonModule(words) === 'pytest',

  prepare: hookPython,
  warm: () => warmPython('pytest'),
  takesGuesses: 'definition',
  traces: 'each-test',
  dialect: {
    start: program,
    harmless:
      /^(-[qvxsl]+|-r[a-zA-Z]+|-n(\d+|auto)|--(exitfirst|showlocals|no-header|no-summary|disable-warnings|strict-markers|full-trace|cache-clear|ff|failed-first|cov|cov-branch|no-cov))$/,
    harmlessWithValue: /^(-[nprW]|--(tb|maxfail|durations|capture|timeout|junit-?xml|cov-report|log-(cli-)?level))$/,
    finds: pythonTest,
    // Left to itself, pytest finds all that it can be pointed at, and unittest's tests too.
    subsumes: (other, options) => other === 'unittest' || (other === 'pytest' && options.length === 0),
  },
};
