import path from 'node:path';
import { readIn } from '../folder.js';
import type { Runner } from '../runner.js';
import { programName } from '../shell.js';
import { hookPython, pythonCommand, pythonModule, pythonTests, warmPython } from './project.js';

export const unittest: Runner = {
  name: 'unittest',

  async detect(folder) {
    const tests = pythonTests(folder);
    if (tests.length === 0) return undefined;
    if (folder.files.includes('manage.py')) return pythonCommand(folder, ['manage.py', 'test']);

    // Discovery enters packages only, so it has to start in the last folder on the way that is not one.
    const startOf = (file: string): string => {
      const parent = path.posix.dirname(file);
      return parent !== '.' && folder.files.includes(`${parent}/__init__.py`) ? startOf(parent) : parent;
    };
    const starts = tests.map(startOf);
    const share = (start: string): number => starts.filter((other) => other === start).length;
    const [start = '.'] = [...new Set(starts)].sort((a, b) => share(b) - share(a));
    // One discovery has one start, so `tests/unit` and `tests/integration` each need their own.
    const others = tests
      .filter((file) => /^tests?\//.test(file) && !samples.test(file) && /TestCase\b/.test(readIn(folder, file)))
      .map(startOf);
    const pattern = tests.some((file) => file.endsWith('_test.py')) ? ['-p', '*test*.py'] : [];
    const commands = [...new Set([start, ...others])].map((one) => {
      const options = [...(one === '.' ? [] : ['-s', one]), ...pattern];
      return pythonCommand(folder, ['-m', 'unittest', ...(options.length > 0 ? ['discover', ...options] : [])]);
    });
    return (await Promise.all(commands)).join(' && ');
  },

  recognises: (words, script) =>
    pythonModule(words) === 'unittest' ||
    (/^python/.test(programName(words[0])) && /^\s*unittest\.main\(/m.test(script)),

  prepare: hookPython,
  warm: () => warmPython('unittest'),
  takesGuesses: 'definition',
  traces: 'each-test',
  dialect: {
    start: /^unittest$/,
    harmless: /^(discover|-[bcf]|--(buffer|catch|locals))$/,
    harmlessWithValue: /^--durations$/,
  },
};

const samples = /\/(\w*data|fixtures?|examples?|samples?|templates?|resources)\//;
