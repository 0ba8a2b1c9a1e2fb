import type { Remedy } from '../../workspace/remedy.js';
import { listSome, shortened } from '../../workspace/wording.js';
import type { Faults } from '../ecosystem.js';
import { ecosystems } from '../ecosystems.js';
import { onlyChecksTypes } from '../plan/type-steps.js';
import { wordsOf } from '../shell.js';
import type { PlannedStep, TestPlan } from '../test-plan.js';
import { failureTexts, isRed, type RunProblem, type TestRun } from '../test-run.js';
import { missingSetup } from './setup.js';

type Ended = Pick<TestRun, 'output' | 'exitCode'>;

const remedies: Remedy[] = [{ goal: 'To run another command', control: 'test-command' }];

/** As jest, node:test, syrupy, pytest-snapshot and pytest-regressions say it, and a plain read of a golden file. */
const noSnapshot =
  /New snapshot was not written|Cannot read snapshot file|Snapshot '.*' (not found in .*\.snapshot|does not exist!)|exist\. \(run pytest with --snapshot-update|File not found in data directory|\.golden\W*no such file|no such file.*\.golden\b/i;
/** Each captures the name of what was not found: a script or a make target, and a program. */
const noScript = /Missing script: "?([^"\s]+)|Command "(.+?)" not found|No rule to make target [`'](.+?)'\.\s+Stop/;
const notFoundByShell =
  /([^\s:]{1,200}): (?:command )?not found$|command not found: (\S+)|'(.{1,200}?)' is not recognized as an internal/m;
const notFoundByExec =
  /spawn (.+?) ENOENT|execvp (.+?): No such file|^(?:make.*|env|\S*sh): (?:line \d+: )?'?([^\s:']+)'?: No such file/m;
/** Package managers and Python have no exit code for a missing program, and only say so. */
const noChecker =
  /^npm (error|ERR!) (code ENOTCACHED|npx canceled|could not determine)|No module named '?(mypy|pyright)'?$|Failed to spawn/m;
const longestReason = 200;
const notFoundExitCode = { posix: 127, windows: 9009 };
/** Some patterns are slow on a very long line, and no message that they look for is one. */
const endOfLongLine = /^(.{1000}).+/gm;

/** Why a run in the copy at `root` says nothing about the code, if that is so. */
export function findProblem(run: TestRun, plan: TestPlan, root: string): RunProblem | undefined {
  if (run.ending !== 'exited') return undefined;
  const isSilent = run.exitCode !== 0 && run.tests.length === 0;
  const output = run.output.replace(endOfLongLine, '$1');
  const notFound = isSilent && commandNotFound({ ...run, output }, plan, root);
  if (notFound) return notFound;
  const breakdown = isSilent && ecosystems.map(({ faults }) => faults?.breakdown?.(output, root)).find(Boolean);
  if (breakdown) {
    const message = `No tests ran: "${plan.command}" broke down by itself (${breakdown}). Check its configuration and plugins.`;
    return { kind: 'no-tests', message, remedies };
  }

  const missingIn = (text: string, isAtStart: boolean, testFile?: string): RunProblem | undefined =>
    missingSetup(text.replace(endOfLongLine, '$1'), { plan, root, isAtStart, testFile }) ??
    missingDependency((faults) => faults.missingDependency?.(text, plan, root));
  // What is missing stops the run only if nothing else is red: other failures can still be fixed.
  const messages = failureTexts(run);
  const missing = messages.map((text, index) =>
    missingIn(text, index < run.loadErrors.length, run.tests.find(({ failure }) => failure === text)?.file),
  );
  if (messages.length > 0 && missing.every(Boolean)) return missing[0];
  if (messages.length > 0 && messages.every((message) => noSnapshot.test(message))) return missingSnapshot(run);
  const inOutput =
    isSilent && !run.loadErrors.some((error) => error.file) && missingIn(output, run.evidence === 'per-test');
  if (inOutput) return inOutput;

  const hasPassed = run.tests.some((test) => test.status === 'passed');
  if (run.evidence !== 'per-test' || onlyChecksTypes(plan) || hasPassed || messages.length > 0) return undefined;
  const cause =
    run.tests.length > 0 ? `every test of "${plan.command}" was skipped` : `"${plan.command}" found no tests`;
  return { kind: 'no-tests', message: `No tests ran: ${cause}. Add a test that fails.`, remedies };
}

/** For a checker that failed, and named no error in the code. */
export function checkerProblem(step: PlannedStep, run: Ended, plan: TestPlan, root: string): RunProblem {
  const output = run.output.replace(endOfLongLine, '$1');
  const notFound = commandNotFound({ ...run, output }, { ...plan, steps: [step] }, root);
  if (notFound) return notFound;
  if (noChecker.test(output)) {
    const message = `Missing dependency: ${step.checker} is not installed, so the types were not checked. Install it, then try again.`;
    return { kind: 'missing-dependency', message };
  }
  const lines = output.trim().split('\n');
  const said = shortened((lines.find((line) => /error/i.test(line)) ?? lines.at(-1) ?? '').trim(), longestReason);
  const ended = run.exitCode === null ? 'was killed' : `ended with exit code ${run.exitCode}`;
  const message = `The types were not checked: "${step.text}" ${ended}${said && ` (${said})`}. Make it run, then try again.`;
  return { kind: 'checker-failed', message };
}

function missingSnapshot({ tests }: TestRun): RunProblem {
  const names = listSome(tests.filter(isRed).map(({ id }) => id)) || 'the tests';
  return {
    kind: 'missing-snapshot',
    message: `No snapshot is stored for ${names}, and no change to the code can mend that. Record one, read it, and try again.`,
  };
}

function commandNotFound({ output, exitCode }: Ended, plan: TestPlan, root: string): RunProblem | undefined {
  const nameIn = (pattern: RegExp): string | undefined => pattern.exec(output)?.slice(1).find(Boolean);
  const problem = (detail: string): RunProblem => {
    return { kind: 'command-not-found', message: `Command not found: ${detail}`, remedies };
  };
  const script = nameIn(noScript);
  if (script) return problem(`the project has no "${script}". Add it.`);

  const quoted = process.platform === 'win32' ? quotedProgram(output, plan) : undefined;
  const named = nameIn(notFoundByShell) ?? nameIn(notFoundByExec) ?? quoted;
  // A test may print such words too. Only a shell's own exit code, make's, or no code at all makes them ours.
  const isBelieved =
    quoted ||
    exitCode === null ||
    exitCode === notFoundExitCode.windows ||
    /Error 127|execvp|is not recognized/.test(output);
  if (exitCode !== notFoundExitCode.posix && !(named && isBelieved)) return undefined;
  const program = named ?? plan.steps[0]?.words?.[0] ?? plan.command;
  const declared = missingDependency((faults) => faults.missingProgram?.(program, plan, root));
  return declared ?? problem(`"${program}". Install it and put it on PATH.`);
}

/** cmd.exe says it in the user's language, but always in two lines at most, with the program in quotes. */
export function quotedProgram(output: string, { steps }: Pick<TestPlan, 'steps'>): string | undefined {
  const name = /^.*?['"]([^'"\s]+)['"].*(\r?\n.*)?$/.exec(output.trim())?.[1];
  return steps.some((step) => wordsOf(step)[0] === name) ? name : undefined;
}

/** The first that an ecosystem knows of. */
function missingDependency(ask: (faults: Faults) => string | undefined): RunProblem | undefined {
  const advice = ecosystems.map(({ faults }) => faults && ask(faults)).find(Boolean);
  return advice ? { kind: 'missing-dependency', message: `Missing dependency: ${advice}` } : undefined;
}
