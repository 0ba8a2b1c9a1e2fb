import type { Folder } from '../folder.js';
import type { Runner } from '../runner.js';
import { programName } from '../shell.js';
import { hookNode, hookNodeWithCoverage, warmNode } from './hooks.js';
import { dependsOn, javaScriptTest, packageManager } from './package.js';

// The file of each one's name in runtime/runners/node does the work, inside the runner's own process.

export const vitest: Runner = {
  name: 'vitest',
  detect: (folder) => detectDependency(folder, 'vitest', 'vitest run'),
  recognises: (words) => programOf(words) === 'vitest' && !words.some((word) => /^(typecheck|bench|list)$/.test(word)),
  prepare: (launch) => ({ env: hookNode(launch) }),
  warm: warmNode,
  takesGuesses: 'file',
  dialect: {
    start: /^vitest$/,
    harmless: /^(run|--(run|no-watch|passWithNoTests))$/,
    harmlessWithValue: /^--(maxWorkers|testTimeout|pool)$/,
    finds: javaScriptTest,
  },
};

export const jest: Runner = {
  name: 'jest',
  detect: (folder) => detectDependency(folder, 'jest', 'jest'),
  recognises: (words) =>
    programOf(words) === 'jest' || (programOf(words) === 'react-scripts' && words.includes('test')),
  prepare: (launch) => ({ env: hookNode(launch) }),
  warm: warmNode,
  takesGuesses: 'file',
  dialect: {
    start: /^(jest|test)$/,
    harmless: /^(-[ib]|--(ci|runInBand|forceExit|detectOpenHandles|no-cache|passWithNoTests))$/,
    harmlessWithValue: /^(-w|--(maxWorkers|testTimeout))$/,
    finds: javaScriptTest,
  },
};

const mochaProgram = /^(_?mocha|ts-mocha)$/;

export const mocha: Runner = {
  name: 'mocha',
  detect: (folder) => detectDependency(folder, 'mocha', 'mocha'),
  recognises: (words) => mochaProgram.test(programOf(words)),
  prepare: (launch) => ({ env: hookNodeWithCoverage(launch) }),
  warm: warmNode,
  takesGuesses: 'file',
  dialect: {
    start: mochaProgram,
    harmless: /^(-[bcCp]|--(exit|parallel|full-trace|check-leaks|forbid-only))$/,
    harmlessWithValue: /^(-[Rtj]|--(timeout|slow|jobs))$/,
  },
};

const installedProgram = /node_modules[\\/](.*[\\/])?(\.?bin[\\/]|vitest\.mjs)/;

/** The command for a runner that the package depends on and has no script for. */
function detectDependency({ project, path: folder }: Folder, runner: string, command: string): string | undefined {
  if (!dependsOn(project.root, folder, runner)) return undefined;
  const starters = { npm: 'npx --no', pnpm: 'pnpm exec', yarn: 'yarn' };
  return `${starters[packageManager(project.root, folder)]} ${command}`;
}

/** The program that these words start, also where `node` is given a file of an installed package. */
function programOf(words: readonly string[]): string {
  const program = programName(words[0]);
  return /^(node|tsx)$/.test(program) ? programName(words.find((word) => installedProgram.test(word))) : program;
}
