import assert from 'node:assert/strict';
import type { FixEvent } from '../../src/fix/events.js';
import { runFix } from '../../src/fix/fix.js';
import type { FixFront, FixRequest } from '../../src/fix/request.js';
import { hashTree, makeRepository } from '../support/repository.js';
import { startScriptedOllama, type ScriptedOllamaOptions } from '../support/scripted-ollama.js';

export const feeSource = `// Fees are in cents.
function fee(n) {
  return n - 2;
}

function label() {
  // Shown on the invoice.
  return 'fee';
}

module.exports = { fee, label };
`;

export const nodeTests = (...tests: string[]) =>
  [
    `const assert = require('node:assert');`,
    `const { test } = require('node:test');`,
    `const { fee, label } = require('./fee');`,
    ...tests,
    '',
  ].join('\n');

export const feeTest = `test('fee adds two', () => {\n  assert.strictEqual(fee(3), 5);\n});`;

export const feeProject = {
  'package.json': '{ "scripts": { "test": "node --test" } }\n',
  'fee.js': feeSource,
  'fee.test.js': nodeTests(feeTest),
};

export const block = (code: string, language = 'js') => `\`\`\`${language}\n${code}\n\`\`\``;
export const feeReply = (body: string) => block(`function fee(n) {\n  ${body}\n}`);
export const rightReply = feeReply('return n + 2;');

export const twoRed = {
  'fee.test.js': nodeTests(feeTest, `test('label shouts', () => {\n  assert.strictEqual(label(), 'FEE');\n});`),
};
export const labelReply = block(`function label() {\n  return 'fee'.toUpperCase();\n}`);

export interface FixCase extends ScriptedOllamaOptions {
  files?: Record<string, string | Buffer>;
  root?: string;
  request?: Partial<FixRequest>;
  front?: Partial<FixFront>;
}

/** Runs the loop with real git and real test runners against a scripted model, and checks that the workspace stays as it was. */
export async function fix({
  files,
  root = makeRepository({ ...feeProject, ...files }),
  request,
  front,
  ...script
}: FixCase) {
  const ollama = await startScriptedOllama(script);
  const events: FixEvent[] = [];
  const before = hashTree(root);
  try {
    const maxCalls = Array.isArray(script.chat) ? script.chat.length : 1;
    const report = (event: FixEvent) => (events.push(event), front?.report?.(event));
    const result = await runFix(
      { folder: root, host: ollama.host, proposers: ['rewrite'], maxCalls, ...request },
      { cancel: new AbortController().signal, ...front, report },
    );
    assert.equal(hashTree(root), before, 'the workspace changed');
    const prompts = ollama
      .generating()
      .map(({ body }) => body.prompt ?? body.messages!.map((m) => m.content).join('\n'));
    const patched = (index = 0) =>
      Object.fromEntries(result.proposals[index]?.changes.map(({ path, after }) => [path, after!.toString()]) ?? []);
    return {
      ...result,
      root,
      events,
      prompts,
      ollama,
      patched,
      results: result.attempts.map((attempt) => attempt.result),
    };
  } finally {
    await ollama.close();
  }
}
