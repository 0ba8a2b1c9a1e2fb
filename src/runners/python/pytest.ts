import { readIn } from '../folder.js';
import { hookPython } from '../node/hooks.js';
import { configuresPytest, pythonCommand, pythonModule, pythonTests } from './project.js';
import type { Runner } from '../runner.js';
import { programName } from '../shell.js';

export const pytest: Runner = {
  name: 'pytest',
  language: 'python',

  async detect(folder) {
    const tests = pythonTests(folder);
    if (tests.length === 0) return undefined;
    const collected = tests.filter((file) => !/(^|\/)tests?\.py$/.test(file));
    if (!configuresPytest(folder)) {
      if (folder.files.includes('manage.py')) return undefined;
      const installed = collected.length > 0 && (await (await folder.interpreter())?.canImport('pytest'));
      const texts = installed ? [] : tests.slice(0, 50).map((file) => readIn(folder, file));
      const needed = texts.some((text) => /^(import pytest|from pytest|(async )?def test)/m.test(text));
      if (!installed && !needed) return undefined;
      if (collected.length === 0) return pythonCommand(folder, ['-m', 'pytest', ...tests]);
    }
    return pythonCommand(folder, ['-m', 'pytest']);
  },

  recognises: (words) => /^py\.?test(-3)?$/.test(programName(words[0])) || pythonModule(words) === 'pytest',

  prepare: hookPython,
};
