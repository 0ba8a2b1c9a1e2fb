import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import { checkNames, configName, fieldNames, type ProjectConfig } from './config.js';
import { configSchema } from './config-schema.js';
import { UserError } from './user-error.js';

const maxDepth = 16;
const knownKeys: Record<string, readonly string[]> = {
  '': Object.keys(configSchema.shape).filter((key) => key !== '$schema'),
  checks: checkNames,
  headings: fieldNames,
  testReport: ['format', 'path'],
};

export function parseConfig(text: string): ProjectConfig {
  const refuse = (offset: number, problem: string): UserError =>
    new UserError(`${configName}:${lineAt(text, offset)}: ${problem}`, 'bad-config');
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

/** JSON as editors save it: comments and trailing commas are allowed. An empty file has no tree. */
export function parseJson(
  text: string,
  refuse: (offset: number, problem: string) => Error,
): ReturnType<typeof parseTree> {
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Set()) > maxDepth) throw refuse(offset, `nested deeper than the limit of ${maxDepth} levels.`);
  };
  const leave = (): void => void open.pop();
  const onObjectProperty = (key: string, offset: number): void => {
    if (open.at(-1)?.has(key)) throw refuse(offset, `"${key}" is given twice. Keep one.`);
    open.at(-1)?.add(key);
  };
  const visitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty,
  };
  visit(text, visitor, options);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, options);
  const [first] = errors;
  if (!first) return tree;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  throw refuse(first.offset, `not valid JSON (${problem.toLowerCase()}). Mend that line.`);
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
