import { applyEdits, findNodeAtLocation, getNodePath, type JSONPath, type Node } from 'jsonc-parser';
import { parseJson } from '../../workspace/json.js';
import { lineAt } from '../../workspace/text.js';
import { UserError } from '../../workspace/user-error.js';
import { isOurCommand, type Agent } from './agents.js';
import { appendMember, cutMember } from './json-members.js';

export interface JsonHooks {
  file: string;
  agent: string;
  format: NonNullable<Agent['json']>;
}

/** `timeoutSeconds` is set only where the entry has no limit of the user's. */
export function addJsonHook(
  text: string | undefined,
  hooks: JsonHooks,
  eol: string,
  command: string,
  timeoutSeconds?: number,
): string {
  const edited = addCommand(text, hooks, eol, command);
  const [ours] = oursIn(edited, hooks);
  const { timeoutKey } = hooks.format;
  if (!ours || !timeoutSeconds || findNodeAtLocation(ours, [timeoutKey])) return edited;
  return put(edited, hooks, eol, [...getNodePath(ours), timeoutKey], timeoutSeconds);
}

function addCommand(text: string | undefined, hooks: JsonHooks, eol: string, command: string): string {
  const { event, preamble = {} } = hooks.format;
  let edited = text?.trim() ? text : `{}${eol}`;
  // A file of nothing but comments.
  if (!find(edited, hooks, [])) edited += `${eol}{}${eol}`;
  const [ours, another] = oursIn(edited, hooks);
  if (another) return addCommand(removeJsonHook(edited, hooks), hooks, eol, command);
  const entry = hooks.format.entry(command);
  if (ours) {
    // Whatever the user added to our entry, such as a time limit, stays.
    const wanted = Object.entries(Array.isArray(entry.hooks) ? (entry.hooks[0] as object) : entry);
    return wanted.reduce((result, [key, value]) => put(result, hooks, eol, [...getNodePath(ours), key], value), edited);
  }
  for (const [key, value] of Object.entries(preamble)) {
    if (!find(edited, hooks, [key])) edited = put(edited, hooks, eol, [key], value);
  }
  return put(edited, hooks, eol, ['hooks', event, -1], entry);
}

/** Lists and objects that held only our entry go with it. */
export function removeJsonHook(text: string, hooks: JsonHooks): string {
  const [node] = oursIn(text, hooks);
  if (!node) return text;
  let whole = node;
  while (whole.parent?.parent && (whole.parent.type === 'property' || whole.parent.children?.length === 1))
    whole = whole.parent;
  return removeJsonHook(cutMember(text, whole), hooks);
}

function oursIn(text: string, hooks: JsonHooks): Node[] {
  const entries = find(text, hooks, ['hooks', hooks.format.event])?.children ?? [];
  return entries
    .flatMap((entry) => findNodeAtLocation(entry, ['hooks'])?.children ?? entry)
    .filter((entry) =>
      ['command', 'bash'].some((key) => isOurCommand(findNodeAtLocation(entry, [key])?.value, hooks.agent)),
    );
}

function find(text: string, { file, format }: JsonHooks, at: JSONPath): Node | undefined {
  const refuse = (offset: number, problem: string): UserError =>
    new UserError(`${file}:${lineAt(text, offset)}: ${problem} The file was left as it is.`, 'bad-hook-config');
  const tree = parseJson(text, refuse);
  const shape: [JSONPath, string][] = [
    [[], 'object'],
    [['hooks'], 'object'],
    [['hooks', format.event], 'array'],
  ];
  for (const [keys, type] of shape) {
    const node = tree && findNodeAtLocation(tree, keys);
    if (node && node.type !== type)
      throw refuse(node.offset, `${keys.join('.') || 'the top level'} must be an ${type}. Mend that line.`);
  }
  return tree && findNodeAtLocation(tree, at);
}

/** What is missing on the way to `at` is made. An index stands for the end of a list. */
function put(text: string, hooks: JsonHooks, eol: string, at: JSONPath, value: unknown): string {
  const old = find(text, hooks, at);
  if (old) return old.value === value ? text : applyEdits(text, [{ ...old, content: JSON.stringify(value) }]);
  const [above, last] = [at.slice(0, -1), at.at(-1)];
  const key = typeof last === 'string' ? last : undefined;
  const container = find(text, hooks, above);
  if (container) return appendMember(text, container, { key, value }, eol);
  return put(text, hooks, eol, above, key === undefined ? [value] : { [key]: value });
}
