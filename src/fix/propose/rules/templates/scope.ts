import { descendants, type SyntaxNode } from '../../../../patch/syntax.js';
import { pause } from '../../../../workspace/pause.js';
import type { Scope } from './template.js';

/** A function with more is generated. */
const mostNames = 5_000;

export async function variablesOf(top: SyntaxNode): Promise<Scope['variablesBefore']> {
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
