import { descendants, type SyntaxNode } from '../../patch/syntax.js';
import type { SourceFile } from '../codebase.js';
import { identifiersOf } from '../words.js';

/** On the scale of a template's cost. People use what they declare, so an edit is likelier if it leaves less unused. */
const costs = { usesIdle: -1.3, makesIdle: 1 };
const nameTypes = [
  'identifier',
  'property_identifier',
  'field_identifier',
  'type_identifier',
  'shorthand_property_identifier',
];

export function namesWithin(node: SyntaxNode): SyntaxNode[] {
  return descendants(node, nameTypes);
}

/** How often a function uses its variables, and its file the definitions that are `fresh`. */
export class Uses {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly file: SourceFile,
    names: readonly SyntaxNode[],
    top: SyntaxNode,
    variables: readonly string[],
    fresh: readonly string[],
  ) {
    const [inFile, inTop] = [new Map<string, number>(), new Map<string, number>()];
    for (const { startIndex: start, endIndex: end } of names) {
      const name = file.text.slice(start, end);
      const isOwn = top.startIndex <= start && start < top.endIndex && file.text[start - 1] !== '.';
      for (const counts of isOwn ? [inFile, inTop] : [inFile]) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    for (const name of fresh) this.counts.set(name, (inFile.get(name) ?? 0) - 1);
    for (const name of variables) this.counts.set(name, (inTop.get(name) ?? 0) - 1);
  }

  isIdle(name: string): boolean {
    return this.counts.get(name) === 0;
  }

  /** Whether the file itself defines or assigns a name. */
  isBound(name: string): boolean {
    const { definitions, text } = this.file;
    return this.counts.has(name) || definitions.some((one) => one.name === name) || text.includes(`${name} = `);
  }

  /** What it says of an edit, that it writes `after` in the place of `before`. */
  costOf(before: string, after: string): number {
    const [olds, news] = [identifiersOf(before), identifiersOf(after)];
    const usesIdle = [...news].some((name) => !olds.has(name) && this.isIdle(name));
    const makesIdle = [...olds].some((name) => !news.has(name) && this.counts.get(name) === 1);
    return costs.usesIdle * Number(usesIdle) + costs.makesIdle * Number(makesIdle);
  }
}
