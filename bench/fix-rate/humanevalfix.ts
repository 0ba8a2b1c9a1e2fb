import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { makeRepository } from '../../test/support/repository.js';
import { verifyOutcome, type FixReport, type Task } from './measure.js';

export interface Problem {
  task_id: string;
  entry_point: string;
  prompt: string;
  buggy_solution: string;
  canonical_solution: string;
  test: string;
}

type Layout = (problem: Problem, solution: string) => Record<string, string>;

/** Some planted bugs never return. As in the data's own harness, a test fails after a few seconds. */
const testSeconds = 3;

const layouts: Record<string, Layout> = {
  Python: ({ prompt, test, entry_point: entry }, solution) => ({
    'solution.py': (prompt + solution).trimStart(),
    'test_solution.py': `from solution import *\n\n\n${test.replace(/^check\(\w+\)\s*$/m, '').trim()}\n\n\ndef test_${entry}():\n    check(${entry})\n`,
    'conftest.py': `import signal\n\nimport pytest\n\n\n@pytest.fixture(autouse=True)\ndef time_limit():\n    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("Timeout"))\n    signal.alarm(${testSeconds})\n    yield\n    signal.alarm(0)\n`,
  }),
  JavaScript: ({ prompt, test, entry_point: entry }, solution) => {
    const names = [...(prompt + solution).matchAll(/^(?:const|function) (\w+)/gm)].map(([, name]) => name).join(', ');
    const [call = '', check = ''] = /^(test\w+)\(\)\s*$/m.exec(test) ?? [];
    const body = test
      .replace(new RegExp(`^${check}\\(\\)\\s*$`, 'm'), '')
      .replaceAll('console.assert(', 'assert.ok(')
      .trim();
    const run = `vm.runInNewContext('check()', { check: ${call ? check : test.match(/^const (\w+)/m)?.[1]} }, { timeout: ${testSeconds * 1000} })`;
    return {
      'package.json': '{ "scripts": { "test": "node --test" } }\n',
      'solution.js': `${(prompt + solution).trim()}\n\nmodule.exports = { ${names} }\n`,
      'solution.test.js': `const assert = require('node:assert')\nconst { test } = require('node:test')\nconst vm = require('node:vm')\nconst { ${names} } = require('./solution')\n\n${body}\n\ntest('${entry}', () => ${run})\n`,
    };
  },
  Go: ({ prompt, test }, solution) => ({
    '.closed-loop.json': `{ "testCommand": "go test -timeout ${testSeconds}s ./..." }\n`,
    'go.mod': 'module example.com/task\n\ngo 1.20\n\nrequire github.com/stretchr/testify v1.9.0\n',
    'solution.go': goFile((prompt + solution).replace(/^import (\([^)]*\)|".*")\n/gm, '')),
    'solution_test.go': goFile(test),
  }),
};

export function humanEvalFixTasks(file: string): Task[] {
  const problems = fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line): Problem => JSON.parse(line));
  return problems.map((problem) => ({
    id: problem.task_id,
    async open(cli) {
      const language = problem.task_id.split('/')[0];
      const layOut = async (solution: string) => {
        const root = makeRepository(layouts[language](problem, solution));
        if (language !== 'Go') return root;
        await execa('go', ['mod', 'tidy'], { cwd: root });
        // Whoever has seen a test go red has its libraries in Go's build cache.
        await execa('go', ['test', '-run', '^$', './...'], { cwd: root, reject: false });
        return root;
      };
      // The canonical solution gets a repository of its own, so that no history can give it away.
      if ((await verifyOutcome(cli, await layOut(problem.canonical_solution))) !== 'green')
        return 'not green with the canonical solution';
      const root = await layOut(problem.buggy_solution);
      if ((await verifyOutcome(cli, root)) === 'green') return 'green with the bug';
      return {
        root,
        assess: async (report) =>
          language === 'Python' && report.outcome === 'fixed' ? { differs: await differs(problem, root, report) } : {},
        close: async () => fs.rmSync(root, { recursive: true, force: true }),
      };
    },
  }));
}

async function differs(problem: Problem, root: string, { patch }: FixReport): Promise<boolean | undefined> {
  await execa('git', ['apply'], { cwd: root, input: patch ?? '' });
  const input = JSON.stringify({ ...problem, patched: fs.readFileSync(path.join(root, 'solution.py'), 'utf8') });
  const { stdout } = await execa('python3', [path.join(import.meta.dirname, 'unseen_inputs.py')], { input });
  const { compared, differing } = JSON.parse(stdout);
  return compared > 0 ? differing > 0 : undefined;
}

/** The rows list their imports loosely, and Go wants exactly those that are used. */
function goFile(code: string): string {
  const packages = [
    'bytes',
    'crypto/md5',
    'encoding/hex',
    'fmt',
    'math',
    'math/rand',
    'regexp',
    'sort',
    'strconv',
    'strings',
    'testing',
    'time',
    'unicode',
    'github.com/stretchr/testify/assert',
  ];
  const bare = code.replace(/\/\/.*/g, '');
  const used = packages.filter((name) => new RegExp(`\\b${path.posix.basename(name)}\\.[A-Z]`).test(bare));
  const imports = used.length > 0 ? `import (\n${used.map((name) => `    "${name}"\n`).join('')})\n\n` : '';
  return `package task\n\n${imports}${code.trim()}\n`;
}
