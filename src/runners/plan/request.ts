import path from 'node:path';
import { loadConfig, type ProjectConfig } from '../../workspace/config.js';
import { findRoot } from '../../workspace/git.js';
import { realPathOf } from '../../workspace/paths.js';

/** Which tests to run, and how, as a front asks for it. It crosses to the worker by structured clone. */
export interface TestRequest {
  folder: string;
  testCommand?: string;
  /** The command that the user's settings name as the suite, in the place of a detected one. */
  suiteCommand?: string;
  /** The interpreter selected in the editor. */
  python?: string;
  /** The bytes that unsaved buffers would have on disk, by absolute path. */
  unsaved?: Map<string, Buffer>;
  testTimeoutMs?: number;
}

export interface PlanRequest extends Pick<TestRequest, 'suiteCommand' | 'python'> {
  root: string;
  /** Where the user is. Absolute, or relative to the root. */
  folder: string;
  config: ProjectConfig;
  command?: string;
  /** Files that say which package is meant. Absolute, or relative to the root. */
  near?: string[];
  /** Keeps every step of a detected script that can run without the network. */
  everyStep?: boolean;
}

export async function planRequestOf(request: TestRequest): Promise<PlanRequest> {
  const { testCommand, suiteCommand, python } = request;
  const folder = realPathOf(path.resolve(request.folder));
  const root = await findRoot(folder);
  return { root, folder, config: await loadConfig(root), command: testCommand, suiteCommand, python };
}
