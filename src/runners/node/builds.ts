import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { git } from '../../workspace/git.js';
import type { PlanOutline, StepReader } from '../ecosystem.js';
import { hasAbove, type ProjectFiles, upwards } from '../folder.js';
import { joinWords, programName } from '../shell.js';
import type { PlannedStep } from '../test-plan.js';
import { ImportGraph } from './imports.js';
import { javaScriptTest, packageManager } from './package.js';

/** The imports of each test file are followed by themselves, which would make the plan of a larger suite slow. */
const mostUnbuiltTests = 500;
/** Paths for one command line, which Windows keeps short. The first few already show which packages are built. */
const mostAskedOfGit = 200;
const startsPrograms = /^(child_process|worker_threads|execa|cross-spawn)$/;

/** Adds the builds that the tests need and the command lacks, and finds the test files that need none. */
export async function addBuilds(
  outline: PlanOutline,
  project: ProjectFiles,
  stepsOf: StepReader,
): Promise<PlanOutline> {
  const { root, files } = project;
  const graph = new ImportGraph(project);
  const scriptOf = (folder: string): string | undefined =>
    ['build', 'compile'].find((name) => graph.packages.get(folder)?.scripts?.[name]);
  const own = outline.steps.map(markBuild);
  if (!own.some((step) => step.compiles) && ![...graph.packages.keys()].some(scriptOf)) return outline;

  const tests = own.filter((step) => step.role === 'test');
  const testFiles = files.filter(
    (file) => javaScriptTest.test(file) && tests.some((step) => upwards(file).includes(step.cwd)),
  );
  const outputs = await outputsUsed(tests, testFiles, graph);
  const needed = new Set(outputs.flatMap((file) => withDependencies(graph.packageOf(file), graph)));
  const buildsItself = tests.some((step) => !step.runner && /\b(build|tsc)\b/.test(step.text));
  const missing = [...needed].flatMap((folder) => {
    const script = scriptOf(folder);
    const isBuilt = own.some((step) => step.compiles && upwards(folder).includes(step.cwd));
    if (!script || buildsItself || isBuilt) return [];
    return stepsOf(joinWords([packageManager(root, folder), 'run', script]), folder)
      .filter(({ role }) => role === 'build' || role === 'test')
      .map((step) => markBuild({ ...step, role: 'build', runner: undefined }));
  });

  const steps = [...missing, ...own];
  const maySkip = steps.some((step) => step.compiles) && testFiles.length <= mostUnbuiltTests;
  const unbuiltTests = maySkip ? testFiles.filter((file) => readsSourceOnly(file, graph)) : [];
  return { ...outline, steps, unbuiltTests };
}

/**
 * Says whether a step compiles. tsc is asked for maps, or failures and coverage would name lines of the built files. It
 * is to write them in spite of type errors, so that the tests can run.
 */
function markBuild(step: PlannedStep): PlannedStep {
  if (step.role !== 'build') return step;
  const { words = [], via = [] } = step;
  const program = programName(words[0]);
  const scripts = [step.text.replace(/^(npm|pnpm|yarn)( run)? /, ''), ...via];
  const compiles =
    /^(tsc|babel|rollup|webpack|esbuild|tsup|swc)$/.test(program) ||
    scripts.some((name) => /^(pre|post)?(build|compile)\b/.test(name));
  if (program !== 'tsc' || words.some((word) => /^(-b|--build)$/.test(word))) return { ...step, compiles };
  const choosesMaps = words.some((word) => /^(--(inline)?sourceMap|--emitDeclarationOnly)$/i.test(word));
  const maps = choosesMaps ? [] : ['--sourceMap', '--inlineSourceMap', 'false'];
  return { ...step, compiles, words: [...words, ...maps, '--noEmitOnError', 'false'] };
}

/** The built files that the tests import, or that their command names. */
async function outputsUsed(tests: PlannedStep[], testFiles: string[], graph: ImportGraph): Promise<string[]> {
  const { root, files } = graph.project;
  const folders = new Set(files.flatMap((file) => upwards(path.posix.dirname(file))));
  const mayBeOutput = (file: string): boolean => {
    const owner = graph.packageOf(file);
    const isEntry = path.posix.join(owner, graph.packages.get(owner)?.main ?? 'index.js') === file;
    const [top = ''] = path.posix.relative(owner, file).split('/');
    // Another package's output that was never built here is reached through an alias.
    const isUsed = tests.some((step) => step.cwd === owner) || existsSync(path.join(root, owner, top));
    const inOwnFolder = !folders.has(path.posix.dirname(file)) || /^(dist|build|lib|out)$/.test(top);
    return isUsed && (isEntry || inOwnFolder);
  };
  const isCommittedOutput = (file: string): boolean => {
    const owner = graph.packageOf(file);
    return /^(dist|build)\//.test(path.posix.relative(owner, file)) && folders.has(path.posix.join(owner, 'src'));
  };
  const named = tests.flatMap(({ cwd, words: [, ...args] = [] }) =>
    args.filter(isPath).map((word) => path.posix.join(cwd, word, 'x')),
  );
  const { listed, unlisted } = graph.importedBy(testFiles);
  const ignored = await ignoredAmong(root, [...unlisted, ...named].filter(mayBeOutput));
  return [...ignored, ...[...listed].filter(isCommittedOutput)];
}

function isPath(word: string): boolean {
  return /^(?!-|\/|\.\.)[\w.-]+(\/|$)/.test(word) && !word.includes('node_modules');
}

async function ignoredAmong(root: string, paths: string[]): Promise<string[]> {
  const asked = paths.filter((file) => !file.startsWith('..')).slice(0, mostAskedOfGit);
  if (asked.length === 0) return [];
  const spellings = (file: string): string[] => [file, `${file}/x`];
  // git refuses paths inside a submodule or behind a link, which are then not ours to build.
  const answer = await git(root, ['check-ignore', '--', ...asked.flatMap(spellings)]).catch(() => '');
  const ignored = new Set(answer.split(/\r?\n/));
  return asked.filter((file) => spellings(file).some((spelling) => ignored.has(spelling)));
}

/** A package after those of the workspace that it depends on. */
function withDependencies(folder: string, graph: ImportGraph, seen = new Set<string>()): string[] {
  if (seen.has(folder)) return [];
  seen.add(folder);
  const names = Object.keys(graph.packages.get(folder)?.dependencies ?? {});
  const needed = [...graph.packages].filter(([, other]) => names.includes(other?.name ?? ''));
  return [...needed.flatMap(([other]) => withDependencies(other, graph, seen)), folder];
}

function readsSourceOnly(test: string, graph: ImportGraph): boolean {
  const { listed, unlisted, outside } = graph.importedBy([test]);
  const inSource = (file: string): boolean => path.posix.relative(graph.packageOf(file), file).startsWith('src/');
  const isForeign = (specifier: string): boolean => {
    const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
    return isBuiltin(`node:${specifier}`) || hasAbove(graph.project.root, test, `node_modules/${name}/package.json`);
  };
  const others = [...listed].filter((file) => !javaScriptTest.test(file));
  return (
    unlisted.size === 0 &&
    [...outside].every((specifier) => !startsPrograms.test(specifier) && isForeign(specifier)) &&
    others.some(inSource) &&
    others.every((file) => inSource(file) || file.endsWith('.json'))
  );
}
