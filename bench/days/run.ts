import { Option } from 'commander';
import * as bench from '../commits/bench.js';
import { daysList } from '../lists.js';
import { writeTalk } from '../talk.js';
import { layOutDay } from './lay-out.js';
import { readDays } from './list.js';
import { faultOf, measureDay, runAsWritten, type Mode } from './measure.js';
import { tabulate, verdicts, type Row } from './table.js';

const command = bench
  .commitCommand('days', 'changes that were meant, and on tests that came first', 120)
  .addOption(
    new Option('--kind <name>', "a commit's source with its parent's tests, or its tests with its parent's source")
      .choices(['meant', 'first'])
      .makeOptionMandatory(),
  )
  .option('--unflagged', 'for "meant": run "closed-loop fix" without --intended')
  .addOption(new Option('--check', "only check that each task is red, and its authors' code green").conflicts('layOut'))
  .parse(process.argv.slice(3), { from: 'user' });

const { kind, unflagged, check, layOut, model, host } = command.opts();
if (unflagged && kind !== 'meant') command.error('--unflagged goes with --kind meant.');
if (host && !model && kind === 'first') command.error('With --host, name the model too.');
const days = bench.chooseTasks(
  command,
  readDays(daysList).filter((day) => day.kind === kind),
);

if (layOut) bench.layOutTasks(command, days, layOutDay);
else if (check) await checkAll();
else await measureAll();

async function checkAll(): Promise<void> {
  for (const day of days) {
    const fault = await faultOf(bench.cloneOf(command, day), day);
    console.log(`${day.name}: ${fault ?? 'sound'}`);
    if (fault) process.exitCode = 1;
  }
}

async function measureAll(): Promise<void> {
  const cli = bench.builtCli(command);
  const mode: Mode = kind === 'first' ? 'first' : unflagged ? 'unflagged' : 'intended';
  const isScripted = mode === 'first' && !model;
  if (!isScripted) bench.requireModel(command);
  const { flags, settings } = bench.fixFlags(command);
  const results = bench.openResults(command, [mode, ...(isScripted ? ['scripted'] : []), ...settings]);
  const { plain, labels } = verdicts[mode];

  const rows: Row[] = [];
  for (const [index, day] of days.entries()) {
    const clone = bench.cloneOf(command, day);
    const { passed } = await results.suite(`${kind} ${day.name}`, async () => {
      const { isGreen, passed, output } = await runAsWritten(clone, day);
      if (!isGreen)
        command.error(`${output}\nThe authors' tests of ${day.name} are red. Check its clone's dependencies.`);
      return { passed };
    });
    const result = await results.result(day, () => measureDay(clone, day, { cli, mode, flags, isScripted }));
    const { report, seconds, patched, talk } = result;
    if (talk) writeTalk(results.folder, day.name, talk);
    // A script's code is the authors', and what it leaves out was not asked for, so a reader has nothing to judge.
    const verdict =
      !patched || isScripted ? '' : patched.difference ? results.labelOf(day, patched.difference, labels) : plain;
    rows.push({ ...result, day, passedAsWritten: passed, verdict });
    console.error(`${index + 1}/${days.length} ${day.name}: ${report.outcome} in ${seconds.toFixed(1)} s ${verdict}`);
  }
  results.publish(tabulate(rows, mode));
}
