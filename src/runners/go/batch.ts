import { posix } from 'node:path';
import { escapeRegExp } from '../../workspace/text.js';
import { variantVariable, type BatchRecipe, type BatchRequest } from '../batch-recipe.js';

const program = 'closed-loop-batch.exe';
/** The flags of a test command that decide what is compiled. */
const buildFlag = /^--?(tags|mod|modfile)(=|$)/;

export function batchGo({ step, tests, sources }: BatchRequest): BatchRecipe {
  const { words = [], cwd } = step;
  const fromStep = (folder: string): string => `./${posix.relative(cwd, folder)}`;
  const unit = tests[0]?.unit ?? cwd;
  const runIn = unit.endsWith('.go') ? posix.dirname(unit) : unit;
  const flags = words.filter(
    (word, index) => buildFlag.test(word) || /^--?(tags|mod|modfile)$/.test(words[index - 1] ?? ''),
  );
  const helpers = new Map(
    [...sources].map(([path, text]) => [posix.join(path, '../closed_loop_variant.go'), helperFor(text)]),
  );
  // -e reports every error, and -N -l spare the optimiser.
  const compiling = [...helpers.keys()].map((path) => `-gcflags=${fromStep(posix.dirname(path))}=-e -N -l`);
  const output = ['-ldflags=-s -w', '-o', posix.relative(cwd, program)];
  return {
    isOn: (variant) => `closedLoopVariant == "${variant}"`,
    helpers,
    build: [words[0] ?? 'go', 'test', '-c', '-vet=off', ...flags, ...compiling, ...output, fromStep(runIn)],
    program,
    arguments: [`-test.run=^(${tests.flatMap(({ names }) => names.map(escapeRegExp)).join('|')})$`, '-test.failfast'],
    runIn,
  };
}

function helperFor(source: string): string {
  const clause = /^package \w+/m.exec(source)?.[0];
  return `${clause}\n\nimport closedLoopOs "os"\n\nvar closedLoopVariant = closedLoopOs.Getenv("${variantVariable}")\n`;
}
