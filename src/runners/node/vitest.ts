import { hookNode } from './hooks.js';
import { detectDependency, nodeProgram } from './package.js';
import type { Runner } from '../runner.js';

/** runtime/runners/node/vitest.cjs does the work, inside vitest's own process. */
export const vitest: Runner = {
  name: 'vitest',
  language: 'javascript',
  detect: (folder) => detectDependency(folder, 'vitest', 'vitest run'),
  recognises: (words) =>
    nodeProgram(words) === 'vitest' && !words.some((word) => /^(typecheck|bench|list)$/.test(word)),
  prepare: hookNode,
};
