import { existsSync } from 'node:fs';
import path from 'node:path';
import { configName } from './config-names.js';
import type { ProjectConfig } from './config-schema.js';

export type { ProjectConfig };

/** The file is optional. Its parser and schema load only where there is one. */
export async function loadConfig(root: string): Promise<ProjectConfig> {
  const file = path.join(root, configName);
  if (!existsSync(file)) return {};
  const { readConfig } = await import('./config-parser.js');
  return readConfig(file);
}
