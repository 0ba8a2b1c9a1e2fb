import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { isRed } from '../../src/runners/test-run.js';
import type { Sandbox } from '../../src/sandbox/sandbox.js';
import { layers, useLayer } from '../support/layers.js';
import { makeVenv } from '../support/python.js';
import { makeFolder, makeRepository } from '../support/repository.js';
import { inSandbox, isolateSandboxes, timeoutMs } from './fixtures.js';

const source = `import functools

UNIT = 1


def scale():
    return 1


SCALE = scale()


def rounded(function):
    @functools.wraps(function)
    def wrapper(*args):
        return round(function(*args))

    return wrapper


class Shape:
    def sides(self, w, h):
        return w, h


class Plot(Shape):
    __margin = 0

    @rounded
    def area(self, w, h, extra=0):
        w, h = super().sides(w, h)
        return (w + h) * UNIT * SCALE + extra + self.__margin


def last():
    raise ValueError('at the end')
`;
const unittestFile = `import os, unittest
from plot import Plot

class Area(unittest.TestCase):
    def test_area(self):
        self.assertFalse(os.path.exists('seen'), 'a file is left')
        open('seen', 'w').close()
        self.assertEqual(Plot().area(3, 4), 12)
`;

/** Gives `use` a function that tries an edit of plot.py in a warm process. */
function withWarm(files: Record<string, string>, runner: string, use) {
  const root = makeRepository({ '.gitignore': '.venv/\n', 'plot.py': source, ...files });
  makeVenv(root);
  return inSandbox(root, { command: `.venv/bin/python -m ${runner}` }, async (sandbox: Sandbox) => {
    const tests = { red: (await sandbox.run({ timeoutMs })).tests.filter(isRed), base: [] };
    const attempt = (old: string, text: string, patienceMs = timeoutMs) => {
      assert.ok(source.includes(old));
      const changes = [{ path: 'plot.py', before: Buffer.from(source), after: Buffer.from(source.replace(old, text)) }];
      return sandbox.runWarm({ tests, changes, patienceMs, timeoutMs });
    };
    await use(attempt, sandbox);
  });
}
const told = ({ outcome, note }) => `${outcome}: ${note}`;

describe('a warm process', () => {
  isolateSandboxes();
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('swaps in a body, loads the project again for all else, and rejects no right patch', () =>
    withWarm({ 'test_plot.py': unittestFile }, 'unittest', async (attempt, sandbox) => {
      const wrong = await attempt('w + h', 'w - h');
      assert.equal(told(wrong), 'failed: swapped in');
      assert.match(wrong.run.tests[0].failure, /-1 != 12/);
      assert.equal(told(await attempt('w + h', 'w * h')), 'passed: swapped in');
      assert.equal(told(await attempt('(*args))', '(*args)) + 5')), 'passed: swapped in');
      assert.equal(told(await attempt('return w, h', 'while True: pass', 0)), 'timed-out: swapped in');
      await sandbox.run({ timeoutMs });
      const moved = await attempt('        return w, h', '        w += 1\n        return last()');
      assert.match(moved.run.tests[0].failure, /line 37, in last\n +raise ValueError/);

      const loaded = [
        ['UNIT = 1', 'UNIT = 12 / 7'],
        ['return 1', 'return 12 / 7'],
        ['extra=0', 'extra=5'],
        ['__margin = 0', '__margin = 5'],
        ['return wrapper', 'return lambda *args: 12'],
        ['@rounded', '@functools.partial(lambda f: lambda *_: 12)'],
      ];
      for (const [old, text] of loaded) assert.match(told(await attempt(old, text)), /^passed: loaded again/, text);
    }));

  it("gives pytest's own failure, and keeps the seed that a test file sets", () => {
    const test = `import random\nfrom plot import Plot\nrandom.seed(1)\n\ndef test_area():
    assert random.random() == random.Random(1).random()\n    assert Plot().area(3, 4) == 12\n`;
    return withWarm({ 'test_plot.py': test }, 'pytest', async (attempt) => {
      const wrong = await attempt('w + h', 'w - h');
      assert.equal(told(wrong), 'failed: swapped in');
      assert.match(wrong.run.tests[0].failure, /^test_plot.py:7: in test_area\n.*\nE +assert -1 == 12/);
      assert.equal(told(await attempt('w + h', 'w * h')), 'passed: swapped in');
      assert.match(told(await attempt('UNIT = 1', 'UNIT = lost')), /^failed: loaded again/);
    });
  });

  it('forks no collected tests that have written a file', () => {
    const test = `${unittestFile}        open('made').close()\n\nopen('made', 'w').close()\n`;
    return withWarm({ 'test_plot.py': test }, 'unittest', async (attempt) => {
      assert.equal(told(await attempt('w + h', 'w * h')), 'passed: loaded again, as loading writes a file');
    });
  });

  it('is not trusted where a test fails otherwise than it did', () => {
    const test = unittestFile.replace(
      'class Area',
      'class A(unittest.TestCase):\n    def test_first(self):\n        os.mkdir("seen")\n\n$&',
    );
    return withWarm({ 'test_plot.py': test }, 'unittest', async (attempt) => {
      assert.equal((await attempt('w + h', 'w - h')).outcome, 'unavailable');
    });
  });

  for (const layer of layers) {
    it(`cannot write outside the sandbox, under ${layer}`, function () {
      useLayer(layer, this);
      const file = path.join(makeFolder(), 'precious');
      fs.writeFileSync(file, 'kept');
      return withWarm({ 'test_plot.py': unittestFile }, 'unittest', async (attempt) => {
        const write = `open(${JSON.stringify(file)}, 'w').write('lost')`;
        const { outcome, run } = await attempt('return w, h', `${write}; return w, h`);
        assert.equal(outcome, 'failed');
        assert.match(run.tests[0].failure, /Read-only file system|No such file/);
        assert.equal(fs.readFileSync(file, 'utf8'), 'kept');
      });
    });
  }
});
