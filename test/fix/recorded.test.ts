import assert from 'node:assert/strict';
import fs from 'node:fs';
import { withFlags } from '../../src/terminal/remedies.js';
import { fix } from './fixture.js';
import { recordOf, runs } from './recorded/runs.js';

// To change the search's course on purpose, change its record in the same commit.
const recorded = JSON.parse(fs.readFileSync('test/fix/recorded/recorded.json', 'utf8'));

describe('a fix takes its recorded course where', () => {
  for (const [name, script] of Object.entries(runs)) {
    it(name, async () => {
      const result = await fix(await script());
      assert.deepEqual(recordOf({ ...result, message: withFlags(result) }), recorded[name]);
    });
  }
});
