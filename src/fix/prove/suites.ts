import { measureExtent } from '../../runners/plan/extent.js';
import { planIfAny } from '../../runners/plan/plan.js';
import type { PlanRequest } from '../../runners/plan/request.js';
import type { TestPlan } from '../../runners/test-plan.js';
import type { Extent } from '../../workspace/receipts.js';

export interface MeasuredPlan {
  plan: TestPlan;
  extent: Extent;
}

/**
 * The run's own plan, then the project's suites that it leaves out: that of the targets' package, and the one that
 * would run in this folder if nothing were named. Naming tests or giving a command picks targets, and no more.
 */
export async function findSuites(
  plan: TestPlan,
  request: PlanRequest,
  targetFiles: string[],
): Promise<[MeasuredPlan, ...MeasuredPlan[]]> {
  const { extent, suite } = await measureExtent(plan, request);
  const found: [MeasuredPlan, ...MeasuredPlan[]] = [{ plan, extent }];
  if (plan.source !== 'given' && !request.near?.length) return found;

  const detect = async (near?: string[]): Promise<TestPlan | undefined> =>
    request.suiteCommand ? undefined : planIfAny({ ...request, command: undefined, near });
  for (const other of [await detect(), suite, await detect(targetFiles)]) {
    const wider = other && { plan: other, extent: (await measureExtent(other, request)).extent };
    if (wider && !found.some((known) => covers(known, wider))) found.push(wider);
  }
  return found;
}

function covers(known: MeasuredPlan, other: MeasuredPlan): boolean {
  if (known.plan.command === other.plan.command && known.plan.cwd === other.plan.cwd) return true;
  return known.extent.whole && other.extent.suites.every((name) => known.extent.suites.includes(name));
}
