import { createHash } from 'node:crypto';
import { listFiles } from '../../workspace/files.js';
import type { Extent } from '../../workspace/receipts.js';
import { runnerNamed } from '../ecosystems.js';
import { upwards } from '../folder.js';
import { planIfAny } from './plan.js';
import type { PlanRequest } from './request.js';
import type { TestPlan } from '../test-plan.js';
import { scopeOf, type StepScope } from './scope.js';

interface Measured {
  extent: Extent;
  /** For a part: the whole suite of its folder, if the project has one that we know. */
  suite?: TestPlan;
}

/** Of a suite's hash: enough to tell a project's suites apart. Stored receipts hold such names. */
const nameLength = 12;

/** Whether `plan`, made from `request`, is its folder's whole suite. What we cannot read as that suite is a part. */
export async function measureExtent(plan: TestPlan, request: PlanRequest): Promise<Measured> {
  const files = await listFiles(request.root);
  const read = (one: TestPlan): StepScope[] =>
    one.steps.filter((step) => step.role === 'test').map((step) => scopeOf(step, files));
  const ran = read(plan);
  const isCovered = (suite: TestPlan): boolean => read(suite).every((step) => ran.some((own) => covers(own, step)));
  const suiteAt = async (folder: string): Promise<TestPlan | undefined> => {
    const isSetHere = request.suiteCommand && folder === plan.cwd;
    const set = isSetHere ? await planIfAny({ ...request, command: request.suiteCommand }) : undefined;
    if (set && !read(set).some((step) => step.picks)) return set;
    return planIfAny({ ...request, folder, command: undefined, near: undefined });
  };

  let suite = plan.source === 'given' ? await suiteAt(plan.cwd) : plan;
  // `cd b && npm test` is the suite of b.
  const [home = plan.cwd, ...others] = new Set(ran.map((step) => step.cwd));
  if (suite && !isCovered(suite) && others.length === 0 && home !== plan.cwd) suite = (await suiteAt(home)) ?? suite;

  const whole = suite ? isCovered(suite) : !ran.some((step) => step.picks);
  const own = suite ? read(suite) : ran;
  const suites = namesOf(whole ? own : narrowedBy(ran, own));
  const isRootSuite = suite?.cwd === '.' && (suite !== plan || !request.near?.length);
  const atRoot = isRootSuite ? suite : await suiteAt('.');
  const found = atRoot ? read(atRoot) : own;
  // The settings' command stands in for what is detected in its folder.
  const isReplaced = ({ cwd }: StepScope): boolean => own.some((step) => upwards(cwd).includes(step.cwd));
  const all = suite?.source === 'given' ? [...own, ...found.filter((step) => !isReplaced(step))] : found;
  const extent = { folder: (whole && suite ? suite : plan).cwd, whole, suites, allSuites: namesOf(all) };
  return { extent, suite: whole ? undefined : suite };
}

function covers(ran: StepScope, suite: StepScope): boolean {
  if (ran.cwd !== suite.cwd) return false;
  if (ran.words.length === 0 && runnerNamed(ran.program)?.dialect?.subsumes?.(suite.program, suite.options))
    return true;
  return ran.program === suite.program && ran.words.join('\0') === suite.words.join('\0');
}

/** The suites that `ran` is a part of. None, if one of its steps belongs to none. */
function narrowedBy(ran: StepScope[], suites: StepScope[]): StepScope[] {
  const found = ran.map((step) => suites.find((suite) => narrows(step, suite)));
  return found.every((suite) => suite !== undefined) ? found : [];
}

/** Another flag, such as a configuration or a build tag, may reach tests that the suite leaves out. */
function narrows(ran: StepScope, suite: StepScope): boolean {
  return (
    ran.program === suite.program &&
    upwards(ran.cwd).includes(suite.cwd) &&
    suite.words.every((word) => ran.words.includes(word)) &&
    ran.options.every((option) => suite.options.includes(option))
  );
}

/** The words are hashed, as they may hold a secret. */
function namesOf(steps: StepScope[]): string[] {
  const nameOf = ({ cwd, program, words }: StepScope): string => {
    const hash = createHash('sha256').update([program, ...words].join('\0'));
    return `${cwd}:${hash.digest('hex').slice(0, nameLength)}`;
  };
  return [...new Set(steps.map(nameOf))];
}
