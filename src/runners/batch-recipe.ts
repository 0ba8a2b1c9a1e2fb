import type { PlannedStep, TestPlan } from './test-plan.js';
import type { Rerun } from './test-run.js';

/** Holds the number of the variant that a batch's test program is to run. */
export const variantVariable = 'CLOSED_LOOP_VARIANT';

export interface BatchRequest {
  plan: TestPlan;
  step: PlannedStep;
  /** Of one unit. */
  tests: Rerun[];
  /** The files that hold variants, by path. */
  sources: ReadonlyMap<string, string>;
}

/** How a compiled language builds many variants into one test program, for runtime/tools/batch.cjs. Paths are root-relative. */
export interface BatchRecipe {
  /** Code that is true in the run of this variant. */
  isOn(variant: number): string;
  /** New files that this code needs. */
  helpers?: Map<string, string>;
  /** It names every error, and not only the first few. */
  build: string[];
  /** Where the build leaves the test program, unless it says so as Cargo does. */
  program?: string;
  arguments: string[];
  runIn: string;
  /** Is set to that folder. */
  folderVariable?: string;
}
