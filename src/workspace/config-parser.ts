import { findNodeAtLocation, getNodeValue } from 'jsonc-parser';
import type { output } from 'zod/mini';
import { checkNames, configName, fieldNames } from './config-names.js';
import { configSchema } from './config-schema.js';
import { decodeDocument } from './decode.js';
import { parseJson } from './json.js';
import { readSmallFile } from './small-file.js';
import { lineAt } from './text.js';
import { FileFault } from './user-error.js';

const knownKeys: Record<string, readonly string[]> = {
  '': Object.keys(configSchema.shape).filter((key) => key !== '$schema'),
  checks: checkNames,
  headings: fieldNames,
  testReport: ['format', 'path'],
};

/** Far more than any configuration needs, and little enough to parse at once. */
const maxBytes = 256 * 1024;

export function readConfig(file: string): output<typeof configSchema> {
  const fault = (problem: string, line?: number): Error =>
    new FileFault({ path: configName, line }, problem, 'bad-config');
  const text = decodeDocument(readSmallFile(file, maxBytes, fault), fault);
  const refuse = (offset: number, problem: string): Error => fault(problem, lineAt(text, offset));
  const tree = parseJson(text, refuse);
  if (!tree) return {};
  const parsed = configSchema.safeParse(getNodeValue(tree));
  if (parsed.success) {
    delete parsed.data.$schema;
    return parsed.data;
  }
  const [issue] = parsed.error.issues;
  const at = (issue?.path ?? []) as (string | number)[];
  const offsetOf = (keys: (string | number)[]): number =>
    (findNodeAtLocation(tree, keys) ?? findNodeAtLocation(tree, keys.slice(0, -1)) ?? tree).offset;
  if (issue?.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const known = knownKeys[at.join('.')]?.join(', ');
    throw refuse(offsetOf([...at, key]), `"${[...at, key].join('.')}" is not a known key. Use one of: ${known}.`);
  }
  throw refuse(offsetOf(at), `${at.length > 0 ? `"${at.join('.')}"` : 'The file'} ${issue?.message}.`);
}
