import { createHash } from 'node:crypto';
import { hunksBetween } from '../../patch/line-hunks.js';
import { identified } from '../../runners/execute/type-errors.js';
import { onlyChecksTypes, typePlanOf } from '../../runners/plan/type-steps.js';
import type { TestPlan } from '../../runners/test-plan.js';
import { isTypeError, type TestResult, type TestRun, type TypeReport } from '../../runners/test-run.js';
import type { RunOptions } from '../../sandbox/sandbox.js';
import { toStored, type FileChange } from '../../workspace/file-change.js';

export interface TestOptions extends Partial<RunOptions> {
  /** Runs the plan's checkers of types as well as its tests, or in their place. Type errors in `only` ask for them too. */
  types?: 'too' | 'alone';
  /** What the candidate is worth waiting for, where a test is known to hang. */
  patienceMs?: number;
}

type Run = (options: Partial<RunOptions>) => Promise<TestRun>;

const noTests: TestRun = {
  ending: 'exited',
  exitCode: 0,
  evidence: 'per-test',
  tests: [],
  loadErrors: [],
  output: '',
  durationMs: 0,
};

/** Runs a plan's checkers only where they are asked for. They give one answer to one code, so each is asked once. */
export class TypeChecks {
  private readonly plan: TestPlan;
  private readonly answers = new Map<string, TestRun>();

  /** Without a wall, a command may start only what it has started unpatched. */
  constructor(
    private readonly whole: TestPlan,
    private readonly start: Run,
    private readonly isWalled: boolean,
  ) {
    this.plan = typePlanOf(whole);
  }

  /** The tests' part of `options` goes to `runTests`. That runs last, so that the copy still holds what the tests wrote. */
  async run({ types, ...options }: TestOptions, runTests: Run): Promise<TestRun> {
    if (this.plan.steps.length === 0) return types === 'alone' ? noTests : runTests(options);
    const only = options.only?.filter((test) => !isTypeError(test));
    const namesErrors = only?.length !== options.only?.length;
    const hasTests = types !== 'alone' && !onlyChecksTypes(this.whole) && !(namesErrors && only?.length === 0);
    const checked = types || ((namesErrors || !hasTests) && !options.coverage) ? await this.check(options) : undefined;
    if (checked?.ending === 'cancelled') return { ...noTests, ending: 'cancelled' };
    const tested = hasTests ? await runTests({ ...options, only }) : noTests;
    return checked ? withTypesOf(checked, tested) : tested;
  }

  private async check({ changes = [], signal, mayBeAbsent }: Partial<RunOptions>): Promise<TestRun> {
    if (!this.isWalled) await this.ask([], signal);
    const run = await this.ask(changes, signal);
    if (!run.types || changes.length === 0 || (run.types.errors.length === 0 && !run.types.fault)) return run;
    const unpatched = await this.ask([], signal);
    if (!unpatched.types) return unpatched;
    const types = { ...run.types, errors: identified(run.types.errors, unpatched.types.errors) };
    // An older version of the user's own is no patch, and may well have errors that today's has not.
    return { ...run, types: mayBeAbsent ? types : { ...types, ...this.newIn(types, unpatched.types, changes) } };
  }

  private async ask(changes: readonly FileChange[], signal?: AbortSignal): Promise<TestRun> {
    const key = createHash('sha1')
      .update(JSON.stringify(changes.map(toStored)))
      .digest('hex');
    const known = this.answers.get(key);
    if (known) return known;
    const run = await this.start({ plan: this.plan, changes, signal });
    if (run.ending === 'cancelled') return { ...run, types: undefined };
    const how = run.ending === 'exited' ? `"${run.failedStep}" fails` : `"${this.plan.command}" does not end in time`;
    const isComplete = run.ending === 'exited' && run.exitCode === 0 && !run.problem;
    const fault = run.problem ?? { kind: 'checker-failed', message: `The types were not checked: ${how}.` };
    const types = { errors: [], durationMs: run.durationMs, ...run.types, ...(!isComplete && { fault }) };
    const answer = { ...run, ending: 'exited', types } as const;
    this.answers.set(key, answer);
    return answer;
  }

  private newIn(
    { errors, fault }: TypeReport,
    before: TypeReport,
    changes: readonly FileChange[],
  ): Pick<TypeReport, 'added' | 'revealed'> {
    if (before.fault) return {};
    const { command } = this.plan;
    if (fault) return { added: [{ id: command, name: fault.message, status: 'failed', failure: fault.message }] };
    const [old, now] = [new Set(before.errors.map(({ id }) => id)), new Set(errors.map(({ id }) => id))];
    const fresh = errors.filter(({ id }) => !old.has(id));
    const hasUncovered = before.errors.some(({ id, hidesOthers }) => hidesOthers && !now.has(id));
    const added = hasUncovered ? fresh.filter((error) => isWrittenBy(changes, error)) : fresh;
    return { added, revealed: fresh.filter((error) => !added.includes(error)) };
  }
}

/** The time stays that of the tests, by which later runs of them are bounded. */
export function withTypesOf({ types, output, ending }: TestRun, tested: TestRun): TestRun {
  if (ending === 'cancelled') return { ...tested, ending };
  return types ? { ...tested, types, output: tested.output + output } : tested;
}

function isWrittenBy(changes: readonly FileChange[], { file, line = 0 }: TestResult): boolean {
  const change = changes.find(({ path }) => path === file);
  const [before = [], after = []] = [change?.before, change?.after].map((bytes) =>
    bytes?.toString('latin1').split('\n'),
  );
  return hunksBetween(before, after).some(({ newStart, newEnd }) => newStart < line && line <= newEnd);
}
