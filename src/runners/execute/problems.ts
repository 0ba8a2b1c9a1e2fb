import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Remedy } from '../../workspace/remedy.js';
import { escapeRegExp } from '../../workspace/text.js';
import { listSome } from '../../workspace/wording.js';
import { readText, upwards } from '../folder.js';
import { isEnvironment } from '../python/interpreter.js';
import { packageManager, readPackage } from '../node/package.js';
import type { TestPlan } from '../test-plan.js';
import type { RunProblem, TestRun } from '../test-run.js';

/** Why a run in the copy at `root` says nothing about the code, if that is so. */
export function findProblem(run: TestRun, plan: TestPlan, root: string): RunProblem | undefined {
  if (run.ending !== 'exited') return undefined;
  const passed = run.tests.some((test) => test.status === 'passed');
  const failures = run.tests.flatMap((test) => test.failure ?? []);
  const silent = run.exitCode !== 0 && run.tests.length === 0;
  // Some patterns are slow on a very long line, and no message that they look for is one.
  const output = run.output.replace(/^(.{1000}).+/gm, '$1');
  const notFound = silent ? commandNotFound({ ...run, output }, plan, root) : undefined;
  if (notFound) return notFound;

  // A missing dependency stops the run only if nothing else is red: other failures can still be fixed.
  const messages = [...run.loadErrors.map((error) => error.message), ...failures];
  const missing = messages.map((message) => missingDependency(message, plan, root));
  if (missing.length > 0 && missing.every(Boolean)) return missing[0];
  if (messages.length > 0 && messages.every((message) => noSnapshot.test(message))) return missingSnapshot(run);
  const inOutput =
    silent && !run.loadErrors.some((error) => error.file) ? missingDependency(output, plan, root) : undefined;
  if (inOutput) return inOutput;

  if (run.evidence !== 'per-test' || passed || messages.length > 0) return undefined;
  const cause =
    run.tests.length > 0 ? `every test of "${plan.command}" was skipped` : `"${plan.command}" found no tests`;
  return { kind: 'no-tests', message: `No tests ran: ${cause}. Add a test that fails.`, remedies };
}

const remedies: Remedy[] = [{ goal: 'To run another command', control: 'test-command' }];

/** As jest, node:test, syrupy, pytest-snapshot and pytest-regressions say it, and a plain read of a golden file. */
const noSnapshot =
  /New snapshot was not written|Cannot read snapshot file|Snapshot '.*' (not found in .*\.snapshot|does not exist!)|exist\. \(run pytest with --snapshot-update|File not found in data directory|\.golden\W*no such file|no such file.*\.golden\b/i;

function missingSnapshot({ tests }: TestRun): RunProblem {
  const names = listSome(tests.filter(({ status }) => status === 'failed').map(({ id }) => id)) || 'the tests';
  return {
    kind: 'missing-snapshot',
    message: `No snapshot is stored for ${names}, and no change to the code can mend that. Record one, read it, and try again.`,
  };
}

function commandNotFound(run: TestRun, plan: TestPlan, root: string): RunProblem | undefined {
  const script =
    /Missing script: "?([^"\s]+)|Command "(.+?)" not found|No rule to make target [`'](.+?)'\.\s+Stop/.exec(run.output);
  if (script) {
    const message = `Command not found: the project has no "${script[1] ?? script[2] ?? script[3]}". Add it.`;
    return { kind: 'command-not-found', message, remedies };
  }
  const byShell =
    /([^\s:]{1,200}): (?:command )?not found$|command not found: (\S+)|'(.{1,200}?)' is not recognized as an internal/m.exec(
      run.output,
    );
  const byExec =
    /spawn (.+?) ENOENT|execvp (.+?): No such file|^(?:make.*|env|\S*sh): (?:line \d+: )?'?([^\s:']+)'?: No such file/m.exec(
      run.output,
    );
  const named = (byShell ?? byExec)?.slice(1).find(Boolean);
  // A test may print such words too. Only a shell's own exit code, make's, or no code at all makes them ours.
  const believed = [127, 9009, null].includes(run.exitCode) || /Error 127|execvp|is not recognized/.test(run.output);
  if (!believed || (!named && run.exitCode !== 127)) return undefined;
  const program = named ?? plan.steps[0]?.words?.[0] ?? plan.command;
  if (isDeclared(program, plan, root)) return installNode(program, plan, root);
  return {
    kind: 'command-not-found',
    message: `Command not found: "${program}". Install it and put it on PATH.`,
    remedies,
  };
}

function missingDependency(text: string, plan: TestPlan, root: string): RunProblem | undefined {
  const python = /No module named '?(\w+)'?$/m.exec(text)?.[1];
  if (python && !isOwnModule(python, plan, root)) {
    const where = plan.python ?? "the project's Python";
    const message = `Missing dependency: ${where} has no module "${python}". Install the project's dependencies there, or select another interpreter.`;
    return { kind: 'missing-dependency', message };
  }
  const specifier = /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)/.exec(
    text,
  )?.[1];
  const name = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier ?? '')?.[0];
  if (name && isMissingPackage(name, plan, root)) return installNode(name, plan, root);
  const other =
    /(?:no required module provides package|missing go\.sum entry for module providing package|cannot find module providing package) ([^\s;:]+)|no matching package named `(.+?)` found|failed to (?:download|get) `(.+?)`/.exec(
      text,
    );
  if (!other || (other[1] && isOwnGoPackage(other[1], plan, root))) return undefined;
  const next = other[1] ? 'go mod tidy' : 'cargo fetch';
  return {
    kind: 'missing-dependency',
    message: `Missing dependency: "${other.slice(1).find(Boolean)}" is not available. Run "${next}", then try again.`,
  };
}

function installNode(name: string, plan: TestPlan, root: string): RunProblem {
  const install = `${packageManager(root, plan.cwd)} ${isDeclared(name, plan, root) ? 'install' : `add ${name}`}`;
  return {
    kind: 'missing-dependency',
    message: `Missing dependency: "${name}" is not installed. Run "${install}", then try again.`,
  };
}

function packageFolders(plan: TestPlan): string[] {
  return [...new Set(plan.steps.flatMap((step) => upwards(step.cwd)))];
}

function isDeclared(name: string, plan: TestPlan, root: string): boolean {
  const dependency = name === 'tsc' ? 'typescript' : name;
  return packageFolders(plan).some((folder) => {
    const found = readPackage(root, folder);
    return dependency in { ...found?.dependencies, ...found?.devDependencies };
  });
}

/** An installed package that lacks a file, a folder of the project and a path alias are all the project's to fix. */
function isMissingPackage(name: string, plan: TestPlan, root: string): boolean {
  const folders = packageFolders(plan).map((folder) => path.join(root, folder));
  if (folders.some((folder) => existsSync(path.join(folder, 'node_modules', name)))) return false;
  if (isDeclared(name, plan, root)) return true;
  const isAlias = folders.some((folder) => readText(folder, 'tsconfig.json').includes(`"${name.split('/')[0]}/`));
  return !isAlias && !isOwnModule(name, plan, root);
}

function isOwnGoPackage(name: string, plan: TestPlan, root: string): boolean {
  const modules = plan.manifests.filter((file) => file.endsWith('go.mod'));
  return modules.some((file) => name.startsWith(`${/^module\s+(\S+)/m.exec(readText(root, file))?.[1]}/`));
}

/** Whether the project has a module of this name, or one that a slip of the finger turns into an undeclared name. */
function isOwnModule(name: string, plan: TestPlan, root: string): boolean {
  const names = moduleNames(root);
  if (names.includes(name)) return true;
  const declared = new RegExp(`\\b${escapeRegExp(name).replaceAll('_', '[-_]')}\\b`, 'i');
  return (
    names.some((own) => isNearly(name, own)) && !plan.manifests.some((file) => declared.test(readText(root, file)))
  );
}

function moduleNames(folder: string, depth = 0): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (/^(\.|node_modules$|site-packages$|__pycache__$|target$)/.test(entry.name)) return [];
    const inner = path.join(folder, entry.name);
    if (!entry.isDirectory()) return /\.(py|[cm]?[jt]sx?)$/.test(entry.name) ? [path.parse(entry.name).name] : [];
    return isEnvironment(inner) ? [] : [entry.name, ...(depth < 3 ? moduleNames(inner, depth + 1) : [])];
  });
}

function isNearly(a: string, b: string): boolean {
  if (a.length < 5) return false;
  const start = [...a].findIndex((letter, index) => letter !== b[index]);
  const [restA, restB] = start < 0 ? ['', b.slice(a.length)] : [a.slice(start), b.slice(start)];
  const swapped = restA.charAt(1) + restA.charAt(0) + restA.slice(2);
  return restA.slice(1) === restB || restA === restB.slice(1) || swapped === restB;
}
