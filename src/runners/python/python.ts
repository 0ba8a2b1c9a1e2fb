import path from 'node:path';
import type { Ecosystem } from '../ecosystem.js';
import { isOwnModule } from '../own-modules.js';
import type { Launch } from '../runner.js';
import type { TestPlan } from '../test-plan.js';
import { pythonCanaries } from './canaries.js';
import { mypy, pyright } from './checkers.js';
import { isEnvironment, planInterpreter } from './interpreter.js';
import { isKnownModule } from './known-modules.js';
import { pythonSandbox, useOverlay } from './overlay.js';
import { pythonManifest } from './project.js';
import { pytest } from './pytest.js';
import { needsSetup, unsetVariable } from './setup.js';
import { unittest } from './unittest.js';

const runners = [pytest, unittest];

export const python: Ecosystem = {
  name: 'python',
  sources: /\.py$/,
  runners,
  checkers: [mypy, pyright],
  manifests: pythonManifest,
  testFiles: /(^|\/)(test_[^/]*|[^/]*_test)\.py$/,
  commands: {
    wrappers: [
      { opening: /^uv run /, isNeeded: needsUv },
      { opening: /^(poetry|pdm|pipenv|conda|(micro)?mamba) run / },
    ],
    programs: /^(python[\d.]*|py\.?test|coverage|mypy|(based)?pyright)$/,
    tools: { check: /^(ruff|flake8|pylint|black|isort)( |$)/, chore: /^pip-audit( |$)/ },
    optionVariables: ['PYTEST_ADDOPTS'],
    respell: ([program = '', ...args]) => [program.replace(/^(python[\d.]*|py)$/, 'python'), ...args],
  },
  complete: async (outline, project) => ({ ...outline, python: await planInterpreter(outline, project, runners) }),
  prepare: useOverlay,
  faults: {
    missingDependency,
    needsSetup,
    unsetVariable,
    breakdown,
    frames: [
      { file: /^\s*File "(.+)", line \d+/, source: /^ {4}/ },
      { file: /^(\S.*?):\d+: in \S+$/, source: /^ {4}/ },
    ],
  },
  sandbox: pythonSandbox,
  canaries: pythonCanaries,
};

/** With no flag that chooses packages, it only finds the environment that the sandbox has already put first. */
function needsUv(words: readonly string[], { plan, env }: Launch): boolean {
  const hasFlags = words.some((word) => word.startsWith('-') && !/^--(frozen|locked|no-sync)?$/.test(word));
  return hasFlags || !env.CLOSED_LOOP_PYTHON || !isEnvironment(path.join(plan.python ?? '', '../..'));
}

function breakdown(output: string, root: string): string | undefined {
  const lines = output.match(/(?<=^INTERNALERROR> ).*/gm) ?? [];
  return lines.some((line) => line.includes(root) && !line.includes('site-packages')) ? undefined : lines.at(-1);
}

function missingDependency(text: string, plan: TestPlan, root: string): string | undefined {
  const name = /No module named '?(\w+)'?$/m.exec(text)?.[1];
  if (!name || isOwnModule(name, plan, root)) return undefined;
  const own = isKnownModule(name) ? '' : ` If it is yours and not written yet, create an empty ${name}.py first.`;
  const where = plan.python ?? "the project's Python";
  return `${where} has no module "${name}". Install the project's dependencies there, or select another interpreter.${own}`;
}
