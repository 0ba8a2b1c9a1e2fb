import assert from 'node:assert/strict';
import { withCommands } from '../../src/editor/remedies.js';
import { remedyFor } from '../../src/sandbox/permission.js';
import { withFlags } from '../../src/terminal/remedies.js';

describe('a remedy', () => {
  const message = '"mocha --file setup.js" failed.';
  const cases = [
    [
      { goal: 'If it is slow', control: 'test-timeout' },
      'If it is slow, pass --test-timeout.',
      'If it is slow, raise the setting closedLoop.testTimeoutSeconds.',
    ],
    [
      remedyFor({ kind: 'service', target: '5432' }, 'To allow that'),
      'To allow that, answer yes on a terminal, or pass --allow-service 5432.',
      'To allow that, choose "Allow" when a run asks.',
    ],
  ];
  for (const [remedy, inTerminal, inEditor] of cases) {
    it(`is in each front's own words for ${remedy.control}, and leaves the message alone`, () => {
      assert.equal(withFlags({ message, remedies: [remedy] }), `${message} ${inTerminal}`);
      assert.equal(withCommands({ message, remedies: [remedy] }), `${message} ${inEditor}`);
    });
  }
});
