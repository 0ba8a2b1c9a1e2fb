import { stat } from 'node:fs/promises';
import path from 'node:path';
import { findNodeAtLocation, getNodeValue, type JSONPath } from 'jsonc-parser';
import type { output } from 'zod/mini';
import { configSchema } from './config-schema.js';
import { decodeDocument } from './decode.js';
import { parseJson } from './json.js';
import { readSmallFile } from './small-file.js';
import { lineAt } from './text.js';
import { FileFault } from './user-error.js';

/** What `.closed-loop.json` says about a project. Paths and globs are relative to the repository's root. */
export type ProjectConfig = Omit<output<typeof configSchema>, '$schema'>;

const configName = '.closed-loop.json';
/** Far more than any configuration needs, and little enough to parse at once. */
const maxBytes = 256 * 1024;

/** The file is optional. */
export async function loadConfig(root: string): Promise<ProjectConfig> {
  const file = path.join(root, configName);
  if (!(await stat(file).catch(() => false))) return {};
  const text = decodeDocument(readSmallFile(file, maxBytes, fault), fault);
  const tree = parseJson(text, (offset, problem) => fault(problem, lineAt(text, offset)));
  if (!tree) return {};
  const parsed = configSchema.safeParse(getNodeValue(tree));
  if (parsed.success) {
    delete parsed.data.$schema;
    return parsed.data;
  }
  const [issue] = parsed.error.issues;
  const unknownKeys = issue?.code === 'unrecognized_keys' ? issue.keys : [];
  const at = [...(issue?.path ?? []), ...unknownKeys.slice(0, 1)] as JSONPath;
  const { offset } = findNodeAtLocation(tree, at) ?? findNodeAtLocation(tree, at.slice(0, -1)) ?? tree;
  throw fault(`${at.length > 0 ? `"${at.join('.')}"` : 'The file'} ${issue?.message}.`, lineAt(text, offset));
}

function fault(problem: string, line?: number): Error {
  return new FileFault({ path: configName, line }, problem, 'bad-config');
}
