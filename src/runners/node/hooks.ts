import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { requestOfHooks } from '../reports/hook-report.js';
import type { Launch, Setup } from '../runner.js';

/** The variables that load runtime/runners/node into every Node.js that the command starts. */
export function hookNode(launch: Launch, options: string[] = []): NodeJS.ProcessEnv {
  const { NODE_OPTIONS = '', TMPDIR } = launch.env;
  const preload = nodeOption('--require', installedPath('runtime', 'runners', 'node', 'preload.cjs'));
  const added = [preload, ...options].filter((option) => !NODE_OPTIONS.includes(option));
  return {
    ...requestOfHooks(launch),
    NODE_OPTIONS: [NODE_OPTIONS, ...added].join(' ').trim(),
    NODE_TEST_CONTEXT: undefined,
    // Its own place is in node_modules, which no run can keep anything in.
    ...(launch.only && TMPDIR && { BABEL_CACHE_PATH: path.join(TMPDIR, 'babel-register.json') }),
  };
}

/** For a runner whose code Node.js loads itself, so that its own counts fit the files. */
export function hookNodeWithCoverage(launch: Launch, options?: string[]): NodeJS.ProcessEnv {
  return { ...hookNode(launch, options), ...(launch.coverage && { NODE_V8_COVERAGE: coverageFolder(launch) }) };
}

/** Makes the command a warm process. The hook comes first, so that it waits before anything of the project's loads. */
export function warmNode({ env }: Launch): Setup {
  const start = nodeOption('--require', installedPath('runtime', 'runners', 'node', 'warm', 'start.cjs'));
  return { env: { NODE_OPTIONS: `${start} ${env.NODE_OPTIONS ?? ''}` } };
}

export function nodeOption(flag: string, value: string): string {
  return `${flag}=${JSON.stringify(value)}`;
}

export function coverageFolder({ scratch }: Launch): string {
  return path.join(scratch, 'v8');
}
