import { existsSync } from 'node:fs';
import { builtinModules } from 'node:module';
import path from 'node:path';
import { git } from '../../workspace/git.js';
import { upwards } from '../folder.js';
import { ImportGraph, type Reach } from './imports.js';
import { isJavaScriptTest, packageManager, readPackage } from './package.js';
import { roleOf } from '../plan/roles.js';
import type { PlannedStep } from '../test-plan.js';
import { expandScripts, type Packages } from './scripts.js';
import { joinWords, parseSteps, programName } from '../shell.js';

export interface Builds {
  /** Builds that the tests need and the command lacks, in order. */
  missing: PlannedStep[];
  /** Test files that import nothing but source, so a run of these alone can leave the compiling out. */
  unbuiltTests: string[];
}

export async function planBuilds(
  steps: readonly PlannedStep[],
  files: readonly string[],
  packages: Packages,
): Promise<Builds> {
  const { root } = packages;
  const scriptOf = (folder: string): string | undefined =>
    ['build', 'compile'].find((name) => readPackage(root, folder)?.scripts?.[name]);
  const tests = steps.filter((step) => step.role === 'test');
  if (!steps.some(compiles) && !packages.folders.some(scriptOf)) return { missing: [], unbuiltTests: [] };

  const graph = new ImportGraph(root, new Set(files), packages.folders);
  const testFiles = files.filter(
    (file) => isJavaScriptTest(file) && tests.some((step) => upwards(file).includes(step.cwd)),
  );
  const reach = graph.reachOf(testFiles);
  const named = tests.flatMap((step) =>
    (step.words ?? [])
      .slice(1)
      .filter(isPath)
      .map((word) => path.posix.join(step.cwd, word, 'x')),
  );
  const folders = new Set(files.flatMap((file) => upwards(path.posix.dirname(file))));
  const isOutput = (file: string): boolean => {
    const owner = graph.packageOf(file) ?? '.';
    const isEntry = path.posix.join(owner, readPackage(root, owner)?.main ?? 'index.js') === file;
    const [top = ''] = path.posix.relative(owner, file).split('/');
    // Another package's output that was never built here is reached through an alias.
    const isUsed = tests.some((step) => step.cwd === owner) || existsSync(path.join(root, owner, top));
    const inOwnFolder = !folders.has(path.posix.dirname(file)) || /^(dist|build|lib|out)$/.test(top);
    return isUsed && (isEntry || inOwnFolder);
  };
  const outputs = [
    ...(await ignoredAmong(root, [...reach.unlisted, ...named].filter(isOutput))),
    ...[...reach.listed].filter((file) => isCommittedOutput(file, graph, folders)),
  ];

  const runsWhole = steps.some((step) => !step.runner && /\b(build|tsc)\b/.test(step.text) && step.role === 'test');
  const isBuilt = (folder: string): boolean =>
    steps.some((step) => compiles(step) && upwards(folder).includes(step.cwd));
  const owners = new Set(outputs.flatMap((file) => withDependencies(graph.packageOf(file) ?? '.', packages)));
  const missing = [...owners].flatMap((folder) => {
    const script = scriptOf(folder);
    if (!script || runsWhole || isBuilt(folder)) return [];
    const inner = expandScripts(parseSteps(joinWords([packageManager(root, folder), 'run', script]), folder), packages);
    return inner
      .filter((step) => !/^(check|chore)$/.test(roleOf(step)))
      .map((step): PlannedStep => ({ ...step, role: 'build' }));
  });
  const mayBeSkipped = [...missing, ...steps].some(compiles) && testFiles.length <= 500;
  const unbuiltTests = mayBeSkipped
    ? testFiles.filter((file) => readsSourceOnly(graph.reachOf([file]), graph, root))
    : [];
  return { missing, unbuiltTests };
}

/** Whether a step turns source into other files, as against preparing something else, such as a database. */
export function compiles(step: PlannedStep): boolean {
  const byName = [step.text.replace(/^(npm|pnpm|yarn)( run)? /, ''), ...(step.via ?? [])].some((name) =>
    /^(pre|post)?(build|compile)\b/.test(name),
  );
  return (
    step.role === 'build' &&
    (byName || /^(tsc|babel|rollup|webpack|esbuild|tsup|swc)$/.test(programName(step.words?.[0])))
  );
}

/** Without maps, failures and coverage would name lines of the built files. */
export function withSourceMaps(step: PlannedStep): PlannedStep {
  const { words } = step;
  if (step.role !== 'build' || !words || programName(words[0]) !== 'tsc') return step;
  if (words.some((word) => /^(-b|--build|--(inline)?sourceMap|--emitDeclarationOnly)$/i.test(word))) return step;
  return { ...step, words: [...words, '--sourceMap', '--inlineSourceMap', 'false'] };
}

function isPath(word: string): boolean {
  return /^(?!-|\/|\.\.)[\w.-]+(\/|$)/.test(word) && !word.includes('node_modules');
}

async function ignoredAmong(root: string, paths: string[]): Promise<string[]> {
  const asked = paths.filter((file) => !file.startsWith('..')).slice(0, 200);
  if (asked.length === 0) return [];
  // git refuses paths inside a submodule or behind a link, which are then not ours to build.
  const answer = await git(root, ['check-ignore', '--', ...asked.flatMap((file) => [file, `${file}/x`])]).catch(
    () => '',
  );
  const ignored = new Set(answer.split(/\r?\n/));
  return asked.filter((file) => ignored.has(file) || ignored.has(`${file}/x`));
}

function isCommittedOutput(file: string, graph: ImportGraph, folders: ReadonlySet<string>): boolean {
  const owner = graph.packageOf(file) ?? '.';
  return /^(dist|build)\//.test(path.posix.relative(owner, file)) && folders.has(path.posix.join(owner, 'src'));
}

/** A package after the packages of the workspace that it depends on. */
function withDependencies(folder: string, packages: Packages, seen = new Set<string>()): string[] {
  if (seen.has(folder)) return [];
  seen.add(folder);
  const names = Object.keys(readPackage(packages.root, folder)?.dependencies ?? {});
  const needed = packages.folders.filter((other) => names.includes(readPackage(packages.root, other)?.name ?? ''));
  return [...needed.flatMap((other) => withDependencies(other, packages, seen)), folder];
}

function readsSourceOnly(reach: Reach, graph: ImportGraph, root: string): boolean {
  const inSource = (file: string): boolean =>
    path.posix.relative(graph.packageOf(file) ?? '.', file).startsWith('src/');
  const listed = [...reach.listed];
  const [test = '.'] = listed;
  const isForeign = (name: string): boolean =>
    builtinModules.includes(name.replace(/^test$/, 'fs')) ||
    upwards(test).some((folder) =>
      existsSync(
        path.join(
          root,
          folder,
          'node_modules',
          name.split('/', name.startsWith('@') ? 2 : 1).join('/'),
          'package.json',
        ),
      ),
    );
  const isPlain = (name: string): boolean =>
    !/^(child_process|worker_threads|execa|cross-spawn)$/.test(name) && isForeign(name);
  return (
    reach.unlisted.size === 0 &&
    [...reach.outside].every(isPlain) &&
    listed.some((file) => inSource(file) && !isJavaScriptTest(file)) &&
    listed.every((file) => inSource(file) || isJavaScriptTest(file) || file.endsWith('.json'))
  );
}
