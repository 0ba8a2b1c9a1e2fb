import path from 'node:path';
import { hookPython } from './hooks.js';
import { pythonCommand, pythonModule, pythonTests } from './python-project.js';
import type { Runner } from './runner.js';
import { programName } from './step.js';

export const unittest: Runner = {
  name: 'unittest',
  language: 'python',

  detect(folder) {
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
    const options = [
      ...(start === '.' ? [] : ['-s', start]),
      ...(tests.some((file) => file.endsWith('_test.py')) ? ['-p', '*test*.py'] : []),
    ];
    return pythonCommand(folder, ['-m', 'unittest', ...(options.length > 0 ? ['discover', ...options] : [])]);
  },

  recognises: (words, script) =>
    pythonModule(words) === 'unittest' ||
    (/^python/.test(programName(words[0])) && /^\s*unittest\.main\(/m.test(script)),

  prepare: hookPython,
};
