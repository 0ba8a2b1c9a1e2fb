import path from 'node:path';
import { Codebase } from '../../src/fix/codebase.js';
import type { FixEvent } from '../../src/fix/events.js';
import type { Filter } from '../../src/fix/filter.js';
import { readProblem, type Problem } from '../../src/fix/problem.js';
import { rules } from '../../src/fix/propose/rules/rules.js';
import { withRepair, type Repair } from '../../src/fix/repair.js';
import type { FixRequest } from '../../src/fix/request.js';
import { withBudget } from '../../src/fix/search/budget.js';
import type { Context } from '../../src/fix/search/context.js';
import { evaluate } from '../../src/fix/search/evaluate.js';
import { witnessesAmong } from '../../src/fix/witnesses.js';
import { definitionAt } from '../../src/patch/outline.js';
import { isTestPath } from '../../src/runners/test-paths.js';
import { isRed, type TestResult } from '../../src/runners/test-run.js';
import type { WarmRun } from '../../src/sandbox/warm/warmth.js';
import type { FileChange } from '../../src/workspace/file-change.js';
import {
  editsAround,
  isInFunction,
  slipsAt,
  textsWith,
  type Edit,
  type Pick,
  type Slip,
  type Spot,
} from './candidates.js';

/** A slip, the test that it turns red, and the lines that the test runs. */
export interface Planted {
  slip: Slip;
  test: TestResult;
  spots: Spot[];
}

export interface Trial {
  runner: string;
  kind: Edit['kind'];
  warm: WarmRun;
  /** All that the search spends on it, from the guard to the event, if the filter stops it. */
  filterMs: number;
  freshMs: number;
  freshPasses: boolean;
}

const mostSlipsTried = 40;
/** A slower test would be what is measured. */
const slowestMs = 200;
/** The filter lets the first ones through, and starts with the next. */
const uncounted = 3;
/** A project may have too few edits that the guard admits. */
const drawsPerTrial = 10;
const unrejected = new Error('The filter let it through.');

/** Finds slips that each turn a green test red. Nothing is written to the project. */
export function plant(request: FixRequest, count: number, pick: Pick): Promise<Planted[]> {
  return inRepair(request, async (repair) => {
    const codebase = new Codebase(repair.sandbox, repair.front.cancel);
    const only = request.tests?.map((file): TestResult => ({ id: '', name: '', file, status: 'failed' }));
    const green = await repair.test({ only });
    const slips = slipsAt(await spotsRunBy(only, repair, codebase)).filter(isInFunction);
    const planted: Planted[] = [];
    for (let tried = 0; planted.length < count; tried++) {
      if (tried === mostSlipsTried * count) throw new Error(`No slip turns a test of ${request.folder} red.`);
      const slip = pick(slips);
      const changes = await codebase.changes(textsWith([slip]));
      const run = await repair.test({ only, changes, timeoutMs: rules.patienceMs + 4 * green.durationMs });
      const wasGreen = ({ id }: TestResult): boolean => green.tests.some((one) => one.id === id && !isRed(one));
      const red = run.tests.filter((test) => isRed(test) && wasGreen(test) && !test.isUnfinished);
      const [test] = witnessesAmong(red);
      if (run.ending !== 'exited' || run.loadErrors.length > 0 || !test || (test.durationMs ?? 0) > slowestMs) continue;
      planted.push({ slip, test, spots: await spotsRunBy([test], repair, codebase) });
    }
    return planted;
  });
}

/** Takes candidates through the search's own path as far as the filter, and gives each a fresh run of the one test too. */
export function tryCandidates(request: FixRequest, planted: Planted, count: number, pick: Pick): Promise<Trial[]> {
  const { slip, test, spots } = planted;
  const texts = textsWith([slip]);
  const unsaved = new Map([...texts].map(([file, text]) => [path.join(request.folder, file), Buffer.from(text)]));
  const chosen = { ...request, tests: request.tests && [test.file ?? ''], unsaved, timeLimitMs: 3_600_000 };
  return inRepair(chosen, async (repair) => {
    const problem = await readProblem(repair);
    if ('outcome' in problem) throw new Error(problem.message);
    const red = problem.judge.baseline.targets.filter(({ id }) => id === test.id);
    const trials: Trial[] = [];
    await withBudget(repair, async (budget) => {
      const { codebase, protection, failures, judge } = problem;
      const context = { codebase, protection, failures, run: judge.baseline.run, red, problem, budget };
      let draws = drawsPerTrial * (count + uncounted);
      const edits = editsAround(slip, spots, pick);
      for (let left = count + uncounted; left > 0 && draws > 0; draws--) {
        const trial = await tryEdit(edits.next().value as Edit, { ...context, suspects: [], executed: new Set() });
        if (trial && left-- <= count) trials.push(trial);
      }
    });
    return trials;
  });
}

/** Nothing, if the guard refuses it. */
async function tryEdit({ kind, texts }: Edit, context: Partial<Context> & { problem: Problem; red: TestResult[] }) {
  const { problem, red } = context;
  const { repair } = problem;
  const { sandbox } = repair;
  let warm = { outcome: 'unavailable' } as WarmRun;
  let changes: FileChange[] | undefined;
  sandbox.runWarm = async (options) => (warm = await Object.getPrototypeOf(sandbox).runWarm.call(sandbox, options));
  const rejects: Filter['rejects'] = async (...asked) => {
    [changes] = asked;
    return (await problem.filter.rejects(...asked)) ?? Promise.reject(unrejected);
  };
  const watched = { ...context, problem: { ...problem, filter: { rejects } } } as Context;
  const turn = { number: 1, proposer: rules, ms: Infinity, calls: 0, patienceMs: rules.patienceMs };

  const startedAt = performance.now();
  await evaluate({ texts, isMinor: true, proposeMs: 0 }, turn, watched, []).catch((error: unknown) => {
    if (error !== unrejected) throw error;
  });
  const filteredAt = performance.now();
  if (!changes) return undefined;
  if (warm.outcome === 'unavailable' && warm.note) console.error(`No warm process: ${warm.note}`);
  const fresh = await problem.judge.with({ targets: red, isWhole: false }).targets(changes, turn);
  const times = { filterMs: filteredAt - startedAt, freshMs: performance.now() - filteredAt };
  return { runner: red[0]?.rerun?.runner ?? '', kind, warm, ...times, freshPasses: fresh.result === 'passed' };
}

/** Where the runner cannot tell: every line of the source, or of the source file that holds the tests. */
async function spotsRunBy(only: TestResult[] | undefined, repair: Repair, codebase: Codebase): Promise<Spot[]> {
  const { executed } = await repair.test({ only, coverage: true });
  const beside = only?.flatMap(({ file }) => (file && !isTestPath(file) ? file : [])) ?? [];
  const sources = beside.length > 0 ? beside : repair.sandbox.files.filter((file) => file.startsWith('src/'));
  const paths = executed ? [...executed.all.keys()] : sources;
  const files = await Promise.all(paths.filter((file) => !isTestPath(file)).map((file) => codebase.file(file)));
  return files.flatMap((file) => {
    const rows = [...(file?.lines.keys() ?? [])].filter(
      (row) => executed?.all.get(file?.path ?? '')?.has(row + 1) ?? true,
    );
    return file ? rows.filter((row) => !definitionAt(file.definitions, row)?.isTest).map((row) => ({ file, row })) : [];
  });
}

function report(event: FixEvent): void {
  if (event.kind === 'log' && event.topic === 'fault') console.error(event.text);
}

async function inRepair<T>(request: FixRequest, work: (repair: Repair) => Promise<T>): Promise<T> {
  const done: T[] = [];
  const { message } = await withRepair(request, { report, cancel: new AbortController().signal }, async (repair) => {
    done.push(await work(repair));
    return { outcome: 'cancelled', message: '' };
  });
  if (done.length === 0) throw new Error(message);
  return done[0] as T;
}
