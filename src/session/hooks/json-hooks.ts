import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type JSONPath,
  type Node,
} from 'jsonc-parser';
import { parseJson } from '../../workspace/json.js';
import { lineAt } from '../../workspace/text.js';
import { UserError } from '../../workspace/user-error.js';
import { isOurCommand, type Agent } from './agents.js';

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
      if (!isDeepStrictEqual(getNodeValue(first)[key], value))
        edited = set(edited, hooks, [...pathOf(first), key], value);
    }
    return edited;
  }
  if (first) edited = removeJsonHook(edited, hooks) ?? `{}${eol}`;
  for (const [key, value] of Object.entries(format.preamble ?? {})) {
    if (!find(edited, hooks, [key])) edited = set(edited, hooks, [key], value);
  }
  return set(edited, hooks, ['hooks', format.event, -1], entry);
}

/** Lists and objects that held only our entry go with it, and so does a file that is left empty. */
export function removeJsonHook(text: string | undefined, hooks: JsonHooks): string | undefined {
  if (text === undefined) return text;
  let edited = text;
  for (let [node] = oursIn(edited, hooks); node; [node] = oursIn(edited, hooks)) {
    let whole = node;
    while (whole.parent?.parent && (whole.parent.type === 'property' || whole.parent.children?.length === 1))
      whole = whole.parent;
    edited = cut(edited, whole);
  }
  const bare = edited.replace(/\s/g, '');
  return edited !== text && (bare === '{}' || bare === JSON.stringify(hooks.format.preamble)) ? undefined : edited;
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

function set(text: string, { eol }: JsonHooks, at: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { eol, insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, at, value, { formattingOptions }));
}

function pathOf(node: Node): JSONPath {
  const { parent } = node;
  if (!parent) return [];
  return parent.type === 'property'
    ? [...pathOf(parent.parent ?? parent), parent.children?.[0]?.value]
    : [...pathOf(parent), parent.children?.indexOf(node) ?? 0];
}

/** Takes out a member and one comma. The library's own removal would take the comments beside it too. */
function cut(text: string, node: Node): string {
  const commaFrom = (offset: number): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  };
  const end = node.offset + node.length;
  const previous = node.parent?.children?.[node.parent.children.indexOf(node) - 1];
  const [after, before] = [commaFrom(end), previous && commaFrom(previous.offset + previous.length)];
  const without = (part: string, index?: number): string =>
    index === undefined ? part : part.slice(0, index) + part.slice(index + 1);
  const head = without(text.slice(0, node.offset), after === undefined ? before : undefined);
  const tail = without(text.slice(end), after === undefined ? undefined : after - end);
  return (/^[ \t]*\r?\n/.test(tail) ? head.trimEnd() : head) + tail;
}
