import { Option } from 'commander';
import * as bench from '../commits/bench.js';
import { slipsList } from '../lists.js';
import { layOutSlip } from './lay-out.js';
import { readSlips } from './list.js';
import { measureSlip, timeSuite, type Run } from './measure.js';
import { labels, tabulate, type Row } from './table.js';

const command = bench
  .commitCommand('slips', 'slips in uncommitted work', 60)
  .addOption(new Option('--diagnose', 'measure "closed-loop diagnose" instead').conflicts(['model', 'proposers']))
  .parse(process.argv.slice(3), { from: 'user' });

const { diagnose, layOut } = command.opts();
const slips = bench.chooseTasks(command, readSlips(slipsList));

if (layOut) bench.layOutTasks(command, slips, layOutSlip);
else await measureAll();

async function measureAll(): Promise<void> {
  const cli = bench.builtCli(command);
  if (!diagnose) bench.requireModel(command);
  const { flags, settings } = bench.fixFlags(command);
  const run: Run = diagnose ? { cli, command: 'diagnose', flags: {} } : { cli, command: 'fix', flags };
  const results = bench.openResults(command, diagnose ? ['diagnose'] : settings);

  const rows: Row[] = [];
  for (const [index, slip] of slips.entries()) {
    const clone = bench.cloneOf(command, slip);
    const suite = await results.suite(slip.name, () => timeSuite(clone, slip));
    const result = await results.result(slip, () => measureSlip(clone, slip, run));
    const { report, seconds, difference } = result;
    const verdict = difference ? results.labelOf(slip, difference, labels) : difference === '' ? 'restores' : '';
    rows.push({ ...result, slip, verdict, suite });
    console.error(`${index + 1}/${slips.length} ${slip.name}: ${report.outcome} in ${seconds.toFixed(1)} s ${verdict}`);
  }
  results.publish(tabulate(rows, !diagnose));
}
