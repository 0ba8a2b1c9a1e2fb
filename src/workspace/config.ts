import { existsSync } from 'node:fs';
import path from 'node:path';

export const configName = '.closed-loop.json';

export const checkNames = [
  'git_clean',
  'task_state',
  'commits',
  'files',
  'tests',
  'test_integrity',
  'goal',
  'outcome',
  'category',
  'details',
  'verification',
  'persisted_learning',
  'next_action',
] as const;
export type CheckName = (typeof checkNames)[number];

export const fieldNames = ['goal', 'outcome', 'category', 'work', 'verification', 'learning', 'next'] as const;
export type FieldName = (typeof fieldNames)[number];

/** What `.closed-loop.json` says about a project. Paths and globs are relative to the repository's root. */
export interface ProjectConfig {
  testCommand?: string;
  testEnv?: Record<string, string>;
  /** Where a command that we do not know writes its results. Without a path, TAP is read from its output. */
  testReport?: { format: 'junit' | 'tap'; path?: string };
  /** Git-ignored paths that the tests need. */
  copyIgnored?: string[];
  /** What a patched run may take, in the place of the defaults. */
  bounds?: { memoryMb?: number; processes?: number; diskMb?: number };
  /** Globs that a fix may not edit. */
  protectedPaths?: string[];
  /** Folders of entries, and files that hold many. */
  journal?: string[];
  /** Folders of task files. */
  tasks?: string[];
  handoff?: string;
  /** `false` switches a check off. */
  checks?: Partial<Record<CheckName, boolean>>;
  /** More headings under which an entry may give each field. */
  headings?: Partial<Record<FieldName, string[]>>;
}

/** The file is optional. Its parser and schema load only where there is one. */
export async function loadConfig(root: string): Promise<ProjectConfig> {
  const file = path.join(root, configName);
  if (!existsSync(file)) return {};
  const { readConfig } = await import('./config-parser.js');
  return readConfig(file);
}
