import { descendants, type SyntaxNode } from '../../../patch/syntax.js';
import type { Scope } from './template.js';

export function variablesOf(top: SyntaxNode): Scope['variablesBefore'] {
  const declared = descendants(top, ['identifier'])
    .filter((name) => {
      const holder = name.parent?.type.match(/^(expression|pattern)_list$|^(tuple|array)_pattern$/)
        ? name.parent
        : name;
      const parent = holder.parent;
      const binds =
        /^(assignment|variable_declarator|short_var_declaration|var_spec|let_declaration|range_clause|for_\w+|\w*parameter\w*)$/.test(
          parent?.type ?? '',
        );
      return (
        /parameters$/.test(parent?.type ?? '') ||
        (binds &&
          ['left', 'name', 'pattern'].some((field) =>
            parent?.childrenForFieldName(field).some((child) => child?.equals(holder)),
          )) ||
        parent?.type === 'typed_parameter'
      );
    })
    .map((name) => ({
      text: name.text,
      at: /^for_in_clause$/.test(name.parent?.type ?? '') ? (name.parent?.parent?.startIndex ?? 0) : name.endIndex,
    }))
    .filter(({ text }) => !/^(self|cls|_)$/.test(text));
  return (node) => [
    ...new Set(
      declared
        .filter(({ at }) => at <= node.startIndex)
        .map(({ text }) => text)
        .reverse(),
    ),
  ];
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
