import treeSitter, { type Node } from '@vscode/tree-sitter-wasm';
import { installedPath } from '../workspace/installation.js';
import { pause } from '../workspace/pause.js';
import type { Language } from './languages.js';
import { RecentTrees } from './recent-trees.js';

export type SyntaxNode = Node;

/** The tree lives in WebAssembly memory and is freed on return, so `read` must keep no node. */
export async function withTree<T>(
  language: Language,
  text: string,
  read: (root: SyntaxNode) => T | Promise<T>,
): Promise<T> {
  await pause();
  const tree = (await parserFor(language.name)).parse(text);
  if (!tree) throw new Error(`The ${language.name} parser gave no tree.`);
  try {
    await pause();
    return await read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/** The zero-based rows at which the text does not parse. */
export function errorRows(root: SyntaxNode): number[] {
  const rows: number[] = [];
  const isFaulty = (node: SyntaxNode): boolean => node.hasError || node.isMissing;
  const pending = [root].filter(isFaulty);
  for (let node = pending.pop(); node; node = pending.pop()) {
    const inner = node.isError ? [] : present(node.children).filter(isFaulty);
    if (inner.length === 0) rows.push(node.startPosition.row);
    for (const child of inner.reverse()) pending.push(child);
  }
  return rows;
}

export function isDeeperThan(root: SyntaxNode, levels: number): boolean {
  const pending: [SyntaxNode, number][] = [[root, levels]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, left] = next;
    if (left < 0) return true;
    if (node.descendantCount > left) for (const child of present(node.children)) pending.push([child, left - 1]);
  }
  return false;
}

export function namedChildren(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return present(node?.namedChildren ?? []).filter((child) => !isComment(child));
}

export function descendants(node: SyntaxNode, types: readonly string[]): SyntaxNode[] {
  return present(node.descendantsOfType([...types]));
}

export function isComment(node: SyntaxNode): boolean {
  return node.type.endsWith('comment');
}

export function present(nodes: (SyntaxNode | null)[]): SyntaxNode[] {
  return nodes.filter((node) => node !== null);
}

const parsers = new Map<string, Promise<RecentTrees>>();
let runtime: Promise<void> | undefined;

function parserFor(grammar: string): Promise<RecentTrees> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function loadParser(grammar: string): Promise<RecentTrees> {
  runtime ??= treeSitter.Parser.init({ locateFile: (file) => installedPath('dist', 'wasm', file) });
  await runtime;
  const language = await treeSitter.Language.load(installedPath('dist', 'wasm', `tree-sitter-${grammar}.wasm`));
  return new RecentTrees(new treeSitter.Parser().setLanguage(language));
}
