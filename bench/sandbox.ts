// What the sandbox costs in a large workspace: npx tsx bench/sandbox.ts [--scale 10] [--rounds 7]
// It needs `npm run build` first, and Linux for the CPU times of child processes.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createCipheriv } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { planTests } from '../src/runners/plan/plan.js';
import { isGreen } from '../src/runners/test-run.js';
import { Sandbox } from '../src/sandbox/sandbox.js';
import { cliEnvironment, cliPath } from '../test/support/cli.js';
import { commit, git, makeFolder, writeFiles } from '../test/support/repository.js';

const { values } = parseArgs({
  options: { scale: { type: 'string', default: '1' }, rounds: { type: 'string', default: '7' } },
});
const fileCount = Math.round(20_000 * Number(values.scale));
const rounds = Number(values.rounds);
assert.ok(fileCount > 0 && rounds > 0, '--scale and --rounds take numbers above 0.');
const fileBytes = 5000;
const source = 'exports.area = (w, h) => w + h;\n';

const root = makeWorkspace();
console.log(`${fileCount} files, ${(fileCount * fileBytes) / 1e6} MB, ten to a folder. Medians of ${rounds} rounds.`);
console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}.\n`);
await measureCreation();
await measureCandidates('an exit-code command', ['grep', '-qF', 'w * h', 'area.js']);
await measureCandidates('node:test', ['node', '--test', 'area.test.js']);
measureMemory('a plain run', 'node --test area.test.js');
measureMemory('a command that prints 1 GB', 'yes "error: a line of a log" | head -c 1000000000; exit 1');
measureMemory('a command that prints 1 GB in one line', 'head -c 1000000000 /dev/zero | tr "\\0" x; exit 1');
measureMemory('a node:test test that prints 1 GB', 'node --test loud.js');

function makeWorkspace() {
  const folder = makeFolder();
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
  for (let index = 0; index < fileCount; index++) {
    const name = `data/${Math.floor(index / 500)}/${Math.floor(index / 10) % 50}/${index}.txt`;
    writeFiles(folder, { [name]: noise.update(Buffer.alloc(fileBytes / 2)).toString('hex') });
  }
  writeFiles(folder, {
    'area.js': source,
    'area.test.js': `require('node:test')('area', () => require('node:assert').equal(require('./area.js').area(3, 4), 12));`,
    'loud.js': `require('node:test')('loud', async () => {
      const text = \`\${'x'.repeat(99_999)}\\n\`;
      for (let n = 0; n < 10_000; n++) await new Promise((done) => process.stdout.write(text, done));
      throw new Error('red');
    });`,
  });
  git(folder, 'init', '-q');
  git(folder, 'config', 'gc.auto', '0');
  commit(folder);
  // Files as new as the index are read again by every `git status`, which is no workspace's lasting state.
  execFileSync('sleep', ['1.1']);
  git(folder, 'status');
  return folder;
}

async function measureCreation() {
  const plan = await planTests({ root, folder: root, config: {}, command: 'node --test area.test.js' });
  const names = fs.readdirSync(root).filter((name) => name !== '.git');
  const [copies, sandboxes]: Cost[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const target = makeFolder();
    execFileSync('sync');
    copies.push(await costOf(() => execFileSync('cp', ['-a', ...names, target], { cwd: root })));
    execFileSync('rm', ['-r', target]);
    let sandbox: Sandbox | undefined;
    execFileSync('sync');
    sandboxes.push(await costOf(async () => (sandbox = await Sandbox.create({ root, config: {}, plan }))));
    await sandbox?.dispose();
  }
  const [copy, sandbox] = [median(copies), median(sandboxes)];
  report('cp -a', show(copy));
  report('Sandbox ready', show(sandbox));
  const ratio = (key: keyof Cost) => (sandbox[key] / copy[key]).toFixed(2);
  report('Sandbox over cp -a (target 1.5)', `${ratio('wallMs')}, by CPU time ${ratio('cpuMs')}`);
}

/** The cost of a run with a change, less that of the same command started directly. */
async function measureCandidates(name: string, words: string[]) {
  const command = words.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
  const sandbox = await Sandbox.create({
    root,
    config: {},
    plan: await planTests({ root, folder: root, config: {}, command }),
  });
  const [direct, inside]: Cost[][] = [[], []];
  try {
    for (let round = 0; round < 3 * rounds; round++) {
      const operator = round % 2 === 0 ? '*' : '-';
      const changes = [
        { path: 'area.js', before: Buffer.from(source), after: Buffer.from(source.replace('+', operator)) },
      ];
      const run = async () =>
        assert.equal(isGreen(await sandbox.run({ changes, timeoutMs: 60_000 })), operator === '*');
      inside.push(await costOf(run));
      direct.push(await costOf(() => spawnSync(words[0], words.slice(1), { cwd: root })));
    }
  } finally {
    await sandbox.dispose();
  }
  const [whole, tests] = [median(inside), median(direct)];
  // The CPU time of a confined process is not counted as our child's, so only the clock can compare them.
  report(`A candidate, beyond ${name} (target 150 ms)`, `${Math.round(whole.wallMs - tests.wallMs)} ms`);
}

/** The peak resident size of the `closed-loop verify` process itself. */
function measureMemory(name: string, command: string) {
  const probe = path.join(makeFolder(), 'peak.cjs');
  fs.writeFileSync(
    probe,
    `if (require('node:worker_threads').isMainThread) process.on('exit', () => require('node:fs').writeFileSync(__filename + '.kb', String(process.resourceUsage().maxRSS)));`,
  );
  // A process starts with the peak of the one that it was forked from, so a small shell stands between.
  const words = [process.execPath, '--require', probe, cliPath, 'verify', '--json', '--test-command', command];
  const { stdout } = spawnSync('sh', ['-c', '"$@"; true', 'sh', ...words], {
    cwd: root,
    env: cliEnvironment(),
    encoding: 'utf8',
  });
  assert.equal(JSON.parse(stdout).outcome, 'red', stdout);
  report(
    `Memory with ${name} (target 300 MB)`,
    `${Math.round(Number(fs.readFileSync(`${probe}.kb`, 'utf8')) / 1024)} MB`,
  );
}

interface Cost {
  wallMs: number;
  /** Ours and that of the children that we waited for. */
  cpuMs: number;
}

async function costOf(work: () => unknown): Promise<Cost> {
  const [wall, cpu] = [performance.now(), cpuSoFarMs()];
  await work();
  return { wallMs: performance.now() - wall, cpuMs: cpuSoFarMs() - cpu };
}

function cpuSoFarMs() {
  const { user, system } = process.cpuUsage();
  const stat = fs.existsSync('/proc/self/stat') ? fs.readFileSync('/proc/self/stat', 'utf8') : '';
  const childTicks = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(13, 15);
  return (user + system) / 1000 + childTicks.reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
}

function median(costs: Cost[]): Cost {
  const middle = (key: keyof Cost) => costs.map((cost) => cost[key]).sort((a, b) => a - b)[costs.length >> 1];
  return { wallMs: middle('wallMs'), cpuMs: middle('cpuMs') };
}

function show({ wallMs, cpuMs }: Cost) {
  return `${Math.round(wallMs)} ms, CPU ${Math.round(cpuMs)} ms`;
}

function report(name: string, figure: string) {
  console.log(`${name.padEnd(68)}${figure}`);
}
