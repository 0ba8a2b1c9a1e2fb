import { runnerNamed } from '../../runners/ecosystems.js';
import type { Runner } from '../../runners/runner.js';
import type { ExecutedLines, TestResult, TestRun } from '../../runners/test-run.js';
import { similarity, stemsOf } from '../words.js';

/** The lines that some failing and some passing tests executed, a test or a group at a time. */
export interface Spectrum {
  failing: ExecutedLines[];
  passing: ExecutedLines[];
}

export const noSpectrum: Spectrum = { failing: [], passing: [] };

/** The search starts only afterwards, so the user waits for all of it. */
const samplingMs = 4_000;
/** Where coverage is of a whole run, each costs a run. */
const mostFailing = 3;
/** There, the nearest passing test runs alone, and those further off in groups that double up to this size. */
const largestGroup = 32;
/** Where coverage is by test, one run takes so many passing and red tests. More say little more. */
const mostPassing = 60;
const mostTracedTargets = 20;
/** What each of the two kinds may take untraced. Tracing makes that several times longer. */
const mostTracedMs = 200;
/** The names of so many targets say what is near. More would make everything near. */
const mostCompared = 10;

/** Empty where the runner cannot tell. `isAmbiguous` says whether passing tests are worth their runs. */
export async function measureSpectrum(
  run: (only: TestResult[] | undefined) => Promise<TestRun>,
  targets: readonly TestResult[],
  known: readonly TestResult[],
  isAmbiguous: (executed: ExecutedLines) => Promise<boolean>,
): Promise<Spectrum> {
  if (runnersTrace('nothing', targets)) return noSpectrum;
  const deadline = Date.now() + samplingMs;
  const neighbours = nearestPassing(targets, known);
  if (runnersTrace('each-test', targets)) return inOneRun(run, targets, neighbours);

  const first = await run(targets.length > 0 ? targets.slice(0, 1) : undefined);
  if (!first.executed?.all.size) return noSpectrum;
  const spectrum: Spectrum = { failing: [first.executed.all], passing: [] };
  if (targets.length === 0 || (targets.length === 1 && !(await isAmbiguous(first.executed.all)))) return spectrum;
  const stride = Math.ceil((targets.length - 1) / (mostFailing - 1));
  const others = targets.slice(1).filter((_, index) => index % stride === 0);
  const isSlow = first.durationMs > samplingMs / 4;
  const groups = isSlow
    ? [neighbours.slice(0, largestGroup)]
    : [...others.map((test) => [test]), ...doubling(neighbours)];
  for (const group of groups.filter(({ length }) => length > 0)) {
    if (Date.now() > deadline && spectrum.passing.length > 0) break;
    const lines = (await run(group)).executed?.all;
    if (lines) (group[0]?.status === 'passed' ? spectrum.passing : spectrum.failing).push(lines);
  }
  return spectrum;
}

/** Whether that holds of the runner of each test. */
export function runnersTrace(what: Runner['traces'], tests: readonly TestResult[]): boolean {
  return tests.length > 0 && tests.every(({ rerun }) => runnerNamed(rerun?.runner)?.traces === what);
}

async function inOneRun(
  run: (only: TestResult[]) => Promise<TestRun>,
  targets: readonly TestResult[],
  neighbours: readonly TestResult[],
): Promise<Spectrum> {
  const quickOnes = (tests: readonly TestResult[], most: number): TestResult[] => {
    let leftMs = mostTracedMs;
    return tests.filter(({ durationMs = 0 }) => durationMs < leftMs && (leftMs -= durationMs)).slice(0, most);
  };
  const red = new Set([...targets.slice(0, 1), ...quickOnes(targets, mostTracedTargets)]);
  const { tests, executed } = await run([...red, ...quickOnes(neighbours, mostPassing)]);
  const linesOf = (chosen: readonly TestResult[]): ExecutedLines[] =>
    chosen.flatMap((test) => executed?.byTest?.get(test.id) ?? []);
  const failing = linesOf(targets).filter((lines) => lines.size > 0);
  if (failing.length > 0) return { failing, passing: linesOf(tests.filter((test) => test.status === 'passed')) };
  return executed?.all.size ? { failing: [executed.all], passing: [] } : noSpectrum;
}

/** Ochiai's measure for each row of a file that a failing test executed: 1 where all of them did, and no passing one. */
export function suspicionByRow({ failing, passing }: Spectrum, path: string): Map<number, number> {
  const lines = new Set(failing.flatMap((executed) => [...(executed.get(path) ?? [])]));
  const hits = (runs: ExecutedLines[], line: number): number =>
    runs.filter((executed) => executed.get(path)?.has(line)).length;
  return new Map(
    [...lines].map((line) => {
      const failed = hits(failing, line);
      return [line - 1, failed / Math.sqrt(failing.length * (failed + hits(passing, line)))];
    }),
  );
}

function doubling(tests: TestResult[]): TestResult[][] {
  const groups = [tests.slice(0, 1)];
  for (let size = 1; size <= largestGroup; size *= 2) groups.push(tests.slice(size, 2 * size));
  return groups;
}

/** Passing tests, those most like the targets first: they clear the most code. */
function nearestPassing(targets: readonly TestResult[], known: readonly TestResult[]): TestResult[] {
  const words = (test: TestResult): string => [...stemsOf(test.id)].join(' ');
  const wanted = targets.slice(0, mostCompared).map(words).join(' ');
  const files = new Set(targets.map((test) => test.file));
  return known
    .filter((test) => test.status === 'passed')
    .map((test) => ({ test, nearness: Number(files.has(test.file)) + similarity(wanted, words(test)) }))
    .sort((a, b) => b.nearness - a.nearness)
    .map(({ test }) => test);
}
