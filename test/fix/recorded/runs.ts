import path from 'node:path';
import { makeFolder, makeRepository, writeFiles } from '../../support/repository.js';
import { stoppedOllamaHost } from '../../support/scripted-ollama.js';
import {
  block,
  feeProject,
  feeReply,
  feeSource,
  feeTest,
  labelReply,
  nodeTests,
  rightReply,
  twoRed,
} from '../fixture.js';

const fixedSource = feeSource.replace('n - 2', 'n + 2');
const everyProposer = { proposers: undefined };
const fittedReply = feeReply('if (n === 3) return 5;\n  return n - 2;');
const wrongReplies = (count: number) => Array.from({ length: count }, (_, n) => feeReply(`return n * ${n + 11};`));

/** Aborts the front's signal of that name at the first event that matches. */
function aborting(signal: 'cancel' | 'stopSearch', matches) {
  const controller = new AbortController();
  return { [signal]: controller.signal, report: (event) => matches(event) && controller.abort() };
}

/** Scripted fixes that, between them, reach every outcome and every result of an attempt. */
export const runs = {
  'the first reply is right': () => ({ chat: rightReply }),

  'wrong replies are fed back, and a repeat is not tested': () => {
    const [wrong, other] = wrongReplies(2);
    return { chat: [wrong, other, wrong, rightReply] };
  },

  'no reply is of use': () => ({
    chat: [
      'I would add two.',
      feeReply('return n - 2;'),
      { chunks: [rightReply], end: 'length' },
      feeReply('return n +* 2;'),
      feeReply('return n;'),
    ],
  }),

  'replies need what the user has not allowed': () => ({
    chat: [
      `fee.test.js:\n${block(feeTest.replace('5', '1'))}`,
      feeReply(`return require('node:child_process') && n + 2;`),
    ],
  }),

  'a reply breaks another test': () => ({
    files: { 'fee.test.js': nodeTests(feeTest, `test('zero', () => assert.notStrictEqual(fee(0), 8));`) },
    chat: [feeReply('return 8 - n;'), rightReply],
    request: { tests: ['fee adds two'] },
  }),

  'a reply passes by emptying the test': () => ({
    files: {
      'fee.js': feeSource.replace('n - 2', '[n - 2]'),
      'fee.test.js': nodeTests(`test('fees', () => {\n  for (const one of fee(3)) assert.strictEqual(one, 5);\n});`),
    },
    chat: [feeReply('return [];')],
  }),

  'a fitted patch gives way to a better one': () => ({ chat: [fittedReply, rightReply] }),

  'a fitted patch is offered after four more turns': () => ({
    chat: [fittedReply, 'No idea.'],
    request: { maxCalls: 20 },
  }),

  'the smallest patch comes before the full one': () => ({
    chat: feeReply('if (n > 99) {\n    n = Math.round(n);\n  }\n  return n + 2;'),
  }),

  'a patch that the user has seen is not offered again': () => ({
    chat: [rightReply, feeReply('return 2 + n;')],
    request: {
      seenPatches: [
        'diff --git a/fee.js b/fee.js\n--- a/fee.js\n+++ b/fee.js\n@@ -1,6 +1,6 @@\n // Fees are in cents.\n' +
          ' function fee(n) {\n-  return n - 2;\n+  return n + 2;\n }\n \n function label() {\n',
      ],
    },
  }),

  'a template passes, and the model is not waited for': () => ({
    chat: feeReply('return Math.abs(n) + 2;'),
    request: everyProposer,
  }),

  'rewrite and retype share few calls': () => ({
    chat: feeReply('return n - 2;'),
    generate: [' n * 7;', ' n * 8;', ' * 9;', ' n + 2;'],
    request: { proposers: ['rewrite', 'retype'], maxCalls: 10 },
  }),

  'an endless loop is timed out': () => ({
    generate: [' (() => { for (;;); })();', ' return n + 2;'],
    request: { proposers: ['retype'], maxCalls: 2 },
  }),

  'a second patch builds on a partial one': () => ({ files: twoRed, chat: [rightReply, labelReply] }),

  'a partial patch is all that is found': () => ({ files: twoRed, chat: [rightReply, 'No idea.'] }),

  'a panic hides a second red test': () => {
    const first = 'func First(ns []int) int {\n\treturn ns[1]\n}';
    const double = 'func Double(n int) int {\n\treturn n + 2\n}';
    const check = (name, test) => `func Test${name}(t *testing.T) {\n\tif ${test} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
    const root = makeRepository({
      'go.mod': 'module example.com/a\n\ngo 1.18\n',
      'a.go': `package a\n\n${first}\n\n${double}\n`,
      'a_test.go': `package a\n\nimport "testing"\n\n${check('First', 'First([]int{7}) != 7')}\n${check('Double', 'Double(4) != 8')}`,
    });
    return { root, chat: [first.replace('[1]', '[0]'), double.replace('+', '*')].map((code) => block(code, 'go')) };
  },

  'the tests never load the suspect': () => {
    const files = { '.gitignore': 'built.js\n', 'fee.test.js': nodeTests(feeTest).replace('./fee', './built') };
    const root = makeRepository({ ...feeProject, ...files });
    writeFiles(root, { 'built.js': feeSource });
    return { root, chat: rightReply, request: { maxCalls: 20 } };
  },

  'the tests are green': () => ({ files: { 'fee.js': fixedSource }, chat: rightReply }),

  'a test passes every third time': () => {
    const folder = makeFolder();
    const counter = JSON.stringify(path.join(folder, 'runs'));
    const toss = `const fs = require('node:fs');\ntest('toss', () => { fee(1); fs.appendFileSync(${counter}, 'x'); assert.ok(fs.statSync(${counter}).size % 3 === 0); });`;
    return {
      files: { 'fee.test.js': nodeTests(toss) },
      chat: wrongReplies(4),
      front: { granted: [{ kind: 'folder', target: folder }] },
      request: { testCommand: 'node --test' },
    };
  },

  'patches pass only at times': () => {
    const folder = makeFolder();
    const once = (name) => {
      const file = JSON.stringify(path.join(folder, name));
      return `function ${name}() { return fs.existsSync(${file}) ? 0 : (fs.writeFileSync(${file}, ''), 2); }`;
    };
    return {
      files: { 'fee.js': `${feeSource}const fs = require('node:fs');\n${once('first')}\n${once('second')}\n` },
      chat: [feeReply('return n + first();'), feeReply('return n + second();'), rightReply],
      front: { granted: [{ kind: 'folder', target: folder }] },
    };
  },

  'the server is down, and a template passes': async () => ({
    request: { host: await stoppedOllamaHost(), ...everyProposer },
  }),

  'the server is down, and only the model may propose': async () => ({ request: { host: await stoppedOllamaHost() } }),

  'the server fails partway': () => ({ chat: [feeReply('return n;'), { chunks: [rightReply], error: 'it crashed' }] }),

  'the time limit ends a reply': () => ({ chat: { end: 'hang' }, request: { timeLimitMs: 12_000 } }),

  'the user stops the search after a pass': () => ({
    chat: [fittedReply, { end: 'hang' }],
    front: aborting('stopSearch', (event) => event.attempt?.result === 'passed'),
  }),

  'the user cancels after an attempt': () => ({
    chat: [...wrongReplies(1), { end: 'hang' }],
    front: aborting('cancel', (event) => event.kind === 'attempt'),
  }),

  'the named test does not exist': () => ({ chat: rightReply, request: { tests: ['refunds'] } }),
};

/** What a user or a script can see of a fix, without what differs from one machine to the next. */
export function recordOf({ outcome, errorCode, message, attempts, proposals, notes, model }) {
  const steady = (text) => text.replace(/127\.0\.0\.1:\d+/g, 'HOST').replace(/after \d+ s/g, 'after N s');
  return {
    outcome: errorCode ? `${outcome} (${errorCode})` : outcome,
    message: steady(message),
    calls: model.calls,
    attempts: attempts.map(({ number, proposer, result, detail, usedFeedback }) =>
      steady(`${number}. ${proposer}${usedFeedback ? ' with feedback' : ''}, ${result}: ${detail}`),
    ),
    proposals: proposals.map(({ proposer, attempt, patch, proof, notes }) => ({
      from: `${proposer}, attempt ${attempt}`,
      lines: patch.split('\n').filter((line) => /^[-+] /.test(line) || /^[-+]\t/.test(line)),
      fixed: proof.fixed,
      stillRed: proof.stillRed,
      notes: notes.map(({ kind }) => kind),
    })),
    notes: notes.map(({ kind }) => kind),
  };
}
