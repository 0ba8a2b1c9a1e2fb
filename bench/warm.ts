// What it costs to reject a candidate, and whether a rejection is ever wrong. It needs `npm run build` first.
import fs from 'node:fs';
import { Command } from 'commander';
import { seeded } from './warm/candidates.js';
import { plant, tryCandidates, type Trial } from './warm/trials.js';

const command = new Command('npx tsx bench/warm.ts')
  .description('Plants slips in green projects, and holds the filter against a fresh run on seeded candidates.')
  .argument('<projects...>', "each a repository's folder, or FOLDER::FILE to spare all tests but those of one file")
  .option('--count <n>', 'candidates for each project', Number, 20)
  .option('--slips <n>', 'among how many slips they are shared', Number, 1)
  .option('--seed <text>', 'for the slips and the candidates', '1')
  .option('--test-command <command>', 'in the place of the detected one')
  .parse();
const { count, slips, seed, testCommand } = command.opts();

const trials: Trial[] = [];
for (const project of command.args) {
  const [folder = '', file] = project.split('::');
  const request = { folder: fs.realpathSync(folder), tests: file ? [file] : undefined, testCommand };
  const pick = seeded(seed);
  for (const planted of await plant(request, slips, pick)) {
    const { slip, test } = planted;
    console.error(`${folder}: a slip at ${slip.file.path}:${slip.row + 1} turns ${test.id} red`);
    trials.push(...(await tryCandidates(request, planted, Math.ceil(count / slips), pick)));
  }
}

const runners = [...new Set(trials.map(({ runner }) => runner))];
console.table(
  Object.fromEntries(runners.map((name) => [name, summaryOf(trials.filter((one) => one.runner === name))])),
);
const ways = trials.map(({ runner, warm }) => `${runner}: ${warm.outcome}, ${warm.note ?? 'no note'}`).sort();
for (const way of new Set(ways)) console.log(String(ways.filter((one) => one === way).length).padStart(5), way);
process.exitCode = trials.some(isWrong) ? 1 : 0;

/** Times are medians in milliseconds, of the rejected candidates where there are any. */
function summaryOf(own: Trial[]) {
  const ending = (...outcomes: string[]): Trial[] => own.filter(({ warm }) => outcomes.includes(warm.outcome));
  const rejected = ending('failed');
  const filterMs = (kind?: string) =>
    median(rejected.filter((one) => !kind || one.kind === kind).map((one) => one.filterMs));
  const freshMs = median((rejected.length > 0 ? rejected : own).map((one) => one.freshMs));
  return {
    rejected: rejected.length,
    'put off': ending('timed-out').length,
    passed: ending('passed').length,
    unknown: ending('unknown', 'unavailable').length,
    'pass fresh': own.filter(({ freshPasses }) => freshPasses).length,
    wrong: own.filter(isWrong).length,
    'fresh ms': freshMs,
    'reject ms': filterMs(),
    'in a body': filterMs('body'),
    'in a module': filterMs('module'),
    'outside the run': median(
      rejected.map(({ filterMs, warm }) => filterMs - ('run' in warm ? warm.run.durationMs : 0)),
    ),
    'times faster': Math.round((10 * freshMs) / filterMs()) / 10,
  };
}

function isWrong({ warm, freshPasses }: Trial): boolean {
  return warm.outcome === 'failed' && freshPasses;
}

function median(values: number[]): number {
  return Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? NaN);
}
