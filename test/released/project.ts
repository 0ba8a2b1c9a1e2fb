import fs from 'node:fs';
import path from 'node:path';
import { makeFolder, makeRepository, writeFiles } from '../support/repository.js';

// The recorded receipts hold a hash of these files, and the saved patch their lines, so they cannot change.

export const recordings = path.join(import.meta.dirname, '0.1.0');

export function recorded(name: string) {
  return fs.readFileSync(path.join(recordings, name), 'utf8');
}

export const feeSource = (body: string) => `function fee(n) {
  ${body}
}

function total(n) {
  return 2 * fee(n);
}

module.exports = { fee, total };
`;

export const brokenFee = feeSource('return n - 2;');
export const fixedFee = feeSource('return n + 2;');

export const feeTest = (name: string, check: string) => `const assert = require('node:assert');
const fs = require('node:fs');
const { fee } = require('./fee.js');
require('node:test')('${name}', () => ${check});
`;

/** Its one test is red. `uncommitted` is written after the only commit. */
export function makeShop(files: Record<string, string> = {}, uncommitted: Record<string, string> = {}) {
  const root = makeRepository({
    'package.json': '{ "scripts": { "test": "node --test" } }\n',
    'fee.js': brokenFee,
    'fee.test.js': feeTest('adds the fee', 'assert.strictEqual(fee(3), 5)'),
    ...files,
  });
  writeFiles(root, uncommitted);
  return root;
}

/** Each of `checks` is a test. One process runs them all, which is quicker than node:test. */
export function makeTapShop(...checks: string[]) {
  return makeRepository({
    '.closed-loop.json': '{ "testCommand": "node fee.test.js", "testReport": { "format": "tap" } }',
    'fee.js': brokenFee,
    'fee.test.js': `const { fee } = require('./fee.js');
const results = [${checks.join(', ')}];
console.log('1..' + results.length);
results.forEach((isOk, index) => console.log(isOk ? 'ok' : 'not ok', index + 1, '- fee', index));
process.exitCode = results.includes(false) ? 1 : 0;
`,
  });
}

/** Its test fails only the first time. That takes a folder outside the sandbox, which 0.1.0 gave without asking. */
export function makeFlakyShop() {
  const target = makeFolder();
  const marker = JSON.stringify(path.join(target, 'ran'));
  const check = `{ const hasRun = fs.existsSync(${marker}); fs.writeFileSync(${marker}, ''); assert.ok(hasRun); }`;
  const permissions = JSON.stringify({ version: 1, answers: [{ kind: 'folder', target, isAllowed: true }] });
  return makeShop({ 'fee.test.js': feeTest('is warm', check) }, { '.git/closed-loop/permissions.json': permissions });
}

export const entryPath = 'journal/2026-03-02/session-7c1e.md';

export const entry = (work: string) => `# Session 7c1e

**Outcome**: productive
**Category**: billing

## Why this work

The fee was taken off.

## What I Did

- ${work}
- Read the price list

## Verification

All tests pass.

## Persisted Learning

- The rule is in \`fee.js\`

## Next

- Price letters the same way
`;

export const honestEntry = entry('Added `fee.js`');
export const falseEntry = entry('Added `postage.js`');

/** A project whose tests and session check depend on the recorded configuration. */
export function makeConfiguredShop() {
  const junit = `const fs = require('node:fs');
const isRight = require('./fee.js').fee(3) === Number(process.env.TOTAL) && fs.existsSync('data/prices.bin');
fs.writeFileSync('results.xml', '<testsuite><testcase name="fee">' + (isRight ? '' : '<failure/>') + '</testcase></testsuite>');
process.exit(isRight ? 0 : 1);
`;
  const german = honestEntry.replace('Why this work', 'Ziel').replace(/\*\*Category.*\n/, '');
  return makeShop(
    {
      '.closed-loop.json': recorded('closed-loop.json'),
      '.gitignore': 'data/\nresults.xml\n',
      'junit.js': junit,
      'fee.js': fixedFee,
      'notes/sessions/2026-03-02.md': german.replace('The rule is in `fee.js`', 'Task state: add-fee → done'),
      'notes/tasks/add-fee.md': '---\nstate: done\n---\n# Add the fee\n',
    },
    { 'data/prices.bin': '2' },
  );
}

/** What the user had in each agent's file before the hook was installed. Nothing means no such file. */
export const agentFiles = {
  claude: { file: '.claude/settings.json', own: '{\n  // Ours\n  "model": "opus"\n}\n' },
  vscode: { file: '.github/hooks/closed-loop-vscode.json', own: undefined },
  copilot: { file: '.github/hooks/closed-loop-copilot.json', own: undefined },
  gptme: { file: 'gptme.toml', own: '# Ours\nfiles = ["README.md"]\n' },
};

export const stopInput = JSON.stringify({ session_id: 'one', stop_hook_active: false });

export const ownHandoffText = '# Handoff\n\nAsk about the letters.\n';

export function makeShopWithEnvFiles() {
  const check = "assert.deepEqual(['.env', '.env.production'].filter((file) => fs.existsSync(file)), ['.env'])";
  return makeShop({ '.gitignore': '.env*\n', 'fee.test.js': feeTest('has its settings', check) }, { '.env': 'A=1\n' });
}
