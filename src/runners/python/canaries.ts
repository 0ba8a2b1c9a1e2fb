import { languageOf } from '../../patch/languages.js';
import { namedChildren, type SyntaxNode, withTree } from '../../patch/syntax.js';
import type { Canaries } from '../ecosystem.js';

const leaving = (mark: string): string => `open(${JSON.stringify(mark)}, "w").close()\n`;

export const pythonCanaries: Canaries = {
  files: /\.py$/,
  failing: (_source, mark, word) => Buffer.from(`${leaving(mark)}raise RuntimeError("${word}")\n`),
  async marking(source, mark) {
    const text = source.toString();
    const language = languageOf('canary.py');
    const start = language ? await withTree(language, text, pythonStart) : 0;
    return Buffer.from(`${text.slice(0, start)}\n${leaving(mark)}${text.slice(start)}`);
  },
  needsNoBuild: true,
};

/** Where a module can take a new first statement: after its docstring and its imports from `__future__`. */
export function pythonStart(root: SyntaxNode): number {
  const isHead = ({ type, firstChild }: SyntaxNode): boolean =>
    type === 'future_import_statement' || (type === 'expression_statement' && firstChild?.type === 'string');
  return namedChildren(root).find((node) => !isHead(node))?.startIndex ?? root.endIndex;
}
