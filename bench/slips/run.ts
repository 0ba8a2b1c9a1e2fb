import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Command, Option } from 'commander';
import { awaitIdleModel } from '../fix-rate/measure.js';
import { fileName, keptOrMade } from '../kept.js';
import { readList, slipsList } from '../lists.js';
import { layOutCommit, writeSlip } from './lay-out.js';
import { readSlips, type Slip } from './list.js';
import { measureSlip, timeSuite, type Result, type Run } from './measure.js';
import { labels, tabulate, type Row } from './table.js';

const options = new Command('npm run bench -- slips')
  .description('Measures "closed-loop fix" on slips in uncommitted work. Run it again with the same options to resume.')
  .requiredOption('--clones <folder>', 'holds a clone of each library, under its name, with its dependencies installed')
  .addOption(new Option('--set <name>', 'which half of the tasks').choices(['tune', 'held']).default('tune'))
  .option('--only <text...>', 'take the tasks whose name holds one of these')
  .option('--model <name>', 'the Ollama model')
  .option('--host <url>', 'the Ollama host')
  .option('--proposers <names>', 'as for "closed-loop fix"; "revert,rules" needs no model')
  .option('--time-limit <seconds>', 'for each task', Number, 60)
  .option('--seed <n>', "of the model's sampling", Number, 1)
  .addOption(new Option('--diagnose', 'measure "closed-loop diagnose" instead').conflicts(['model', 'proposers']))
  .option('--lay-out <folder>', 'only lay the tasks out there')
  .option('--again', 'forget the results of these options first, as after a new build')
  .option('--cli <file>', 'the build to measure', 'dist/cli.js')
  .option('--out <folder>', 'where results and labels.tsv are kept', '.cache/bench/slips')
  .parse(process.argv.slice(3), { from: 'user' });

const { clones, set, only, model, host, proposers, timeLimit, seed, diagnose, layOut, again, cli, out } =
  options.opts();
const slips = readSlips(slipsList).filter(
  (slip) => slip.set === set && (only ?? ['']).some((text: string) => slip.name.includes(text)),
);
if (slips.length === 0) options.error(`No task of the set "${set}" has such a name.`);
for (const { library } of slips)
  if (!fs.existsSync(path.join(clones, library)))
    options.error(`${clones} has no clone named ${library}. docs/benchmarks.md says how to prepare one.`);

if (layOut) slips.forEach(layOutTask);
else await measureAll();

function layOutTask(slip: Slip): void {
  const root = path.resolve(layOut, slip.name);
  if (fs.existsSync(root)) options.error(`${root} is there already.`);
  layOutCommit(cloneOf(slip), slip.commit, root);
  writeSlip(cloneOf(slip), slip, root);
  console.log(root);
}

async function measureAll(): Promise<void> {
  if (!fs.existsSync(cli)) options.error(`${cli} is missing. Run "npm run build" first.`);
  if (!diagnose && !model && /rewrite|retype/.test(proposers ?? 'rewrite'))
    options.error('Name the model to measure with --model, or give --proposers revert,rules.');
  const run: Run = diagnose
    ? { cli: path.resolve(cli), command: 'diagnose', flags: {} }
    : { cli: path.resolve(cli), command: 'fix', flags: { model, host, proposers, 'time-limit': timeLimit, seed } };
  const settings = diagnose ? ['diagnose'] : [model, proposers, `${timeLimit} s`, `seed ${seed}`];
  const folder = path.join(out, fileName(set, ...settings.filter(Boolean)));
  if (again) fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });

  const rows: Row[] = [];
  for (const [index, slip] of slips.entries()) {
    const suite = await keptOrMade(path.join(out, 'suites.jsonl'), slip.name, async () => {
      if (model) await awaitIdleModel(model, host);
      return timeSuite(cloneOf(slip), slip);
    });
    const result = await keptOrMade(path.join(folder, 'results.jsonl'), slip.name, async () => {
      if (model) await awaitIdleModel(model, host);
      return measureSlip(cloneOf(slip), slip, run);
    });
    const { report, seconds } = result;
    fs.writeFileSync(path.join(folder, `${slip.name}.json`), JSON.stringify(report, null, 2));
    if (report.patch) fs.writeFileSync(path.join(folder, `${slip.name}.patch`), report.patch, report.patchEncoding);
    const verdict = verdictOn(slip, result);
    rows.push({ ...result, slip, verdict, suite });
    console.error(`${index + 1}/${slips.length} ${slip.name}: ${report.outcome} in ${seconds.toFixed(1)} s ${verdict}`);
  }
  const table = tabulate(rows, !diagnose);
  fs.writeFileSync(path.join(folder, 'table.md'), table);
  console.log(table);
}

/** A difference is named after its content, so that its label holds in any run, and for no other patch. */
function verdictOn({ name }: Slip, { difference }: Result): string {
  if (!difference) return difference === '' ? 'restores' : '';
  const diff = `differences/${name}-${createHash('sha256').update(difference).digest('hex').slice(0, 8)}.diff`;
  fs.mkdirSync(path.join(out, 'differences'), { recursive: true });
  fs.writeFileSync(path.join(out, diff), difference);
  const list = path.join(out, 'labels.tsv');
  if (!fs.existsSync(list)) fs.writeFileSync(list, 'diff\tlabel\n');
  const label = readList(list).find((row) => row.diff === diff)?.label ?? '';
  if (labels.includes(label)) return label;
  console.log(`${difference}\nTo label this, add to ${list}: ${diff}, a tab, and ${labels.join(' or ')}.\n`);
  return 'differs';
}

function cloneOf({ library }: Slip): string {
  return fs.realpathSync(path.join(clones, library));
}
