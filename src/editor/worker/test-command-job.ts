import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { planTests, type TestPlan } from '../../runners/plan.js';
import { loadConfig } from '../../workspace/config.js';
import { findRoot } from '../../workspace/git.js';

export interface TestSetup {
  folder: string;
  testCommand?: string;
  /** The setting, also where a typed line is the command. */
  suiteCommand?: string;
  python?: string;
}

/** `cwd` is absolute. */
export async function testCommand(
  setup: TestSetup,
): Promise<Pick<TestPlan, 'command' | 'fullCommand' | 'source' | 'cwd'>> {
  const folder = await realpath(setup.folder);
  const root = await findRoot(folder);
  const config = await loadConfig(root);
  const plan = await planTests({ root, folder, config, command: setup.testCommand, python: setup.python });
  return {
    command: plan.command,
    fullCommand: plan.fullCommand,
    source: plan.source,
    cwd: path.resolve(root, plan.cwd),
  };
}
