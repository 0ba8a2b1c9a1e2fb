import path from 'node:path';
import type { Commands } from '../ecosystem.js';
import { checkers, ecosystemOf, ecosystems, runners } from '../ecosystems.js';
import { readText } from '../folder.js';
import { callOf, lineOf, wordsOf } from '../shell.js';
import type { PlannedStep, Role, Step } from '../test-plan.js';
import { wrappersIn } from './wrappers.js';

type Tool = keyof NonNullable<Commands['tools']>;

/** The tools that belong to no ecosystem. */
const generalTools: Commands['tools'] = {
  chore: /^(snyk|codecov|coveralls)( |$)/,
  build: /^(rm|mkdir|cp|mv|echo)( |$)/,
};
const upload = /\|\s*(npx )?(\S*\/)?(codecov|coveralls)\b[^;&|]*$/;
const auditScript = /(^|[:_-])audit/;
const checkScript = /(^|[:_-])(\w*lint\w*|format|fmt|prettier|type-?check|check[:-]types?|test[:-]typ\w+)($|[:_-])/;
const testScript = /^(test|unit|spec)/;
const testWords = /test|spec|\b(ava|tape?|uvu|jasmine|karma)\b/;
const buildWords = /build|compile|setup|prepare|clean|generate/;

export function withRole(step: Step, root: string): PlannedStep {
  const unwrapped: PlannedStep = { ...step, role: 'test', wrappers: wrappersIn(wordsOf(step)) };
  const call = callOf(unwrapped);
  const [, file = ''] = call;
  const script = call.length === 2 && ecosystemOf(file) ? readText(root, step.cwd, file) : '';
  const runner = step.words && runners.find((one) => one.recognises(call, script));
  if (runner) return { ...unwrapped, runner: runner.name };
  const role = roleOf(unwrapped);
  const checker = isSingle(step) && checkers.find(({ command }) => command.test(commandLine(unwrapped)));
  if (!checker) return { ...unwrapped, role };
  const builds = role !== 'check' && checker.emits?.(call, path.join(root, step.cwd));
  return { ...unwrapped, role: builds ? 'build' : 'check', checker: checker.name };
}

/** Something in a test command is the test. If all steps look like checks, the checks are. */
export function withTest(steps: PlannedStep[]): PlannedStep[] {
  if (steps.some((step) => step.role === 'test')) return steps;
  const last = steps.findLast((step) => step.role === 'build');
  return steps.map((step) => (!last || step === last ? { ...step, role: 'test' } : step));
}

export function needsNetwork(step: PlannedStep): boolean {
  return step.role === 'chore' && (upload.test(step.text) || !isTool('report', commandLine(step)));
}

/** The role of a step that starts no runner that we know, by its program and by the name of its script. */
function roleOf(step: PlannedStep): Role {
  const line = commandLine(step);
  const script = step.script?.name ?? '';
  const readsReport = line.startsWith('cat ') || isTool('report', line);
  if (upload.test(step.text) && readsReport && !/[;&]/.test(line)) return 'chore';
  if (isSingle(step) && (isTool('chore', line) || isTool('report', line) || auditScript.test(script))) return 'chore';
  if ((isSingle(step) && isTool('check', line)) || checkScript.test(script)) return 'check';
  if (isSingle(step) && isTool('build', line)) return 'build';
  const isNamedAsTest = testScript.test(script) && !buildWords.test(`${script} ${line}`);
  return isNamedAsTest && testWords.test(line) ? 'test' : 'build';
}

function isSingle({ words, text }: Step): boolean {
  return words !== undefined || !/[;&|]/.test(text.replace(/\$\([^()]*\)/g, ''));
}

function commandLine(step: PlannedStep): string {
  const words = step.words ? callOf(step) : wordsOf(step);
  return lineOf(words[0] === 'npx' ? words.slice(1) : words);
}

function isTool(kind: Tool, line: string): boolean {
  return [generalTools, ...ecosystems.map(({ commands }) => commands?.tools)].some((tools) =>
    tools?.[kind]?.test(line),
  );
}
