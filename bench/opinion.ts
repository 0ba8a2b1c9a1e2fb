import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { applyPatch } from 'diff';
import type { FixEvent } from '../src/fix/events.js';
import { askOpinion, type OpinionRequest } from '../src/fix/opinion/opinion.js';
import { panel, promptFor, type Persona } from '../src/fix/opinion/personas.js';
import { verify } from '../src/sandbox/verify.js';
import { wholeNumber } from '../src/terminal/arguments.js';
import { keptOrMade } from './kept.js';
import { chooseSamples, openSample, type Sample } from './opinion/samples.js';
import { summarise, type Asked, type Reviewed } from './opinion/table.js';

const general: Persona = { name: 'code', concern: 'reasons not to apply this patch' };

const command = new Command('npx tsx bench/opinion.ts')
  .description('Measures the second opinion on right and wrong green patches. Run it again to resume.')
  .argument('<data>', "HumanEvalFix's Python .jsonl file")
  .argument('[results...]', '.jsonl files that "npm run bench" wrote for that data')
  .option('--model <name>', 'the Ollama model')
  .option('--host <url>', 'the Ollama host')
  .option('--seed <n>', "of the model's sampling", wholeNumber, 1)
  .option('--count <n>', 'of right patches, and of wrong ones', wholeNumber, 10)
  .option('--prepare', 'only gather the patches, which needs no model')
  .option('--cli <file>', 'the build that checks the tasks', 'dist/cli.js')
  .option('--out <folder>', 'where results are kept', '.cache/bench')
  .parse();

const [data, ...results] = command.args;
const { model, host, seed, count, prepare, cli, out } = command.opts();
if (!model && !prepare) command.error('Name the model to measure with --model.');
if (!fs.existsSync(cli)) command.error(`${cli} is missing. Run "npm run build" first.`);
for (const file of command.args) if (!fs.existsSync(file)) command.error(`${file} does not exist.`);
fs.mkdirSync(out, { recursive: true });

const sources = { data, results, count, cli: path.resolve(cli), out };
const samples = await chooseSamples(sources);
console.error(`${samples.length} patches, ${samples.filter(({ differs }) => differs).length} of them wrong.`);
if (!prepare) {
  const file = path.join(out, `opinion_${model}_seed${seed}`.replace(/[^\w.-]/g, '-'));
  const prompts = [...panel, general].map((persona) => promptFor(persona, ''));
  const rows: Reviewed[] = [];
  for (const sample of samples) {
    // Another patch or another wording is another measurement.
    const key = createHash('sha256').update(JSON.stringify([sample.id, sample.patch, sample.weakTest, prompts]));
    const row = await keptOrMade(`${file}.jsonl`, key.digest('hex').slice(0, 16), () => review(sample));
    rows.push({ ...row, ...sample });
    const found = `panel ${row.panel.findings.length}, one reviewer ${row.single.findings.length}`;
    console.error(`${rows.length}/${samples.length} ${row.id} (${sample.differs ? 'wrong' : 'right'}): ${found}`);
  }
  const table = `Model ${model}, seed ${seed}.\n\n${summarise(rows)}\n`;
  fs.writeFileSync(`${file}.md`, table);
  console.log(table);
}

async function review(sample: Sample): Promise<Reviewed> {
  const { root, close } = await openSample(sample, sources);
  try {
    const before = fs.readFileSync(path.join(root, 'solution.py'));
    const after = applyPatch(before.toString(), sample.patch ?? '');
    if (after === false) throw new Error(`The patch for ${sample.id} does not apply. Are the results of other data?`);
    const { failed: tests } = await verify({ folder: root }, { cancel: new AbortController().signal });
    const changes = [{ path: 'solution.py', before, after: Buffer.from(after) }];
    const request = { root, changes, tests, host, model, seed };
    return { ...sample, panel: await ask(request), single: await ask({ ...request, personas: [general] }) };
  } finally {
    await close();
  }
}

async function ask(request: OpinionRequest): Promise<Asked> {
  const started = performance.now();
  const replies: string[] = [];
  const report = (event: FixEvent) => event.kind === 'log' && event.topic === 'reply' && replies.push(event.text);
  const opinion = await askOpinion(request, { report, cancel: new AbortController().signal });
  // A useless reply is a result. A fault of the server measures nothing, and must not be kept.
  const fault = opinion.gaps.find((gap) => !/no usable reply/.test(gap));
  if (fault) throw new Error(fault);
  return { ...opinion, replies, seconds: (performance.now() - started) / 1000 };
}
