import { runPython } from '../python.js';
import type { Language } from './language.js';

export const python: Language = {
  path: 'solution.py',
  documentation: /^ *("""|''')[^]*?\1 *\n/gm,
  assertions: (problem, source) => runPython('behaviour/assertions.py', { ...problem, source }),
  project: ({ entry_point: entry }, source, assertions) => ({
    '.closed-loop.json': '{ "testCommand": "python3 -m unittest" }\n',
    'solution.py': source,
    'test_solution.py': [
      'import unittest\nfrom solution import *\n\n\ndef check(candidate):',
      ...assertions.map((line) => `    ${line}`),
      `\n\nclass Task(unittest.TestCase):\n    def test_task(self):\n        check(${entry})\n`,
    ].join('\n'),
  }),
  async isRight(problem, source) {
    if (!(await runPython('behaviour/assertions.py', { ...problem, source, isWhole: true }))) return false;
    const unseen = await runPython<{ differing: number }>('fix-rate/unseen_inputs.py', { ...problem, patched: source });
    return unseen.differing === 0;
  },
};
