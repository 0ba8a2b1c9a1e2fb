import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { retestChanges } from '../src/fix/retest.js';
import { wholeNumber } from '../src/terminal/arguments.js';
import { makeRepository } from '../test/support/repository.js';
import { greenPatchesOf, type GreenPatch, type Problem } from './behaviour/patches.js';
import { keptOrMade, readLines } from './kept.js';

const command = new Command('npx tsx bench/behaviour.ts')
  .description('Counts the wrong and the right green patches that the review warns of. Run it again to resume.')
  .argument('<data>', "HumanEvalFix's Python .jsonl file")
  .option('--tuning', 'take the tasks whose number divides by four, which are otherwise left out')
  .option('--count <n>', 'of right patches, and of wrong ones', wholeNumber, 20)
  .option('--prepare', 'only find the patches')
  .option('--out <folder>', 'where patches and results are kept', '.cache/bench')
  .parse();
const { tuning = false, count, prepare, out } = command.opts();

fs.mkdirSync(out, { recursive: true });
const problems = readLines<Problem>(command.args[0]).filter(
  ({ task_id }) => (Number(task_id.split('/')[1]) % 4 === 0) === tuning,
);
const found: GreenPatch[] = [];
for (const problem of problems) {
  const find = async () => ({ patches: await greenPatchesOf(problem) });
  found.push(...(await keptOrMade(path.join(out, 'behaviour_patches.jsonl'), problem.task_id, find)).patches);
}

for (const isWrong of [true, false]) {
  const label = isWrong ? 'wrong' : 'right';
  const patches = found.filter((patch) => patch.isWrong === isWrong).slice(0, count);
  console.log(`${patches.length} ${label} patches`);
  if (prepare) continue;
  const rows = [];
  for (const patch of patches) {
    const row = await keptOrMade(path.join(out, 'behaviour.jsonl'), `${patch.id} ${label}`, () => review(patch));
    console.error(`${patch.id} (${label}): ${row.outcome} ${row.notes.join(' ')}`);
    rows.push(row);
  }
  const offered = rows.filter(({ outcome }) => outcome === 'fixed');
  const warned = offered.filter(({ notes }) => notes.length > 0).length;
  const shown = offered.filter(({ changed }) => changed > 0).length;
  console.log(`${offered.length} offered, ${warned} with a note, ${shown} with a changed call shown`);
}

/** The product proves the patch and reviews it, as it does for one that a person edited. */
async function review({ before, after, test }: GreenPatch) {
  const folder = makeRepository({
    '.closed-loop.json': '{ "testCommand": "python3 -m unittest" }\n',
    'solution.py': before,
    'test_solution.py': test,
  });
  const changes = [{ path: 'solution.py', before: Buffer.from(before), after: Buffer.from(after) }];
  const front = { report: () => undefined, cancel: new AbortController().signal };
  const { outcome, message, proposals } = await retestChanges({ folder }, changes, front);
  fs.rmSync(folder, { recursive: true, force: true });
  if (outcome === 'error') throw new Error(message);
  const { notes = [], behaviour } = proposals[0] ?? {};
  return { outcome, notes: notes.map(({ kind }) => kind), changed: behaviour?.changed ?? 0 };
}
