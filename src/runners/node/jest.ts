import { hookNode } from './hooks.js';
import { detectDependency, nodeProgram } from './package.js';
import type { Runner } from '../runner.js';

/** runtime/runners/node/jest.cjs does the work, inside jest's own process. */
export const jest: Runner = {
  name: 'jest',
  language: 'javascript',
  detect: (folder) => detectDependency(folder, 'jest', 'jest'),
  recognises: (words) =>
    nodeProgram(words) === 'jest' || (nodeProgram(words) === 'react-scripts' && words.includes('test')),
  prepare: hookNode,
};
