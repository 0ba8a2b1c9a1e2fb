import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readReceipts } from '../../src/workspace/receipts.js';
import { writeFiles } from '../support/repository.js';

export const brokenFee = `function fee(n) {
  return n - 2;
}

function label() {
  return 'Fee';
}

module.exports = { fee, label };
`;

export const fixedFee = brokenFee.replace('n - 2', 'n + 2');

export const feeTest = `const assert = require('node:assert');
const { test } = require('node:test');
const { fee } = require('./fee');

test('adds the fee', () => {
  assert.strictEqual(fee(3), 5);
});

test('gives a number', () => {
  assert.strictEqual(typeof fee(0), 'number');
});
`;

export const secondRedTest = `
test('has a currency', () => {
  assert.strictEqual(require('./fee').label(), 'Fee in EUR');
});
`;

export const feeProject = {
  '.closed-loop.json': '{ "testCommand": "node --test" }\n',
  'fee.js': brokenFee,
  'fee.test.js': feeTest,
};

export function feeReply(body: string) {
  return `\`\`\`js\nfunction fee(n) {\n  return ${body};\n}\n\`\`\``;
}

/** Leaves git's and the editor's own folders alone. */
export function resetProject(root: string, files: Record<string, string | Buffer> = {}) {
  const wanted = { ...feeProject, ...files };
  for (const name of fs.readdirSync(root)) {
    if (name === '.git' || name === '.vscode') continue;
    if (name in wanted) fs.chmodSync(path.join(root, name), 0o644);
    else fs.rmSync(path.join(root, name), { recursive: true });
  }
  writeFiles(root, wanted);
}

/** Newest first. */
export function receiptsOf(root: string) {
  return readReceipts(path.join(root, '.git')).receipts;
}

export async function until(condition: () => unknown, limitMs = 60_000) {
  const deadline = Date.now() + limitMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${condition}`);
    await sleep(50);
  }
}
