import { languageOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { readOutline } from '../../patch/outline.js';
import { spliced, type Splice } from '../../patch/splices.js';
import { descendants, withTree, type SyntaxNode } from '../../patch/syntax.js';
import { identifiersOf, tokensOf } from '../words.js';
import { namesByFunction } from './loose-ends.js';
import { occurrences, type Rewrite } from './rewrite.js';

const attributes = /(?<!\.)\.\w+/g;

/** Gives each variable that a function binds under a new name its old one. */
export async function withOldNames({ path, old, text }: Rewrite, all: readonly Rewrite[]): Promise<string> {
  const language = languageOf(path);
  if (!language) return text;
  const [olds, news] = [await namesByFunction(path, old), await namesByFunction(path, text)];
  const splices = new Map<number, Splice & { name: string }>();
  await withTree(language, text, (root) => {
    for (const { symbol, coreStart, end } of readOutline(root)) {
      const [before, after] = [olds.get(symbol), news.get(symbol)];
      if (!before || after?.code !== text.slice(coreStart, end) || before.code === after.code) continue;
      const variables = identifiersOf(after.code.replace(attributes, ''));
      const gone = [...before.bound].filter((name) => !variables.has(name));
      const fresh = [...after.bound].filter((name) => !before.used.has(name));
      const renames = pairUp(before.code, after.code, gone, fresh);
      const scope = renames.size > 0 ? root.descendantForIndex(coreStart, end) : null;
      for (const node of scope ? descendants(scope, ['identifier']).filter(isVariable) : []) {
        const [name, oldName] = [node.text, renames.get(node.text)];
        if (oldName) splices.set(node.startIndex, { start: node.startIndex, end: node.endIndex, text: oldName, name });
      }
    }
  });
  // Where the patch has the new name as a keyword or a key too, the rename reaches beyond its function.
  const uses = [...splices.values()];
  const added = (name: string): number =>
    all.reduce((sum, file) => sum + occurrences(name, file.text) - occurrences(name, file.old), 0);
  const isLocal = (name: string): boolean => added(name) <= uses.filter((use) => use.name === name).length;
  const local = [...new Set(uses.map(({ name }) => name))].filter(isLocal);
  return spliced(
    text,
    uses.filter(({ name }) => local.includes(name)),
  );
}

/** By each fresh name, the one that is gone and in whose place it first stands. */
function pairUp(old: string, code: string, gone: string[], fresh: string[]): Map<string, string> {
  const [before, after] = [tokensOf(old), tokensOf(code)];
  const pairs = new Map<string, string>();
  for (const { start, end, newStart, newEnd } of hunksBetween(before, after)) {
    if (end - start !== newEnd - newStart) continue;
    for (const [index, name] of after.slice(newStart, newEnd).entries()) {
      const oldName = before[start + index] ?? '';
      const isFree = !pairs.has(name) && ![...pairs.values()].includes(oldName);
      if (isFree && fresh.includes(name) && gone.includes(oldName)) pairs.set(name, oldName);
    }
  }
  return pairs;
}

/** Some grammars call an attribute, a keyword and a function's own name identifiers too. */
function isVariable(node: SyntaxNode): boolean {
  const { parent } = node;
  const fields = [
    'attribute',
    'field',
    ...(/argument|invocation|function|method/.test(parent?.type ?? '') ? ['name'] : []),
  ];
  return !fields.some((field) => parent?.childForFieldName(field)?.equals(node));
}
