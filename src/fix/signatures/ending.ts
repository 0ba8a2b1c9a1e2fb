import { names } from '../../workspace/remedy.js';
import { count, listSome } from '../../workspace/wording.js';
import { sentences } from '../advice.js';
import type { Cause } from '../diagnose/cause.js';
import { withOtherWay } from '../intended/other-way.js';
import type { Problem } from '../problem.js';
import type { Ending } from '../repair.js';
import { readPatchedFile } from '../review/patched-file.js';
import type { Following, StaleCall } from './follow.js';
import { followInSource } from './stale.js';

/** Says which calls are still written for an old signature, and names the other way where there is one. */
export async function withStaleCalls(ending: Ending, problem: Problem, cause: Cause | undefined): Promise<Ending> {
  const found = cause && (await problem.repair.limit.ifInTime(() => staleAround(ending, problem, cause)));
  if (!found) return withOtherWay(ending, problem, cause);
  const { before, after } = found;
  // A patch that follows the change has not taken it for a slip.
  const follows = inSource(after).length < inSource(before).length;
  const base = follows ? ending : await withOtherWay(ending, problem, cause);
  const inTests = after.barred.filter(({ path, isInlineTest }) => isInlineTest || problem.protection.isTest(path));
  const isNamed = inTests.length === 0 || names(base, 'intended');
  const goal = follows ? 'Once this patch is applied, to update the tests' : 'To update those tests';
  return {
    ...base,
    message: sentences([base.message, describe(inSource(after), 'the source'), describe(inTests, 'the tests')]),
    remedies: isNamed ? base.remedies : [...(base.remedies ?? []), { goal, control: 'intended' }],
  };
}

/** Without and with the best patch. Nothing, where no signature is left changed. */
async function staleAround(
  { proposals: [best] = [] }: Ending,
  problem: Problem,
  cause: Cause,
): Promise<Record<'before' | 'after', Following> | undefined> {
  const leads = { ...problem, work: [...problem.work, ...cause.work], isPast: cause.kind === 'commit' };
  const before = await followInSource(leads);
  if (before.signatures.length === 0) return undefined;
  if (!best) return { before, after: before };
  const files = await Promise.all(best.changes.map(readPatchedFile));
  const codebase = problem.codebase.keeping(new Map(files.map(({ path, after }) => [path, after.text])));
  const after = await followInSource({ ...leads, codebase, failures: leads.failures.filter(({ checker }) => checker) });
  return after.signatures.length > 0 ? { before, after } : undefined;
}

function inSource({ followed, unsolved }: Following): StaleCall[] {
  return [...followed, ...unsolved];
}

function describe(calls: StaleCall[], where: string): string | false {
  const callees = listSome([...new Set(calls.map(({ callee }) => `\`${callee}\``))]);
  const places = listSome([...new Set(calls.map(({ path, row }) => `${path}:${row + 1}`))]);
  const verb = calls.length === 1 ? 'is' : 'are';
  return (
    calls.length > 0 &&
    `In ${where}, ${count(calls.length, 'call')} of ${callees} ${verb} still written for the old signature: ${places}.`
  );
}
