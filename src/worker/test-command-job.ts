import { realpath } from 'node:fs/promises';
import type { ExtentRequest } from '../runners/plan/extent.js';
import { planTests } from '../runners/plan/plan.js';
import type { TestPlan } from '../runners/test-plan.js';
import { loadConfig } from '../workspace/config.js';
import { findRoot } from '../workspace/git.js';

export interface TestSetup {
  folder: string;
  testCommand?: string;
  /** The setting, also where a typed line is the command. */
  suiteCommand?: string;
  python?: string;
}

export async function testCommand(setup: TestSetup): Promise<Pick<TestPlan, 'command' | 'fullCommand' | 'source'>> {
  const { command, fullCommand, source } = await planTests(await planRequestOf(setup));
  return { command, fullCommand, source };
}

export async function planRequestOf(setup: TestSetup): Promise<ExtentRequest> {
  const folder = await realpath(setup.folder);
  const root = await findRoot(folder);
  const { testCommand: command, suiteCommand, python } = setup;
  return { root, folder, config: await loadConfig(root), command, suiteCommand, python };
}
