import { createScanner, type Node } from 'jsonc-parser';

/** Adds a last member in the layout of its neighbours. The library's own insertion would reformat them. */
export function appendMember(
  text: string,
  container: Node,
  { key, value }: { key?: string; value: unknown },
  eol: string,
): string {
  const closer = container.offset + container.length - 1;
  const end = text.slice(0, closer).trimEnd().length;
  const last = container.children?.at(-1);
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const hasBreak = text.slice(end, closer).includes('\n');
  const lastEnd = last ? last.offset + last.length : end;
  const hasTrailingComma = last && commaFrom(text, lastEnd) !== undefined;
  const head = text.slice(0, lastEnd) + (last && !hasTrailingComma ? ',' : '') + text.slice(lastEnd, end);
  const tail = (hasTrailingComma ? ',' : '') + text.slice(end);
  if (last && !hasBreak) return `${head} ${name}${JSON.stringify(value)}${tail}`;

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + step;
  const member = `\n${name}${JSON.stringify(value, null, step)}`.replaceAll('\n', eol + indent);
  return head + member + (hasBreak ? '' : eol + outer) + tail;
}

/** Takes out a member and one comma. The library's own removal would take the comments beside it too. */
export function cutMember(text: string, node: Node): string {
  const end = node.offset + node.length;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const [after, before] = [commaFrom(text, end), previous && commaFrom(text, previous.offset + previous.length)];
  const without = (part: string, index?: number): string =>
    index === undefined ? part : part.slice(0, index) + part.slice(index + 1);
  const head = without(text.slice(0, node.offset), after === undefined ? before : undefined);
  const tail = without(text.slice(end), after === undefined ? undefined : after - end);
  if (/^[ \t]*\r?\n/.test(tail)) return head.trimEnd() + tail;
  return (previous ? head.replace(/(?<=\S) $/, '') : head) + tail;
}

function commaFrom(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}
