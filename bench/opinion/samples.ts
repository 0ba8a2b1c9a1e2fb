import fs from 'node:fs';
import path from 'node:path';
import { retestChanges } from '../../src/fix/retest.js';
import { makeFolder } from '../../test/support/repository.js';
import { humanEvalFixTasks, type Problem } from '../fix-rate/humanevalfix.js';
import type { OpenTask, Row, Task } from '../fix-rate/measure.js';
import { keptOrMade, readLines } from '../kept.js';
import { runPython } from '../python.js';

/** A green patch. `differs` labels it: a wrong one differs from the canonical solution on unseen inputs. */
export interface Sample extends Pick<Row, 'id' | 'patch' | 'differs' | 'notes'> {
  /** Where the patch was made against this test, in place of the task's own. */
  weakTest?: string;
}

export interface Sources {
  data: string;
  /** Of the fix-rate benchmark. */
  results: string[];
  count: number;
  cli: string;
  out: string;
}

/** The first `count` right and wrong patches in the data's order. Weakened tests make up for too few wrong ones. */
export async function chooseSamples(sources: Sources): Promise<Sample[]> {
  const { data, results, count, cli, out } = sources;
  const problems = readLines<Problem>(data).filter((problem) => problem.task_id.startsWith('Python/'));
  // Aider's patches come with no notes, which would count against the notes.
  const rows = results
    .flatMap((file) => readLines<Row>(file))
    .filter((row) => row.outcome === 'fixed' && row.patch && row.proposer !== 'aider');
  const firstOfEach = (differs: boolean): Sample[] =>
    problems
      .flatMap(({ task_id }) => rows.find((row) => row.id === task_id && row.differs === differs) ?? [])
      .slice(0, count);
  const wrong = firstOfEach(true);
  const weakened = path.join(out, `${path.parse(data).name}_one-assertion.jsonl`);
  for (const problem of problems) {
    if (wrong.length >= count) break;
    if (wrong.some(({ id }) => id === problem.task_id)) continue;
    const sample = await keptOrMade(weakened, problem.task_id, () => fitOneAssertion(problem, cli));
    if (sample.differs) wrong.push(sample);
    console.error(`${sample.id} with one assertion: ${wrong.length} of ${count} wrong patches so far`);
  }
  return [...firstOfEach(false), ...wrong];
}

/** The repository that the patch was made in. */
export function openSample({ id, weakTest }: Sample, { data, cli }: Sources): Promise<OpenTask> {
  const problem = readLines<Problem>(data).find(({ task_id }) => task_id === id) as Problem;
  return open(taskOf({ ...problem, test: weakTest ?? problem.test }), cli);
}

/** The product proves the patch and writes its notes, as it does for a patch that a person edited. */
async function fitOneAssertion(problem: Problem, cli: string): Promise<Sample> {
  const fitted = await runPython<{ weakTest: string; solution: string } | null>('opinion/fitted_edit.py', problem);
  const none = { id: problem.task_id, notes: [] };
  const weak = fitted && (await taskOf({ ...problem, test: fitted.weakTest }).open(cli));
  if (!weak || typeof weak === 'string') return none;

  const before = fs.readFileSync(path.join(weak.root, 'solution.py'));
  const after = Buffer.from((problem.prompt + fitted.solution).trimStart());
  const front = { report: () => undefined, cancel: new AbortController().signal };
  const result = await retestChanges({ folder: weak.root }, [{ path: 'solution.py', before, after }], front);
  await weak.close();
  if (result.outcome === 'error') throw new Error(result.message);
  if (result.outcome !== 'fixed') return none;

  // The unseen inputs are drawn from a task's tests, so only the whole task can label the patch.
  const [{ patch, notes }] = result.proposals;
  const whole = await open(taskOf(problem), cli);
  const { differs } = await whole.assess({ ...result, patch }).finally(whole.close);
  return { ...none, patch, differs, notes: notes.map(({ kind }) => kind), weakTest: fitted.weakTest };
}

function taskOf(problem: Problem): Task {
  const file = path.join(makeFolder(), 'task.jsonl');
  fs.writeFileSync(file, JSON.stringify(problem));
  return humanEvalFixTasks(file)[0];
}

async function open(task: Task, cli: string): Promise<OpenTask> {
  const opened = await task.open(cli);
  if (typeof opened === 'string') throw new Error(`${task.id} is ${opened}.`);
  return opened;
}
