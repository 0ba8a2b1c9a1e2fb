// Time and memory of the whole `closed-loop check`. Build first. Peak memory needs GNU time, or that of macOS.
// Usage: npx tsx bench/check.ts [--scale N] [--runs N] [--keep FOLDER]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installedPath } from '../src/workspace/installation.js';
import { buildRepository } from './check-repository.js';

const { values: flags } = parseArgs({
  options: {
    scale: { type: 'string', default: '1' },
    runs: { type: 'string', default: '15' },
    keep: { type: 'string' },
  },
});
const scale = Number(flags.scale);
const size = { files: 20_000 * scale, entries: 2000 * scale, tasks: 500 * scale };
const root = flags.keep ?? fs.mkdtempSync(path.join(os.tmpdir(), 'closed-loop-bench-'));
if (!flags.keep) process.on('exit', () => fs.rmSync(root, { recursive: true, force: true }));
if (!fs.existsSync(path.join(root, '.git'))) {
  fs.mkdirSync(root, { recursive: true });
  await buildRepository(root, size);
}

const check = [process.execPath, installedPath('dist', 'cli.js'), 'check'];
const commands = {
  'node -e 0': [process.execPath, '-e', '0'],
  'git status': ['git', 'status'],
  check,
  'check --minimal': [...check, '--minimal'],
};
const { checks } = JSON.parse(run([...check, '--json']).stdout);
if (checks.filter(({ status }: { status: string }) => status === 'pass').length !== 13) {
  throw new Error(`Every check must do its work and pass: ${JSON.stringify(checks)}`);
}

// The commands take turns, so that a change in the machine's load falls on all alike.
const rounds = Array.from({ length: Number(flags.runs) }, () =>
  Object.values(commands).map((command) => run(command).wallMs),
);
const rows = Object.entries(commands).map(([name, command], index) => {
  const times = rounds.map((round) => round[index]).sort((a, b) => a - b);
  return {
    name,
    medianMs: Math.round(times[times.length >> 1]),
    fastestMs: Math.round(times[0]),
    ...usageOf(command),
  };
});
const [node, status, whole] = rows;
console.log(`${size.files} files, ${size.entries} entries, ${size.tasks} tasks; ${flags.runs} runs`);
console.table(rows);
console.log(
  `check takes ${(whole.medianMs / (node.medianMs + status.medianMs)).toFixed(2)} times the sum of node -e 0 and git status`,
);
if (scale === 1) {
  const targets = {
    'under a second': whole.medianMs < 1000,
    'at most 1.6 × (node -e 0 + git status)': whole.medianMs <= 1.6 * (node.medianMs + status.medianMs),
    'under 150 MB': whole.peakMb < 150,
  };
  for (const [target, isMet] of Object.entries(targets)) console.log(`${isMet ? 'met' : 'MISSED'}: ${target}`);
}

function run([command, ...args]: string[]) {
  const start = performance.now();
  const result = spawnSync(command, args, {
    cwd: root,
    encoding: 'utf8',
    env: { ...process.env, NODE_OPTIONS: undefined },
  });
  if (result.status !== 0) throw new Error(`${command} failed: ${result.error ?? result.stderr + result.stdout}`);
  return { ...result, wallMs: performance.now() - start };
}

/** The CPU time of all processes, and the memory of the largest, git's among them. */
function usageOf(command: string[]) {
  const isMac = process.platform === 'darwin';
  const format = isMac ? ['-l'] : ['-f', '%U user %S sys %M maximum resident'];
  const { stderr } = run(['/usr/bin/time', ...format, ...command]);
  const figure = (name: string) => Number(new RegExp(`([\\d.]+) +${name}`).exec(stderr)?.[1]);
  return {
    cpuMs: Math.round(1000 * (figure('user') + figure('sys'))),
    peakMb: Math.round(figure('maximum resident') / (isMac ? 2 ** 20 : 2 ** 10)),
  };
}
