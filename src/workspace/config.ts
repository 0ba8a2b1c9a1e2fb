import { existsSync } from 'node:fs';
import path from 'node:path';
import type { output } from 'zod/mini';
import { configName } from './config-names.js';
import type { configSchema } from './config-schema.js';

/** What `.closed-loop.json` says about a project. Paths and globs are relative to the repository's root. */
export type ProjectConfig = Omit<output<typeof configSchema>, '$schema'>;

/** The file is optional. Its parser and schema load only where there is one. */
export async function loadConfig(root: string): Promise<ProjectConfig> {
  const file = path.join(root, configName);
  if (!existsSync(file)) return {};
  const { readConfig } = await import('./config-parser.js');
  return readConfig(file);
}
