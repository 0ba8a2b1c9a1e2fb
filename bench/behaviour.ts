import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { wholeNumber } from '../src/terminal/arguments.js';
import { languages, offerFor, type Offer, type Settings } from './behaviour/offer.js';
import type { Problem } from './fix-rate/humanevalfix.js';
import { fileName, keptOrMade, readLines } from './kept.js';

/** The notes are tuned on the tasks whose number divides by this. */
const tuningStride = 8;

const command = new Command('npx tsx bench/behaviour.ts')
  .description('Counts the wrong and the right offers of "closed-loop fix" that have a note. Run it again to resume.')
  .argument('<data...>', "HumanEvalFix's Python and JavaScript .jsonl files")
  .option('--tuning', `take the tasks whose number divides by ${tuningStride}, which are otherwise left out`)
  .option('--only <ids>', 'take only these tasks, as in Python/2,JavaScript/6', (ids) => ids.split(','))
  .option('--count <n>', 'of right patches, and of wrong ones', wholeNumber, 20)
  .option('--undocumented', 'take the docstrings and their examples out')
  .option('--proposers <names>', 'as for "closed-loop fix" (default: rules, and with --model all)')
  .option('--model <name>', 'the model')
  .option('--host <url>', 'its server')
  .option('--time-limit <seconds>', 'for each task (default: 20, and with --model 120)', wholeNumber)
  .option('--cli <file>', 'the build to measure', 'dist/cli.js')
  .option('--out <folder>', 'where results are kept', '.cache/bench')
  .parse();

const { tuning = false, only, count, out, ...given } = command.opts();
if (!fs.existsSync(given.cli)) command.error(`${given.cli} is missing. Run "npm run build" first.`);
for (const file of command.args) if (!fs.existsSync(file)) command.error(`${file} does not exist.`);
const defaults = given.model
  ? { proposers: 'rules,rewrite,retype', timeLimit: 120 }
  : { proposers: 'rules', timeLimit: 20 };
const settings: Settings = { ...defaults, ...given, cli: path.resolve(given.cli) };
const { model = '', proposers, timeLimit, undocumented } = settings;
const name = fileName('behaviour', model, proposers, `${timeLimit}s${undocumented ? ' undocumented' : ''}`);
fs.mkdirSync(out, { recursive: true });

const numberOf = ({ task_id: id }: Problem): number => Number(id.split('/')[1]);
const problems = command.args
  .flatMap((file) => readLines<Problem>(file))
  .filter(({ task_id: id }) => id.split('/')[0] in languages && (!only || only.includes(id)))
  .filter((problem) => (numberOf(problem) % tuningStride === 0) === tuning)
  .sort((one, other) => numberOf(one) - numberOf(other));

const offers = { wrong: [] as Offer[], right: [] as Offer[] };
for (const problem of problems) {
  if (Object.values(offers).every(({ length }) => length >= count)) break;
  const offer = await keptOrMade(path.join(out, `${name}.jsonl`), problem.task_id, () => offerFor(problem, settings));
  console.error(`${offer.id}: ${offer.label ?? offer.outcome} ${kindsOf(offer).join(' ')}`);
  if (offer.label) offers[offer.label].push(offer);
}

for (const [label, all] of Object.entries(offers)) {
  console.log(`Warned of ${summary(all.slice(0, count), label)}`);
  if (all.length > count) console.log(`  Of all that the runs gave, ${summary(all, label)}`);
}

function summary(some: Offer[], label: string): string {
  const kinds = some.flatMap(kindsOf).sort();
  const counts = [...new Set(kinds)].map((kind) => `${kinds.filter((one) => one === kind).length} ${kind}`);
  const warned = some.filter(({ notes }) => notes.length > 0);
  return `${warned.length} of ${some.length} ${label} patches: ${counts.join(', ') || 'no note'}`;
}

function kindsOf({ notes }: Offer): string[] {
  return [...new Set(notes.map(({ kind }) => kind))];
}
