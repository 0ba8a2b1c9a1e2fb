import path from 'node:path';
import type { TestPlan } from '../../runners/test-plan.js';
import type { Codebase } from '../codebase.js';

const interpreter = /(^|[\\/])(node|tsx|python[\d.]*|ruby|perl|php|lua|bash|sh|zsh|deno|bun)(\.exe)?$/;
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
      if (!/(\.(ba|z)?sh|(^|\/)[^./]+)$/.test(file)) continue;
      // A program whose output the script captures or compares is the one under test.
      const plain = ((await codebase.text(file)) ?? '')
        .split(/\n|&&|;|\|\|/)
        .filter((line) => !/[|>`#]|\$\((?![A-Z_]+\))/.test(line));
      commands.push(
        ...plain.map((line) => ({
          cwd,
          words: line
            .replace(/^\s*(@|exec |if !?)?\s*|["']/g, '')
            .trim()
            .split(/\s+/),
        })),
      );
    }
  }
  return [...files];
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
