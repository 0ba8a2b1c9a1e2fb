import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Command, Option } from 'commander';
import { awaitIdleModel } from '../fix-rate/measure.js';
import { fileName, keptOrMade } from '../kept.js';
import { readList } from '../lists.js';
import type { Offer } from './offer.js';
import type { CommitTask } from './task.js';

/** The options that every benchmark of real commits has. */
export function commitCommand(name: string, subject: string, timeLimitSeconds: number): Command {
  return new Command(`npm run bench -- ${name}`)
    .description(`Measures "closed-loop fix" on ${subject}. Run it again with the same options to resume.`)
    .requiredOption(
      '--clones <folder>',
      'holds a clone of each library, under its name, with its dependencies installed',
    )
    .addOption(new Option('--set <name>', 'which part of the tasks').choices(['tune', 'held']).default('tune'))
    .option('--only <text...>', 'take the tasks whose name holds one of these')
    .option('--model <name>', 'the Ollama model')
    .option('--host <url>', 'the Ollama host')
    .option('--proposers <names>', 'as for "closed-loop fix"; "revert,rules" needs no model')
    .option('--time-limit <seconds>', 'for each task', Number, timeLimitSeconds)
    .option('--seed <n>', "of the model's sampling", Number, 1)
    .option('--lay-out <folder>', 'only lay the tasks out there')
    .option('--again', 'forget the results of these options first, as after a new build')
    .option('--cli <file>', 'the build to measure', 'dist/cli.js')
    .option('--out <folder>', 'where results and labels.tsv are kept', `.cache/bench/${name}`);
}

export function chooseTasks<Task extends CommitTask>(command: Command, all: Task[]): Task[] {
  const { clones, set, only = [''] } = command.opts();
  const tasks = all.filter((task) => task.set === set && only.some((text: string) => task.name.includes(text)));
  if (tasks.length === 0) command.error(`No task of the set "${set}" has such a name.`);
  for (const { library } of tasks)
    if (!fs.existsSync(path.join(clones, library)))
      command.error(`${clones} has no clone named ${library}. docs/benchmarks.md says how to prepare one.`);
  return tasks;
}

export function cloneOf(command: Command, { library }: CommitTask): string {
  return fs.realpathSync(path.join(command.opts().clones, library));
}

export function layOutTasks<Task extends CommitTask>(
  command: Command,
  tasks: Task[],
  layOut: (clone: string, task: Task, root: string) => void,
): void {
  for (const task of tasks) {
    const root = path.resolve(command.opts().layOut, task.name);
    if (fs.existsSync(root)) command.error(`${root} is there already.`);
    layOut(cloneOf(command, task), task, root);
    console.log(root);
  }
}

export function builtCli(command: Command): string {
  const { cli } = command.opts();
  if (!fs.existsSync(cli)) command.error(`${cli} is missing. Run "npm run build" first.`);
  return path.resolve(cli);
}

export function requireModel(command: Command): void {
  const { model, proposers = 'rewrite' } = command.opts();
  if (!model && /rewrite|retype/.test(proposers))
    command.error('Name the model to measure with --model, or give --proposers revert,rules.');
}

/** The flags of `fix`, and the words that tell their results from those of other flags. */
export function fixFlags(command: Command) {
  const { model, host, proposers, timeLimit, seed } = command.opts();
  return {
    flags: { model, host, proposers, 'time-limit': timeLimit, seed },
    settings: [model, proposers, `${timeLimit} s`, `seed ${seed}`].filter(Boolean),
  };
}

/** What is kept of one choice of settings, so that a run resumes. */
export function openResults(command: Command, settings: string[]) {
  const { out, set, again, model, host } = command.opts();
  const folder = path.join(out, fileName(set, ...settings));
  if (again) fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });

  const kept = <Line>(file: string, key: string, make: () => Promise<Line>): Promise<Line> =>
    keptOrMade(file, key, async () => {
      if (model) await awaitIdleModel(model, host);
      return make();
    });
  const write = (name: string, text: string, encoding?: BufferEncoding): void =>
    fs.writeFileSync(path.join(folder, name), text, encoding);

  return {
    folder,

    /** A run of the authors' tests, which holds for any settings. */
    suite: <Suite>(key: string, run: () => Promise<Suite>) => kept(path.join(out, 'suites.jsonl'), key, run),

    async result<Result extends { report: Offer }>({ name }: CommitTask, measure: () => Promise<Result>) {
      const result = await kept(path.join(folder, 'results.jsonl'), name, measure);
      const { report } = result;
      write(`${name}.json`, JSON.stringify(report, null, 2));
      if (report.patch) write(`${name}.patch`, report.patch, report.patchEncoding);
      return result;
    },

    /**
     * A reader's label, or `differs` until there is one. A difference is named after its content, so that its label
     * holds in any run, and for no other patch.
     */
    labelOf({ name }: CommitTask, difference: string, labels: string[]): string {
      const diff = `differences/${name}-${createHash('sha256').update(difference).digest('hex').slice(0, 8)}.diff`;
      fs.mkdirSync(path.join(out, 'differences'), { recursive: true });
      fs.writeFileSync(path.join(out, diff), difference);
      const list = path.join(out, 'labels.tsv');
      if (!fs.existsSync(list)) fs.writeFileSync(list, 'diff\tlabel\n');
      const label = readList(list).find((row) => row.diff === diff)?.label ?? '';
      if (labels.includes(label)) return label;
      console.log(`${difference}\nTo label this, add to ${list}: ${diff}, a tab, and ${labels.join(' or ')}.\n`);
      return 'differs';
    },

    publish(table: string): void {
      write('table.md', table);
      console.log(table);
    },
  };
}
