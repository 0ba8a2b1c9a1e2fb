import assert from 'node:assert';
import { createRequire } from 'node:module';
import { inspect } from 'node:util';
import vm from 'node:vm';
import { languageOf, type Language as Grammar } from '../../src/patch/languages.js';
import { descendants, withTree } from '../../src/patch/syntax.js';
import type { Problem } from '../fix-rate/humanevalfix.js';
import type { Assertion, Language } from './language.js';
import { recombined } from './recombined.js';

const path = 'solution.js';
const timeoutsMs = { call: 300, test: 3000 };

export const javascript: Language = {
  path,
  documentation: /\/\*[^]*?\*\/\s*/g,
  async assertions({ test }, source) {
    const lines = await withTree(languageOf(path) as Grammar, test, (root) =>
      descendants(root, ['expression_statement'])
        .filter(({ text, parent }) => text.startsWith('console.assert(') && parent?.parent?.type === 'arrow_function')
        .map(({ text }) => text),
    );
    return lines.map((code) => ({ code, result: resultOf(run(`${source}\n;${code}`).error) }));
  },
  project({ entry_point: entry }, source, assertions) {
    const names = [...source.matchAll(/^(?:const|function) (\w+)/gm)].map(([, name]) => name).join(', ');
    return {
      'package.json': '{ "scripts": { "test": "node --test" } }\n',
      [path]: `${source.trim()}\n\nmodule.exports = { ${names} }\n`,
      'solution.test.js': [
        `const assert = require('node:assert')\nconst { test } = require('node:test')`,
        `const { ${names} } = require('./solution')\n\ntest('${entry}', () => {`,
        ...assertions.map((code) => `  ${code.replace('console.assert(', 'assert.ok(')}`),
        '})\n',
      ].join('\n'),
    };
  },
  async isRight(problem, source) {
    if (run(`${source}\n;${wholeTest(problem)}`, timeoutsMs.test).error) return false;
    const { prompt, canonical_solution: canonical, entry_point: entry } = problem;
    return recombined(argumentsSeen(problem)).every((input) => {
      const call = `\n;${entry}(...${JSON.stringify(input)})`;
      const expected = run(prompt + canonical + call);
      if (expected.error) return true;
      const actual = run(source + call);
      return !actual.error && shown(actual.value) === shown(expected.value);
    });
  },
};

function run(code: string, timeout = timeoutsMs.call): { value?: unknown; error?: NodeJS.ErrnoException } {
  const globals = { console: { assert, log() {} }, module: {}, require: createRequire(import.meta.url) };
  try {
    return { value: vm.runInNewContext(code, globals, { timeout }) };
  } catch (error) {
    return { error: error as Error };
  }
}

function resultOf(error: NodeJS.ErrnoException | undefined): Assertion['result'] {
  if (!error) return 'passed';
  return error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error.name === 'ReferenceError' ? 'unusable' : 'failed';
}

/** Some rows define their test and never call it. */
function wholeTest({ test }: Problem): string {
  return /^test\w+\(\)/m.test(test) ? test : `${test}\n${/^const (\w+)/m.exec(test)?.[1]}()`;
}

function argumentsSeen(problem: Problem): unknown[][] {
  const { prompt, canonical_solution: canonical, entry_point: entry } = problem;
  const recorder = `(...args) => (argumentsSeen.push(JSON.stringify(args)), ${entry}(...args))`;
  const recording = `const argumentsSeen = []; ((${entry}) => {\n${wholeTest(problem)}\n})(${recorder}); argumentsSeen`;
  const { value = [] } = run(`${prompt}${canonical}\n;${recording}`, timeoutsMs.test);
  return (value as string[]).map((text) => JSON.parse(text));
}

/** Without the noise in a fraction's last digits, or the sign of a zero. */
function shown(value: unknown): string {
  const text = inspect(value, {
    depth: null,
    maxArrayLength: null,
    breakLength: Infinity,
    compact: true,
    sorted: true,
  });
  return text.replace(/\d+\.\d{7,}/g, (digits) => `${Number(Number(digits).toFixed(6))}`).replace(/-0(?![.\d])/g, '0');
}
