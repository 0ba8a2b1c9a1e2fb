import { hookNodeWithCoverage } from './hooks.js';
import { detectDependency, nodeProgram } from './package.js';
import type { Runner } from '../runner.js';

/** runtime/runners/node/mocha.cjs does the work, inside mocha's own process. */
export const mocha: Runner = {
  name: 'mocha',
  language: 'javascript',
  detect: (folder) => detectDependency(folder, 'mocha', 'mocha'),
  recognises: (words) => /^(_?mocha|ts-mocha)$/.test(nodeProgram(words)),
  prepare: hookNodeWithCoverage,
};
