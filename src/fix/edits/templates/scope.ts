import { descendants, namedChildren, present, type SyntaxNode } from '../../../patch/syntax.js';
import { pause } from '../../../workspace/pause.js';
import type { SourceFile } from '../../codebase.js';
import { Uses } from '../uses.js';
import { namesIn } from './names.js';
import { isValue, type Scope } from './template.js';

/** A function with more is generated. */
const mostNames = 5_000;

const constantTypes = [
  ...['string', 'string_literal', 'interpreted_string_literal', 'rune_literal', 'char_literal'],
  ...['integer', 'number', 'int_literal', 'integer_literal', 'decimal_integer_literal'],
];
/** Constants that stand further from a function have nothing to do with it. */
const constantRows = 150;

/** What templates may know of the function `top`. `names` are all of its file's, and `fresh` those of new definitions. */
export async function scopeOf(
  top: SyntaxNode,
  file: SourceFile,
  family: Scope['family'],
  names: readonly SyntaxNode[],
  fresh: readonly string[],
): Promise<Scope> {
  const variablesBefore = await variablesOf(top);
  const rowAt = (row: number): { row: number; column: number } => ({ row: Math.max(0, row), column: 0 });
  const [from, to] = [rowAt(top.startPosition.row - constantRows), rowAt(top.endPosition.row + constantRows)];
  return {
    family,
    source: top.text,
    values: valuesIn(top),
    constants: present(top.tree.rootNode.descendantsOfType(constantTypes, from, to)).slice(0, mostNames),
    statementEnd: family !== 'go' && /;$/m.test(top.text) ? ';' : '',
    lineOf: (node) => file.lines[node.startPosition.row] ?? '',
    uses: new Uses(file, names, top, variablesBefore({ startIndex: top.endIndex }), fresh),
    variablesBefore,
    namesUsedLike: namesIn(file.text, names, top),
  };
}

function valuesIn(top: SyntaxNode): SyntaxNode[] {
  const nodes = [top];
  for (const node of nodes) if (nodes.length < mostNames) nodes.push(...namedChildren(node));
  return nodes.filter(isValue);
}

async function variablesOf(top: SyntaxNode): Promise<Scope['variablesBefore']> {
  const declared: { text: string; at: number }[] = [];
  for (const name of descendants(top, ['identifier']).slice(0, mostNames)) {
    await pause();
    if (/^(self|cls|_)$/.test(name.text) || !isDeclaration(name)) continue;
    const at = name.parent?.type === 'for_in_clause' ? (name.parent.parent?.startIndex ?? 0) : name.endIndex;
    declared.push({ text: name.text, at });
  }
  declared.reverse();
  return (node) => [...new Set(declared.filter(({ at }) => at <= node.startIndex).map(({ text }) => text))];
}

function isDeclaration(name: SyntaxNode): boolean {
  const holder = name.parent?.type.match(/^(expression|pattern)_list$|^(tuple|array)_pattern$/) ? name.parent : name;
  const parent = holder.parent;
  if (!parent) return false;
  if (/parameters$|^typed_parameter$/.test(parent.type)) return true;
  const binds =
    /^(assignment|variable_declarator|short_var_declaration|var_spec|let_declaration|range_clause|(enhanced_)?for_\w+|\w*parameter\w*)$/;
  return (
    binds.test(parent.type) &&
    ['left', 'name', 'pattern'].some((field) =>
      parent.childrenForFieldName(field).some((child) => child?.equals(holder)),
    )
  );
}

/** Whether the node is part of the step that makes a loop end. */
export function steersLoop(node: SyntaxNode): boolean {
  let written: string | undefined;
  for (let outer: SyntaxNode | null = node; outer; outer = outer.parent) {
    if (/assignment|^(update_expression|(inc|dec|expression)_statement)$/.test(outer.type))
      written ??= /\w+/.exec(outer.text)?.[0];
    const header = /^(while|for)_(statement|expression)$/.test(outer.type) ? outer.text.split('\n', 1)[0] : undefined;
    if (written && header && !/^for\b.*\b(in|of|range)\b/.test(header) && header.split(/\W+/).includes(written))
      return true;
  }
  return false;
}
