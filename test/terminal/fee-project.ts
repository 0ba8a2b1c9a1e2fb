import { makeRepository } from '../support/repository.js';

export const feeSource = (body: string) =>
  `function fee(n) {\n  ${body}\n}\n\nfunction label() {\n  return 'fee';\n}\n\nmodule.exports = { fee, label };\n`;

/** A model's reply that gives `fee` this body. */
export const feeReply = (body: string) => `\`\`\`js\nfunction fee(n) {\n  ${body}\n}\n\`\`\``;

/** A repository whose one test is red until `fee` adds 2. */
export function makeFeeProject(files: Record<string, string | Buffer> = {}) {
  return makeRepository({
    '.closed-loop.json': JSON.stringify({ testCommand: 'node --test' }),
    'fee.js': feeSource('return n - 2;'),
    'fee.test.js': `const assert = require('node:assert');
const { fee } = require('./fee.js');
require('node:test')('adds the fee', () => assert.strictEqual(fee(3), 5));
`,
    ...files,
  });
}
