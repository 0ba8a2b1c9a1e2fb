import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { planTests } from '../../src/runners/plan/plan.js';
import type { StackFrame, Watch } from '../../src/runners/stall.js';
import type { TestRun } from '../../src/runners/test-run.js';
import { type RunOptions, Sandbox } from '../../src/sandbox/sandbox.js';
import type { ProjectConfig } from '../../src/workspace/config.js';
import { makeRepository } from '../support/repository.js';

export interface ProjectOptions {
  install?: (root: string) => unknown;
  command?: string;
  config?: ProjectConfig;
}

export type Project = Awaited<ReturnType<typeof openProject>>;

const open: Sandbox[] = [];

/** A real repository, its plan and its sandbox. Call `closeProjects` in an `after` hook. */
export async function openProject(
  files: Record<string, string>,
  { install, command, config = {} }: ProjectOptions = {},
) {
  const root = makeRepository({ '.gitignore': 'node_modules/\n.venv/\ndist/\ntarget/\n', ...files });
  install?.(root);
  const plan = await planTests({ root, folder: root, config, command });
  const sandbox = await Sandbox.create({ root, config, plan });
  open.push(sandbox);
  return {
    root,
    plan,
    sandbox,
    run: (options: Partial<RunOptions> = {}) => sandbox.run({ timeoutMs: 110_000, ...options }),
    edit(file: string, from: string, to: string) {
      const before = fs.readFileSync(path.join(root, file));
      assert.ok(before.includes(from), `${file} has no "${from}"`);
      return [{ path: file, before, after: Buffer.from(before.toString().replace(from, () => to)) }];
    },
  };
}

export async function closeProjects() {
  for (const sandbox of open.splice(0)) await sandbox.dispose();
}

/** One whole run of a project that is needed for nothing else. */
export async function runOnce(files: Record<string, string>, options?: ProjectOptions) {
  return (await openProject(files, options)).run();
}

/** Stops a run once this test has been running for a moment, and its stack, if it gives one by then, is in `source`. */
export function watchFor(id: string, source?: string) {
  const stopped = { frames: [] as StackFrame[] };
  const watch: Watch = {
    isClose: true,
    judge: async ({ test, frames, forMs }) =>
      test?.id === id && forMs >= 300 && frames[0]?.file === source ? 'hung' : undefined,
    onStop: ({ frames }) => (stopped.frames = frames),
  };
  return { watch, stopped };
}

export function statuses(run: TestRun) {
  return Object.fromEntries(run.tests.map((test) => [test.id, test.status]));
}

export function failed(run: TestRun) {
  return run.tests.filter((test) => test.status === 'failed');
}

export function packageJson(scripts: Record<string, string>, rest: object = {}) {
  return JSON.stringify({ name: 'shop', private: true, scripts, ...rest });
}
