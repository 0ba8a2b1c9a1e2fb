import type { Edit, Parser, Point, Tree } from '@vscode/tree-sitter-wasm';
import { differingSpan, type Span } from './differing-span.js';

interface Parsed {
  text: string;
  tree: Tree;
}

/** A file, a candidate for it, that candidate tidied, and the test that failed, with room for a second file. */
const mostKept = 6;
/** A shorter text is parsed in a moment, and must not push out a long one. */
const shortestKept = 2_000;

/**
 * Every candidate differs from its file in a few lines, and is read several times. So the last trees are kept, and a
 * new one is made from the most alike.
 */
export class RecentTrees {
  private kept: Parsed[] = [];

  constructor(private readonly parser: Parser) {}

  /** The caller deletes the tree. */
  parse(text: string): Tree | null {
    if (text.length < shortestKept) return this.parser.parse(text);
    const known = this.kept.find((one) => one.text === text);
    const tree = known?.tree ?? this.reparse(text) ?? this.parser.parse(text);
    if (!tree) return null;
    this.kept = [known ?? { text, tree }, ...this.kept.filter((one) => one !== known)];
    for (const oldest of this.kept.splice(mostKept)) oldest.tree.delete();
    return tree.copy();
  }

  /** Nothing where there is an error, as how the parser gets past one depends on the tree that it starts from. */
  private reparse(text: string): Tree | undefined {
    const sound = this.kept.filter(({ tree }) => !tree.rootNode.hasError);
    const starts = sound.map((one) => ({ ...one, span: differingSpan(one.text, text) }));
    const [nearest] = starts.sort((a, b) => a.span.newEnd - a.span.start - (b.span.newEnd - b.span.start));
    if (!nearest) return undefined;
    const old = nearest.tree.copy();
    old.edit(editOf(nearest.span, nearest.text, text));
    const tree = this.parser.parse(text, old);
    old.delete();
    if (tree && !tree.rootNode.hasError) return tree;
    tree?.delete();
    return undefined;
  }
}

function editOf({ start, end, newEnd }: Span, oldText: string, text: string): Edit {
  return {
    startIndex: start,
    oldEndIndex: end,
    newEndIndex: newEnd,
    startPosition: pointAt(text, start),
    oldEndPosition: pointAt(oldText, end),
    newEndPosition: pointAt(text, newEnd),
  };
}

function pointAt(text: string, index: number): Point {
  let [row, lineStart] = [0, 0];
  for (let end = text.indexOf('\n'); end >= 0 && end < index; end = text.indexOf('\n', lineStart)) {
    row++;
    lineStart = end + 1;
  }
  return { row, column: index - lineStart };
}
