import assert from 'node:assert/strict';
import { notLoadedAmong } from '../../src/sandbox/canary.js';
import { makeRepository } from '../support/repository.js';
import { inSandbox, isolateSandboxes, jsArea, jsTest, makeNodeProject, pyArea } from './fixtures.js';
import { timeoutMs, withOperator } from './fixtures.js';

/** Only a file that is seen not to load is named. */
type Expected = Record<string, 'loaded' | 'not-loaded' | 'unknown'>;

function assertLoads(root: string, command: string, expected: Expected, changes?: ReturnType<typeof withOperator>[]) {
  return inSandbox(root, { command }, async (sandbox) => {
    const reference = await sandbox.run({ changes, timeoutMs });
    for (const [file, answer] of Object.entries(expected)) {
      const named = await notLoadedAmong(sandbox, [file], { reference, changes, timeoutMs });
      assert.deepEqual(named, answer === 'not-loaded' ? [file] : [], file);
    }
  });
}

describe('the canary', () => {
  isolateSandboxes();

  it('is not fooled by a syntax check of source whose stale build is tested', () => {
    const root = makeNodeProject({
      'dist/area.js': `#!/usr/bin/env node\n${jsArea}`,
      'area.test.js': jsTest('./dist/area.js'),
    });
    return assertLoads(root, 'node --check area.js && node --test', {
      'area.js': 'not-loaded',
      'dist/area.js': 'loaded',
    });
  });

  it('sees a Python module whose import error is swallowed', () => {
    const test = `import unittest\ntry:\n    import size\nexcept BaseException:\n    pass\n
class Area(unittest.TestCase):\n    def test_area(self):\n        self.fail()\n`;
    const root = makeRepository({ 'size.py': pyArea, 'other.py': pyArea, 'test_size.py': test });
    return assertLoads(root, 'python3 -m unittest', { 'size.py': 'loaded', 'other.py': 'not-loaded' });
  });

  it('finds the file of a green patch that does not matter', () => {
    const root = makeNodeProject({ 'other.js': jsArea, 'a.json': '1', 'b.test.js': "require('./a.json');" });
    const changes = [withOperator(root, 'area.js', '*'), withOperator(root, 'other.js', '-')];
    return assertLoads(
      root,
      'node --test',
      { 'area.js': 'loaded', 'other.js': 'not-loaded', 'a.json': 'loaded' },
      changes,
    );
  });

  it('does not know when the tests stop before any file could load', () => {
    const root = makeNodeProject({ 'area.test.js': `) ${jsTest('./area.js')}` });
    return assertLoads(root, 'node --test', { 'area.js': 'unknown' });
  });
});
