import { findNodeAtLocation, getNodePath, type JSONPath, type Node } from 'jsonc-parser';
import { parseJson } from '../../workspace/json.js';
import { lineAt } from '../../workspace/text.js';
import { UserError } from '../../workspace/user-error.js';
import { isOurCommand, type Agent } from './agents.js';
import { appendMember, cutMember } from './json-members.js';

export interface JsonHooks {
  file: string;
  agent: string;
  format: NonNullable<Agent['json']>;
  eol: string;
}

export function addJsonHook(text: string | undefined, hooks: JsonHooks, command: string): string {
  const { format, eol } = hooks;
  const entry = format.entry(command);
  const wanted = Array.isArray(entry.hooks) ? entry.hooks[0] : entry;
  let edited = text?.trim() ? text : `{}${eol}`;
  const [first, ...others] = oursIn(edited, hooks);
  if (first && others.length === 0) {
    // Whatever the user added to our entry, such as a time limit, stays.
    for (const [key, value] of Object.entries(wanted as object)) {
      const at = [...getNodePath(first), key];
      const old = find(edited, hooks, at);
      if (!old) edited = insert(edited, hooks, at, value);
      else if (old.value !== value)
        edited = edited.slice(0, old.offset) + JSON.stringify(value) + edited.slice(old.offset + old.length);
    }
    return edited;
  }
  if (first) edited = removeJsonHook(edited, hooks);
  for (const [key, value] of Object.entries(format.preamble ?? {})) {
    if (!find(edited, hooks, [key])) edited = insert(edited, hooks, [key], value);
  }
  return insert(edited, hooks, ['hooks', format.event, -1], entry);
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

/** `at` is not there yet, and what is missing on the way to it is made. An index stands for the end of a list. */
function insert(text: string, hooks: JsonHooks, at: JSONPath, value: unknown): string {
  const [above, last] = [at.slice(0, -1), at.at(-1)];
  const key = typeof last === 'string' ? last : undefined;
  const container = find(text, hooks, above);
  if (container) return appendMember(text, container, { key, value }, hooks.eol);
  // A file of nothing but comments.
  if (above.length === 0) return insert(`${text}${hooks.eol}{}${hooks.eol}`, hooks, at, value);
  return insert(text, hooks, above, key === undefined ? [value] : { [key]: value });
}
