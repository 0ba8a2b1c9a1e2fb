import { keepOnly } from './selection.js';
import { hasHung, type TestResult, type TestRun } from '../test-run.js';

interface Asked {
  changes?: readonly unknown[];
  only?: TestResult[];
  mayBeAbsent?: boolean;
}

interface Known {
  /** As it was first seen. */
  test: TestResult;
  /** Once its title has changed by itself: the words that every one of its titles has had. */
  lastingWords?: string[];
}

/**
 * Keeps the id that a test first had, where its title holds a random value, a time or an address. Only unpatched runs
 * can show that a title changes by itself, so a test that a patch drops or renames stays lost. One serves one plan.
 */
export class Identities<Options extends Asked> {
  private readonly known = new Map<string, Known>();

  /** With `mayRetitle`, patches update the expected values that titles are made from, and can drop no test. */
  constructor(
    private readonly start: (options: Options) => Promise<TestRun>,
    private readonly mayRetitle = false,
  ) {}

  async run(options: Options): Promise<TestRun> {
    const { only = [] } = options;
    const named = only.filter(({ id }) => id);
    if (named.length === 0) return this.runFiles(options);
    if (!named.some(({ id }) => this.known.get(id)?.lastingWords)) {
      const run = await this.start(options);
      const ids = idsOf(run);
      const isComplete = options.mayBeAbsent || named.every(({ id }) => ids.has(id));
      if (run.ending !== 'exited' || run.loadErrors.length > 0 || hasHung(run) || isComplete) return run;
    }
    // No runner can select a title that it has yet to make up.
    return keepOnly(await this.runFiles({ ...options, only: wholeFilesOf(only) }), only);
  }

  private async runFiles(options: Options): Promise<TestRun> {
    const run = await this.start(options);
    if (!options.changes?.length || this.mayRetitle) return this.learnFrom(run);
    const renamed = this.recognise(run);
    const strangers = this.strangersIn(renamed);
    const unexplained = this.missingFrom(renamed)
      .map(({ test }) => test)
      .filter((test) => strangers.some((stranger) => isSamePlace(test, stranger)));
    if (unexplained.length === 0 || run.ending !== 'exited') return renamed;
    // A date in a title can stay the same for many runs.
    this.learnFrom(await this.start({ ...options, changes: [], only: wholeFilesOf(unexplained) }));
    return this.recognise(run);
  }

  private learnFrom(run: TestRun): TestRun {
    // An update can move the lines below it.
    const pairs = pair(
      this.missingFrom(run),
      this.strangersIn(run),
      this.mayRetitle ? (a, b) => a.file === b.file : isSamePlace,
    );
    for (const [stranger, known] of pairs) {
      const words = wordsOf(stranger);
      known.lastingWords = (known.lastingWords ?? wordsOf(known.test)).filter((word) => words.includes(word));
    }
    const renamed = rename(run, pairs);
    for (const test of this.strangersIn(renamed)) this.known.set(test.id, { test });
    return renamed;
  }

  private recognise(patched: TestRun): TestRun {
    const changing = this.missingFrom(patched).filter(({ lastingWords }) => lastingWords);
    const pairs = [...pair(changing, this.strangersIn(patched))].filter(([stranger, { lastingWords = [] }]) =>
      lastingWords.every((word) => wordsOf(stranger).includes(word)),
    );
    return rename(patched, new Map(pairs));
  }

  private missingFrom(run: TestRun): Known[] {
    const ids = idsOf(run);
    return [...this.known.values()].filter(({ test }) => !ids.has(test.id));
  }

  private strangersIn(run: TestRun): TestResult[] {
    return run.tests.filter(({ id }) => !this.known.has(id));
  }
}

/** Each stranger stands for one missing test at most: the most alike in its place, or else the next in order. */
function pair(
  missing: readonly Known[],
  strangers: readonly TestResult[],
  isNear = isSamePlace,
): Map<TestResult, Known> {
  const free = new Map(strangers.map((stranger) => [stranger, wordsOf(stranger)]));
  const pairs = new Map<TestResult, Known>();
  for (const known of missing) {
    const words = known.lastingWords ?? wordsOf(known.test);
    let best: { stranger: TestResult; shared: number } | undefined;
    for (const [stranger, own] of free) {
      if (!isNear(known.test, stranger)) continue;
      const shared = words.filter((word) => own.includes(word)).length;
      if (!best || shared > best.shared) best = { stranger, shared };
    }
    if (!best) continue;
    pairs.set(best.stranger, known);
    free.delete(best.stranger);
  }
  return pairs;
}

function rename(run: TestRun, pairs: ReadonlyMap<TestResult, Known>): TestRun {
  if (pairs.size === 0) return run;
  const firsts = new Map([...pairs].map(([stranger, { test }]) => [stranger.id, test]));
  const tests = run.tests.map((test) => {
    const { id, name } = firsts.get(test.id) ?? test;
    return { ...test, id, name };
  });
  if (!run.executed?.byTest) return { ...run, tests };
  const byTest = new Map([...run.executed.byTest].map(([id, lines]) => [firsts.get(id)?.id ?? id, lines]));
  return { ...run, tests, executed: { ...run.executed, byTest } };
}

function isSamePlace(a: TestResult, b: TestResult): boolean {
  return a.file === b.file && (a.line === undefined || b.line === undefined || a.line === b.line);
}

/** Words with digits are left out, as the hour of a timestamp lasts only for a while. */
function wordsOf({ id }: TestResult): string[] {
  return id.split(/[^\p{L}\d]+/u).filter((word) => /^\p{L}+$/u.test(word));
}

/** Nothing, which runs everything, where a test cannot be run by itself. */
export function wholeFilesOf(tests: readonly TestResult[]): TestResult[] | undefined {
  const files = tests.flatMap(({ rerun, ...test }) =>
    rerun ? { ...test, id: '', rerun: { ...rerun, names: [] } } : [],
  );
  return files.length === tests.length ? files : undefined;
}

function idsOf({ tests }: TestRun): Set<string> {
  return new Set(tests.map(({ id }) => id));
}
