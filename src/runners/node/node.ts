import type { Ecosystem } from '../ecosystem.js';
import type { Launch, Setup } from '../runner.js';
import { addBuilds } from './builds.js';
import { tsc, vueTsc } from './checkers.js';
import { nodeFaults } from './faults.js';
import { jest, mocha, vitest } from './frameworks.js';
import { coverageFolder } from './hooks.js';
import { nodeTest } from './node-test.js';
import { detectTestScript, javaScript, needsPackageManager, scriptEnv } from './package.js';
import { nodeSandbox } from './sandbox.js';
import { expandScripts } from './scripts.js';
import { readV8Coverage } from './v8-coverage.js';

const runners = [vitest, jest, mocha, nodeTest];

export const node: Ecosystem = {
  name: 'node',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  runners,
  checkers: [tsc, vueTsc],
  manifests: /(^|\/)package\.json$/,
  testFiles: /\.(test|spec)\.[cm]?[jt]sx?$/,
  detect: detectTestScript,
  commands: {
    expand: expandScripts,
    wrappers: [
      {
        opening: /^(npx|(npm|pnpm|yarn) exec|(pnpm|yarn)(?= [^-])(?! (run|add|dlx|workspaces?) )) /,
        isNeeded: needsStarter,
      },
      { opening: /^(nyc|c8) /, isNeeded: needsCoverageTool },
    ],
    programs: /^(node|tsx|_?mocha|ts-mocha|jest|vitest|react-scripts|nyc|c8|(vue-)?tsc|pyright|eslint|prettier)$/,
    tools: {
      check:
        /^(eslint|oxlint|tslint|jshint|jscs|standard|semistandard|ts-standard|xo|biome|prettier|dprint|stylelint|markdownlint(-cli2?)?|remark|cspell|tsd|dtslint|tstyche|attw|publint|knip|depcheck|flow)( |$)/,
      build: /^(rimraf|del|del-cli|mkdirp|cpy|copyfiles|shx|tsc|babel|rollup|webpack|esbuild|tsup|swc|vite)( |$)/,
      chore: /^((npm|pnpm|yarn)( npm)? (audit|outdated|ci|install|i)|nsp|audit-ci|better-npm-audit)( |$)/,
      report: /^(nyc|c8) (report|check-coverage)( |$)/,
    },
    optionVariables: ['NODE_OPTIONS'],
    respell,
  },
  complete: addBuilds,
  prepare,
  faults: nodeFaults,
  sandbox: nodeSandbox,
  canaries: {
    files: javaScript,
    failing: (source, mark, word) => withAlarm(source, mark, `if (Date.now()) throw new Error("${word}");\n`),
    marking: (source, mark) => withAlarm(source, mark, ''),
  },
};

function needsStarter(words: readonly string[], { plan, step }: Launch): boolean {
  const hasFlags = words.some((word) => word.startsWith('-') && !/^--(no|no-install)?$/.test(word));
  return hasFlags || needsPackageManager(plan.root, step.cwd);
}

/** It fails a partial run, and takes the counts that we ask for. Only a whole run has to meet its threshold. */
function needsCoverageTool(words: readonly string[], { only, coverage }: Launch): boolean {
  return !only && (!coverage || words.some((word) => /^--(check-coverage|100)/.test(word)));
}

function respell(call: string[]): string[] {
  const words = call.filter((word) => !/^--watch(All)?=false$/.test(word));
  const manager = /^(npm|pnpm|yarn) (run(-script)? )?(t|tst|test)$/.exec(words.join(' '))?.[1];
  return manager ? [manager, 'test'] : words;
}

function prepare(launch: Launch, { NODE_OPTIONS }: NodeJS.ProcessEnv): Setup {
  const { step } = launch;
  const usesBins = step.script || runners.some(({ name }) => name === step.runner);
  const env = usesBins ? scriptEnv(launch) : {};
  // npx would ask the registry about a checker that is not installed.
  if (step.checker) env.npm_config_offline = 'true';
  // A step's own options must not push out the sandbox's, which lead imports to the copy.
  if (step.env.NODE_OPTIONS && NODE_OPTIONS) env.NODE_OPTIONS = `${NODE_OPTIONS} ${step.env.NODE_OPTIONS}`;
  return { env, readCoverage: (maps) => readV8Coverage(coverageFolder(launch), maps) };
}

/** The exports stay, so that the importers still pass a type check. */
function withAlarm(source: Buffer, mark: string, then: string): Buffer {
  const [, shebang = '', code = ''] = /^(?:\xEF\xBB\xBF)?(#!.*\n)?([^]*)$/.exec(source.toString('latin1')) ?? [];
  const leavesMark = `globalThis.process?.getBuiltinModule?.("fs").writeFileSync(${JSON.stringify(mark)}, "");`;
  const alarm = Buffer.from(`// @ts-nocheck\n${leavesMark}\n${then}`);
  return Buffer.concat([Buffer.from(shebang, 'latin1'), alarm, Buffer.from(code, 'latin1')]);
}
