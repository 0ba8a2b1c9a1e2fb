import type { FixFront, FixRequest } from '../fix/request.js';
import { planTests } from '../runners/plan/plan.js';
import { planRequestOf, type PlanRequest } from '../runners/plan/request.js';
import type { TestPlan } from '../runners/test-plan.js';
import { countTests, isGreen, type TestRun } from '../runners/test-run.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { findRoot } from '../workspace/git.js';
import type { Advice, Remedy } from '../workspace/remedy.js';
import { UserError } from '../workspace/user-error.js';
import { type SetupCheck, failure, skipped } from './check.js';

export type DoctorFront = Pick<FixFront, 'cancel' | 'granted' | 'confirm'>;

type Project = PlanRequest & { plan: TestPlan };

/** What keeps tests from running at all shows in their first seconds, so a slow suite need not be waited for. */
const trialTimeoutMs = 30_000;
/** Enough of a load error to know it by. */
const longestCause = 200;
const nameCommand = 'Set "testCommand" in .closed-loop.json to a command that runs the tests.';

/** git, the test command and the sandbox. Only a real run shows a missing dependency, so the tests run once. */
export async function checkProject(request: FixRequest, front: DoctorFront): Promise<[SetupCheck, ...SetupCheck[]]> {
  let root: string;
  try {
    root = await findRoot(request.folder);
  } catch (error) {
    const git = failure('git', error, 'Run "git status" there, and mend what it reports.');
    return [git, skipped('test command', 'a git repository'), skipped('sandbox', 'a git repository')];
  }
  const git: SetupCheck = { name: 'git', status: 'pass', message: `The repository is ${root}.` };

  let project: Project;
  try {
    const planRequest = await planRequestOf(request);
    project = { ...planRequest, plan: await planTests(planRequest) };
  } catch (error) {
    return [git, failure('test command', error, nameCommand), skipped('sandbox', 'a test command')];
  }

  try {
    return [git, ...(await tryTests(project, request.testTimeoutMs ?? trialTimeoutMs, front))];
  } catch (error) {
    const message = `${titleOf(project.plan)} was not run.`;
    return [
      git,
      { name: 'test command', status: 'skip', message },
      failure('sandbox', error, 'Check that the temp folder is writable and has room.'),
    ];
  }
}

async function tryTests(project: Project, timeoutMs: number, front: DoctorFront): Promise<SetupCheck[]> {
  const { cancel: signal, granted, confirm } = front;
  const notices: Advice[] = [];
  const onNotice = (message: string, remedies?: Remedy[]): void => void notices.push({ message, remedies });
  const sandbox = await Sandbox.create({ ...project, signal, granted, confirm, onNotice });
  try {
    const run = await sandbox.run({ timeoutMs, signal });
    const title = titleOf(project.plan);
    if (run.problem?.kind === 'workspace-only-path' || run.problem?.kind === 'needs-permission') {
      const error = new UserError(run.problem.message, run.problem.kind, run.problem.remedies);
      return [
        { name: 'test command', status: 'pass', message: `${title} starts.` },
        failure('sandbox', error, 'Give the tests what they need, or change them to do without it.'),
      ];
    }
    const copied = `The temp copy works, and holds ${sandbox.files.length} of the project's files.`;
    const message = [copied, sandbox.confinement.line, ...notices.map((notice) => notice.message)].join(' ');
    const remedies = notices.find((notice) => notice.remedies)?.remedies;
    const next = 'Install bubblewrap, and let it use user namespaces, so that every program is confined.';
    const isWeak = !sandbox.confinement.wall && process.platform === 'linux';
    const check: SetupCheck = { name: 'sandbox', status: 'pass', message, remedies };
    return [checkRun(title, run, timeoutMs), isWeak ? { ...check, status: 'warn', next } : check];
  } finally {
    await sandbox.dispose();
  }
}

/** Red tests are no fault of the setup: they are what the tool is for. */
function checkRun(title: string, run: TestRun, timeoutMs: number): SetupCheck {
  const name = 'test command';
  if (run.problem)
    return failure(name, new UserError(run.problem.message, run.problem.kind, run.problem.remedies), nameCommand);
  if (run.ending !== 'exited') {
    const message = `${title} starts, but was still running after ${timeoutMs / 1000} s.`;
    const next = 'A slow suite is fine. If it waits for changes, turn its watch mode off.';
    return { name, status: 'warn', message, next };
  }
  if (run.evidence === 'exit-code') {
    const message = `${title} ${isGreen(run) ? 'passes' : 'fails'}, but only its exit code can be read, which is weaker evidence.`;
    return { name, status: 'warn', message, next: 'Name a JUnit or TAP report as "testReport" in .closed-loop.json.' };
  }
  const { passed, failed, skipped } = countTests(run.tests);
  const counts = `${title} runs: ${passed} passed, ${failed} failed, ${skipped} skipped`;
  const [unloaded] = run.loadErrors;
  if (!unloaded) return { name, status: 'pass', message: `${counts}.` };
  const [firstLine = ''] = unloaded.message.trim().split('\n', 1);
  const cause = [unloaded.file, firstLine.slice(0, longestCause)].filter(Boolean).join(': ');
  return {
    name,
    status: 'warn',
    message: `${counts}, ${run.loadErrors.length} did not load (${cause}).`,
    next: 'If that is the bug to fix, go ahead. If the tests load in your own terminal, they lack something in the sandbox.',
  };
}

function titleOf({ command, source }: TestPlan): string {
  return `"${command}" (${source})`;
}
