// What confinement adds to one candidate, under each layer that Linux has: npx tsx bench/confinement.ts [--rounds 41]
// The workspace is tiny, so that the reset of the copy, which bench/sandbox.ts measures, is next to nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { parseArgs } from 'node:util';
import { planTests } from '../src/runners/plan/plan.js';
import { Sandbox } from '../src/sandbox/sandbox.js';
import { runProcess } from '../src/workspace/process.js';
import { layers, pathFor } from '../test/support/layers.js';
import { makeRepository } from '../test/support/repository.js';

const { values } = parseArgs({ options: { rounds: { type: 'string', default: '41' } } });
const rounds = Number(values.rounds);
assert.ok(rounds > 0, '--rounds takes a number above 0.');

const timeoutMs = 60_000;
const files = {
  'area.js': 'exports.area = (w, h) => w * h;\n',
  'area.test.js':
    "require('node:test')('area', () => require('node:assert').equal(require('./area.js').area(3, 4), 12));\n",
  'test_area.py': 'import unittest\n\nclass Area(unittest.TestCase):\n    def test_area(self):\n        pass\n',
};
const root = makeRepository(files);
const changes = [
  { path: 'area.js', before: Buffer.from(files['area.js']), after: Buffer.from(`${files['area.js']}\n`) },
];
// A version manager's shim would slow the unconfined run alone.
const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
const commands = [
  { name: 'true', direct: 'true', confined: 'true' },
  { name: 'node:test', direct: 'node --test', confined: 'node --test' },
  { name: 'unittest', direct: `${python} -B -m unittest`, confined: 'python -m unittest' },
];

console.log(`Medians of ${rounds} rounds. ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}.`);
const usualPath = process.env.PATH;
for (const layer of layers) {
  process.env.PATH = usualPath;
  process.env.PATH = pathFor(layer);
  const plan = await planTests({ root, folder: root, config: {}, command: `${python} -m unittest` });
  const sandbox = await Sandbox.create({ root, config: {}, plan });
  console.log(`\n${sandbox.confinement.line}`);
  try {
    for (const { name, direct, confined } of commands) {
      const [outside, inside]: number[][] = [[], []];
      for (let round = 0; round < rounds; round++) {
        outside.push(await timed(() => runProcess({ command: direct, cwd: root, env: process.env, timeoutMs })));
        inside.push(await timed(() => sandbox.runCheck({ command: confined, cwd: '.' }, { changes, timeoutMs })));
      }
      const added = median(inside) - median(outside);
      console.log(`  ${name.padEnd(10)} adds ${added.toFixed(0)} ms to ${median(outside).toFixed(0)} ms`);
    }
  } finally {
    await sandbox.dispose();
  }
}

async function timed(run: () => ReturnType<typeof runProcess>) {
  const started = performance.now();
  const { exitCode, output } = await run();
  assert.equal(exitCode, 0, output);
  return performance.now() - started;
}

function median(times: number[]) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}
