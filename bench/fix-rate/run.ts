import fs from 'node:fs';
import path from 'node:path';
import { Command, Option } from 'commander';
import { fileName, keptOrMade } from '../kept.js';
import { realBugsList } from '../lists.js';
import { measureAider } from './aider.js';
import { humanEvalFixTasks } from './humanevalfix.js';
import { awaitIdleModel, measure, type Row, type Settings, type Task } from './measure.js';
import { realBugTasks } from './real-bugs.js';
import { tabulate, type Measurement } from './table.js';

const options = new Command('npm run bench --')
  .description('Measures "closed-loop fix" on public bugs. Run it again with the same options to resume.')
  .argument('[data]', 'a HumanEvalFix .jsonl file, or a .tsv list of real bugs (default: bench/real-bugs.tsv)')
  .option('--checkouts <folder>', 'where the real bugs are laid out')
  .option('--only <text...>', 'take the tasks whose name holds one of these')
  .option('--stride <n>', 'take every nth task', Number, 1)
  .option('--offset <n>', 'start at this task, from 0', Number, 0)
  .option('--count <n>', 'take at most this many', Number, Infinity)
  .option('--model <name>', 'the Ollama model')
  .option('--host <url>', 'the Ollama host')
  .addOption(
    new Option('--oracle', "a scripted model that gives the authors' fix for what it is shown").conflicts('model'),
  )
  .addOption(new Option('--aider <program>', 'measure Aider in our place, on Python tasks').conflicts('oracle'))
  .option('--proposers <names>', 'as for "closed-loop fix"', 'rules,rewrite,retype')
  .option('--time-limit <seconds>', 'for each task', Number, 120)
  .option('--max-calls <n>', 'for each task', Number)
  .option('--seed <n>', "of the model's sampling", Number, 1)
  .option('--cli <file>', 'the build to measure', 'dist/cli.js')
  .option('--out <folder>', 'where results are kept', '.cache/bench')
  .addHelpText('after', '\nFor slips in uncommitted work, see "npm run bench -- slips --help".')
  .parse();

const [data = realBugsList] = options.args;
const { checkouts, only, stride, offset, count, out, oracle, ...settings } = options.opts();
if (!settings.model && !oracle) options.error('Name the model to measure with --model.');
if (!fs.existsSync(settings.cli)) options.error(`${settings.cli} is missing. Run "npm run build" first.`);
if (!fs.existsSync(data)) options.error(`${data} does not exist. docs/benchmarks.md says where the data comes from.`);
if (data.endsWith('.tsv') !== Boolean(checkouts))
  options.error('Give either a HumanEvalFix .jsonl file, or --checkouts for real bugs.');
if (oracle && !checkouts) options.error('--oracle is for real bugs.');

const all: Task[] = checkouts ? realBugTasks(data, checkouts, oracle) : humanEvalFixTasks(data);
const named = all.filter(({ id }) => !only || only.some((text: string) => id.includes(text)));
if (named.length === 0) options.error('No task has such a name.');
const tasks = named.filter((_, index) => index >= offset && (index - offset) % stride === 0).slice(0, count);
const model = settings.model ?? 'oracle';
const who = settings.aider ? 'Aider' : settings.proposers;
const limits = [`${settings.timeLimit} s`, settings.maxCalls && `${settings.maxCalls} calls`, `seed ${settings.seed}`];
const run = [model, who, ...limits].filter(Boolean).join('; ');
const { name } = path.parse(data);
const folder = path.join(out, fileName(name, run));
fs.mkdirSync(out, { recursive: true });

const rows: Row[] = [];
for (const [index, task] of tasks.entries()) {
  const row = await keptOrMade(`${folder}.jsonl`, task.id, async () => {
    if (!oracle) await awaitIdleModel(model, settings.host);
    const chosen = { ...(settings as Settings), model };
    return settings.aider ? measureAider(task, { ...chosen, aider: settings.aider }) : measure(task, chosen, folder);
  });
  rows.push(row);
  console.error(
    `${index + 1}/${tasks.length} ${task.id}: ${row.outcome} in ${Math.round(row.seconds)} s ${row.proposer ?? ''}`,
  );
}

const choice = [
  `${name}: ${tasks.length}`,
  only?.join(' '),
  stride > 1 && `stride ${stride}`,
  offset > 0 && `offset ${offset}`,
];
const measurement: Measurement = { tasks: choice.filter(Boolean).join(', '), run, rows };
fs.writeFileSync(path.join(out, `${fileName(measurement.tasks, run)}.json`), JSON.stringify(measurement));
const finished = fs.readdirSync(out).filter((file) => file.endsWith('.json'));
const table = tabulate(finished.sort().map((file) => JSON.parse(fs.readFileSync(path.join(out, file), 'utf8'))));
fs.writeFileSync(path.join(out, 'table.md'), table);
console.log(table);
