import path from 'node:path';
import { git } from '../../workspace/git.js';
import { realPathOf } from '../../workspace/paths.js';
import { UserError } from '../../workspace/user-error.js';
import type { PlanOutline } from '../ecosystem.js';
import { ecosystems, runners } from '../ecosystems.js';
import { isDependency, objectIn, type ProjectFiles, readText, relativeTo } from '../folder.js';
import { joinWords, parseSteps, withEnv } from '../shell.js';
import type { PlannedStep, Step, TestPlan } from '../test-plan.js';
import { type Detected, detectCommands } from './detect.js';
import { makeTestCommand, readableSteps, recipeSteps } from './makefile.js';
import { needsNetwork, withRole, withTest } from './roles.js';
import type { PlanRequest } from './request.js';
import { withTypesApart } from './type-steps.js';

export async function planTests(request: PlanRequest): Promise<TestPlan> {
  const plan = await planIfAny(request);
  if (!plan) throw noTestCommand(await readProject(request), inRoot(request.root, request.folder) ?? '.');
  return plan;
}

/** Nothing, where the project has no test command. */
export async function planIfAny(request: PlanRequest): Promise<TestPlan | undefined> {
  const { root } = request;
  const project = await readProject(request);
  const start = inRoot(root, request.folder) ?? '.';
  const { source, commands } = await chooseCommands(request, project, start);
  if (commands.length === 0) return undefined;
  const sole = commands.length === 1 ? commands[0] : undefined;

  const stepsOf = (command: string, cwd: string): PlannedStep[] => readSteps(command, cwd, project);
  const own = commands.flatMap(({ command, cwd }) => withTest(stepsOf(command, cwd)));
  const beside = source === 'detected' ? commands.flatMap(({ cwd }) => checkersOfMake(cwd, own, project)) : [];
  const all = [...beside, ...own];
  const isKept = (step: PlannedStep): boolean =>
    request.everyStep ? !needsNetwork(step) : step.role === 'test' || step.role === 'build' || !!step.checker;
  const dropped = source === 'detected' ? all.filter((step) => !isKept(step)) : [];
  const kept = all.filter((step) => !dropped.includes(step));
  let outline: PlanOutline = { cwd: sole?.cwd ?? start, steps: kept, unbuiltTests: [] };
  for (const ecosystem of ecosystems) outline = (await ecosystem.complete?.(outline, project, stepsOf)) ?? outline;

  const isAsWritten = sole && dropped.length === 0 && outline.steps.length === own.length;
  const checks = dropped.filter((step) => step.role === 'check');
  return {
    ...outline,
    ...(request.everyStep ? { typeSteps: [] } : withTypesApart(outline.steps)),
    command: isAsWritten ? sole.command : describeSteps(outline),
    fullCommand: isAsWritten || beside.length > 0 ? undefined : sole?.command,
    source,
    runner: outline.steps.find((step) => step.runner)?.runner,
    checks: checks.map((step) => step.alone ?? { command: withEnv(step), cwd: step.cwd }),
    chores: dropped.filter((step) => step.role === 'chore').map(withEnv),
    report: request.config.testReport,
    root,
    manifests: project.manifests,
  };
}

async function readProject({ root, python }: PlanRequest): Promise<ProjectFiles> {
  const listed = await git(root, ['ls-files', '-z', '-co', '--exclude-standard']);
  const files = listed.split('\0').filter((file) => file && !isDependency(file));
  const manifests = files.filter((file) => ecosystems.some((ecosystem) => ecosystem.manifests?.test(file)));
  return { root, files, manifests, python };
}

async function chooseCommands(
  request: PlanRequest,
  project: ProjectFiles,
  start: string,
): Promise<{ source: TestPlan['source']; commands: Detected[] }> {
  const given = request.command?.trim();
  if (given) return { source: 'given', commands: [{ command: given, cwd: start }] };
  const configured = request.config.testCommand?.trim();
  if (configured) return { source: 'configured', commands: [{ command: configured, cwd: '.' }] };
  const near = (request.near ?? []).flatMap((file) => inRoot(project.root, file) ?? []);
  return { source: 'detected', commands: await detectCommands(project, start, near) };
}

/** make keeps a recipe to itself, unless that checks types, which is then done apart from the tests. */
function readSteps(command: string, cwd: string, project: ProjectFiles): PlannedStep[] {
  return planned(parseSteps(command, cwd), project).flatMap((step) => {
    const recipe = planned(recipeSteps(step, project) ?? [], project);
    return recipe.some(({ checker }) => checker) ? recipe : step;
  });
}

function planned(written: Step[], project: ProjectFiles): PlannedStep[] {
  let steps = written;
  for (const { commands } of ecosystems) steps = commands?.expand?.(steps, project) ?? steps;
  return steps.map((step) => withRole(step, project.root));
}

/** A runner that was found by itself lacks the checkers that the folder's own test target runs with it. */
function checkersOfMake(cwd: string, own: PlannedStep[], project: ProjectFiles): PlannedStep[] {
  const command = makeTestCommand(project, cwd);
  if (!command || !own.some(({ runner }) => runner)) return [];
  const recipe = parseSteps(command, cwd).flatMap((step) => readableSteps(step, project).steps);
  const steps = planned(recipe, project);
  // `check` is the name of a lint as often as of the tests.
  if (command.endsWith(' check') && !steps.some(({ runner }) => runner)) return [];
  return steps
    .filter(({ checker }) => checker && !own.some((step) => step.checker === checker))
    .map((step) => ({ ...step, role: 'check' }));
}

function inRoot(root: string, file: string): string | undefined {
  return relativeTo(root, realPathOf(path.resolve(root, file)));
}

function noTestCommand({ root, manifests }: ProjectFiles, start: string): UserError {
  const isBroken = (text: string): boolean => text !== '' && !objectIn(text);
  const broken = manifests.find(
    (file) => path.posix.dirname(file) === start && file.endsWith('.json') && isBroken(readText(root, file)),
  );
  const known = runners.map((runner) => runner.name).join(', ');
  const cause = broken
    ? `${path.join(root, broken)} is not valid JSON, so no test command was found. Mend it.`
    : `No tests were found in ${path.join(root, start)}: there is no "test" script or make target, and nothing for ${known}.`;
  return new UserError(cause, 'no-test-command', [{ goal: 'To give the test command', control: 'test-command' }]);
}

function describeSteps({ steps, cwd }: PlanOutline): string {
  return steps
    .flatMap((step, index) => {
      const move = path.posix.relative(steps[index - 1]?.cwd ?? cwd, step.cwd);
      return move ? [`cd ${joinWords([move])}`, withEnv(step)] : [withEnv(step)];
    })
    .join(' && ');
}
