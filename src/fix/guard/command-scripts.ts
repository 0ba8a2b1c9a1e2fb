import path from 'node:path';
import type { TestPlan } from '../../runners/test-plan.js';
import type { Codebase } from '../codebase.js';

const interpreter = /(^|[\\/])(node|tsx|python[\d.]*|ruby|perl|php|lua|bash|sh|zsh|deno|bun)(\.exe)?$/;
const shellScript = /(\.(ba|z)?sh|(^|\/)[^./]+)$/;
/** A program whose output the script captures or compares is the one under test. */
const capturesOutput = /[|>`#]|\$\((?![A-Z_]+\))/;
const prefixOrQuote = /^\s*(@|exec |if !?)?\s*|["']/g;
/** A chain of more is a build system, and no longer the test. */
const mostScripts = 20;

/** The scripts that the test command starts, also through a shell script or make: editing one is editing the test. */
export async function filesOfCommand(codebase: Codebase, plan: TestPlan): Promise<string[]> {
  const files = new Set<string>();
  const commands = plan.steps
    .filter(({ runner }) => !runner)
    .map(({ cwd, words, text }) => ({ cwd, words: words ?? text.split(/\s+/) }));
  for (const { cwd, words } of commands) {
    for (const name of scriptsIn(words)) {
      const file = await codebase.snapshot.resolve(path.posix.join(cwd, name));
      if (!file || files.has(file) || files.size >= mostScripts) continue;
      files.add(file);
      if (shellScript.test(file))
        commands.push(...commandsIn((await codebase.text(file)) ?? '').map((words) => ({ cwd, words })));
    }
  }
  return [...files];
}

function commandsIn(script: string): string[][] {
  const lines = script.split(/\n|&&|;|\|\|/).filter((line) => !capturesOutput.test(line));
  return lines.map((line) => line.replace(prefixOrQuote, '').trim().split(/\s+/));
}

function scriptsIn(words: readonly string[]): string[] {
  if (words[0] === 'make') return ['Makefile'];
  return words.flatMap((word, index) => {
    const program = words.slice(0, index).findLast((other) => !other.startsWith('-'));
    if (program !== undefined && !interpreter.test(program)) return [];
    const module = word.replaceAll('.', '/');
    return words[index - 1] === '-m' ? [`${module}.py`, `${module}/__main__.py`] : [word];
  });
}
