import { getStaticTOMLValue, ParseError, parseTOML, traverseNodes, type AST } from 'toml-eslint-parser';
import { lineAt } from '../../workspace/text.js';
import { UserError } from '../../workspace/user-error.js';
import { gapAfter } from '../text-file.js';
import { agents, isOurCommand } from './agents.js';

const { file } = agents.gptme;

/** gptme refuses a configuration that gives a hook longer. */
const maxTimeoutSeconds = 300;

/** `timeoutSeconds` is set only where the entry has no limit of the user's. */
export function addTomlHook(text: string, eol: string, command: string, timeoutSeconds?: number): string {
  const edited = addCommand(text, eol, command);
  const ours = nodesOf(edited).find(isOurCommandKey);
  if (!ours || !timeoutSeconds || ours.parent.body.some((pair) => pathOf(pair).endsWith('.timeout'))) return edited;
  const [start] = ours.range;
  const gap = ours.parent.type === 'TOMLInlineTable' ? ', ' : eol;
  return splice(edited, [start, start], `timeout = ${Math.min(timeoutSeconds, maxTimeoutSeconds)}${gap}`);
}

/** The parser says where each thing stands, and only that much of the text changes, so comments and layout stay. */
function addCommand(text: string, eol: string, command: string): string {
  const nodes = nodesOf(text);
  const [ours, another] = nodes.filter(isOurCommandKey);
  if (another) return addCommand(removeTomlHook(text), eol, command);
  // Whatever the user added to our entry, such as a time limit, stays.
  if (ours)
    return getStaticTOMLValue(ours.value) === command ? text : splice(text, ours.value.range, JSON.stringify(command));

  const fields = ['event = "session.end"', `command = ${JSON.stringify(command)}`];
  const list = nodes.find((node) => node.type === 'TOMLArray' && pathOf(node) === 'hooks.scripts');
  if (list) return splice(text, [list.range[0], list.range[0] + 1], `[{ ${fields.join(', ')} }, `);
  const table = ['[[hooks.scripts]]', ...fields].join(eol);
  const edited = text + gapAfter(text, eol) + table + eol;
  try {
    parseTOML(edited);
    return edited;
  } catch {
    const cause = `${file} has "hooks" in a form that cannot be added to.`;
    throw new UserError(`${cause} Add this by hand:\n${table}`, 'bad-hook-config');
  }
}

export function removeTomlHook(text: string): string {
  const nodes = nodesOf(text);
  const script = nodes.find(isOurCommandKey)?.parent;
  if (!script) return text;
  if (script.type === 'TOMLInlineTable') {
    const [start, end] = script.range;
    return removeTomlHook(text.slice(0, start) + text.slice(end).replace(/^((?:\s|#.*\n)*), ?/, '$1'));
  }
  // Each header and key goes by itself, which spares the comments between them.
  const tables = nodes.filter((node) => node.type === 'TOMLTable').filter((table) => isPartOf(script, table));
  const ranges = tables.flatMap((table) => [headerOf(table, text), ...table.body.map(({ range }) => range)]);
  return removeTomlHook(ranges.reduceRight(cutLine, text));
}

function nodesOf(text: string): AST.TOMLNode[] {
  const nodes: AST.TOMLNode[] = [];
  try {
    traverseNodes(parseTOML(text), { enterNode: (node) => nodes.push(node), leaveNode: () => undefined });
    return nodes;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const cause = `${file}:${lineAt(text.trimEnd(), error.index)}: ${error.message}.`;
    // The parser may notice that a line is unfinished only on the next.
    throw new UserError(`${cause} Mend that line or the one before. The file was left as it is.`, 'bad-hook-config');
  }
}

/** The dotted keys that lead to a node, with its index in each list. */
function pathOf(node: AST.TOMLNode): string {
  if (node.type === 'TOMLTable') return node.resolvedKey.join('.');
  if (!node.parent) return '';
  const keys: (string | number)[] = [pathOf(node.parent)];
  if (node.type === 'TOMLKeyValue') keys.push(...getStaticTOMLValue(node.key));
  if (node.parent.type === 'TOMLArray') keys.push(node.parent.elements.findIndex((element) => element === node));
  return keys.filter((key) => key !== '').join('.');
}

function isOurCommandKey(node: AST.TOMLNode): node is AST.TOMLKeyValue {
  if (node.type !== 'TOMLKeyValue' || !/^hooks\.scripts\.\d+\.command$/.test(pathOf(node))) return false;
  return isOurCommand(getStaticTOMLValue(node.value), 'gptme');
}

function isPartOf(whole: AST.TOMLNode, node: AST.TOMLNode): boolean {
  return `${pathOf(node)}.`.startsWith(`${pathOf(whole)}.`);
}

/** With the blank line above it, as the install added one. */
function headerOf({ range: [start], key, kind }: AST.TOMLTable, text: string): AST.Range {
  const blankLine = /\n(\r?\n)$/.exec(text.slice(0, start))?.[1] ?? '';
  const closer = kind === 'array' ? ']]' : ']';
  return [start - blankLine.length, text.indexOf(closer, key.range[1]) + closer.length];
}

/** The line goes too, unless it ends in a comment. */
function cutLine(text: string, [start, end]: AST.Range): string {
  return text.slice(0, start).replace(/[ \t]*$/, '') + text.slice(end).replace(/^[ \t]*(\r?\n)?/, '');
}

function splice(text: string, [start, end]: AST.Range, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}
