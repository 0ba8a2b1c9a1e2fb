import { readHookReports } from '../reports/hook-report.js';
import { SourceMaps } from '../source-maps.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import { failureTexts, isRed, type Rerun, type TestResult, type TestRun } from '../test-run.js';
import { collectResults } from './results.js';
import { keepOnly, stepsFor } from './selection.js';
import { shortcutsFor } from './shortcuts.js';

/** The one step that runs these tests. Nothing where they need another too, such as a build, for every candidate. */
export function loneStep(plan: TestPlan, reruns: readonly Rerun[]): PlannedStep | undefined {
  const needsNoBuild = shortcutsFor(plan, reruns).includes('unbuilt');
  const [step, other] = stepsFor(plan.steps, reruns).filter(({ compiles }) => !compiles || !needsNoBuild);
  return step?.runner && !other && !plan.report ? step : undefined;
}

/** What a warm process reported in `folder`. Nothing, if it did not come to its end. */
export function readWarmRun(folder: string, root: string, only: TestResult[], durationMs: number): TestRun | undefined {
  const reports = readHookReports(folder, root);
  if (reports.length === 0 || reports.some(({ complete }) => !complete)) return undefined;
  const results = collectResults(reports, [], new SourceMaps(root));
  const exitCode = results.loadErrors.length > 0 || results.tests.some(isRed) ? 1 : 0;
  const run = keepOnly({ ...results, ending: 'exited', exitCode, evidence: 'per-test', output: '', durationMs }, only);
  return { ...run, output: failureTexts(run).join('\n\n') };
}
