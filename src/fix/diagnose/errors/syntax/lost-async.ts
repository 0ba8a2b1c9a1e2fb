import { insertion, spliced } from '../../../../patch/splices.js';
import { descendants, present, withTree, type SyntaxNode } from '../../../../patch/syntax.js';
import type { SourceFile } from '../../../codebase.js';
import type { Mend } from '../mend.js';

const functionTypes = /^(function_(definition|declaration|expression)|arrow_function|method_definition)$/;

/** Makes each function async that awaits and is not, which our grammars let pass and the compilers do not. */
export async function restoreAsync({ path, text, language }: SourceFile, message: string): Promise<Mend | undefined> {
  if (!language || !/\bawait\b|Unexpected reserved word/.test(message)) return undefined;
  return withTree(language, text, (root) => {
    const awaits = descendants(root, ['await']);
    const starts = awaits.flatMap((node) => placeOfAsync(node) ?? []);
    if (!starts[0]) return undefined;
    const splices = [...new Set(starts.map((node) => node.startIndex))].map((at) => insertion(at, 'async '));
    const texts = new Map([[path, spliced(text, splices)]]);
    return { texts, why: 'An `async` is missing', at: { path, row: starts[0].startPosition.row }, cost: 1 };
  });
}

/** The node before which the function around `node` lacks the word. */
function placeOfAsync(node: SyntaxNode): SyntaxNode | undefined {
  let owner = node.parent;
  while (owner && !functionTypes.test(owner.type)) owner = owner.parent;
  if (!owner || present(owner.children).some(({ type }) => type === 'async')) return undefined;
  return (owner.type === 'method_definition' && owner.childForFieldName('name')) || owner;
}
