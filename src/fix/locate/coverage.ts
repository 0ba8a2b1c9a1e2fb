import { definitionAt, type Definition } from '../../patch/outline.js';
import type { ExecutedLines, TestResult } from '../../runners/test-run.js';
import type { Codebase } from '../codebase.js';
import type { Problem } from '../problem.js';
import { measureSpectrum, noSpectrum, type Spectrum } from './spectrum.js';

/** Tracing lines makes a run a few times slower, and the tracer itself takes seconds to start. */
const tracing = { slowdown: 3, leastTimeoutMs: 20_000 };

/** Runs the `red` tests of `codebase`, and some passing ones, to learn which lines each executes. */
export async function sampleCoverage(
  problem: Problem,
  codebase: Codebase,
  red: readonly TestResult[],
  signal: AbortSignal,
): Promise<Spectrum> {
  if (red.length === 0) return noSpectrum;
  const { tests, durationMs } = problem.judge.baseline.run;
  const changes = await codebase.changes(codebase.kept);
  const timeoutMs = Math.max(tracing.leastTimeoutMs, tracing.slowdown * durationMs);
  const spectrum = await measureSpectrum(
    (only) => problem.repair.test({ changes, only, coverage: true, timeoutMs, signal }),
    red,
    tests,
    (executed) => spansFunctions(executed, codebase, problem),
  );
  signal.throwIfAborted();
  return spectrum;
}

/** Whether more than one function of the source ran, so that passing tests could clear some. */
async function spansFunctions(executed: ExecutedLines, codebase: Codebase, { protection }: Problem): Promise<boolean> {
  const functions = new Set<Definition>();
  for (const [path, lines] of executed) {
    if (protection.isTest(path)) continue;
    const definitions = (await codebase.file(path))?.definitions ?? [];
    for (const line of lines) {
      const definition = definitionAt(definitions, line - 1);
      if (definition?.kind === 'function') functions.add(definition);
    }
    if (functions.size > 1) return true;
  }
  return false;
}
