import type { Row } from './rows.js';

/** What fits in a row of the side bar at its default width of 300 pixels. An extension is not told the real width. */
const columns = 33;
const iconColumns = 3;
/** The tooltip has the rest. */
const mostLines = 8;

/** A tree cuts a long row short and cannot wrap it, so the text goes on in further rows that act like the first. */
export function wrapRow(row: Row): Row[] {
  const { id, label, description = '', icon, state } = row;
  const width = icon ? columns - iconColumns : columns;
  if (row.children || `${label} ${description}`.trim().length <= width) return [row];
  const lines = [
    ...linesOf(label, width).map((line) => ({ label: line, description: undefined })),
    ...linesOf(description, width).map((line) => ({ label: '', description: line })),
  ];
  const tooltip = row.tooltip ?? [label, description].filter(Boolean).join('\n');
  const spoken = [label, state, description].filter(Boolean).join(', ');
  return lines.slice(0, mostLines).map((line, index) => ({
    ...row,
    ...line,
    tooltip,
    ...(index === 0 ? { spoken } : { id: `${id} line ${index}`, icon: icon && 'blank', spoken: 'continued' }),
    ...(index === mostLines - 1 && lines.length > mostLines ? { label: '…', description: undefined } : {}),
  }));
}

/** It breaks after a space, or after a separator of a path or a test's id. */
function linesOf(text: string, width: number): string[] {
  const pieces = text.match(new RegExp(`[^\\s/:_]{1,${width - 2}}[/:_]{0,2}\\s*|[^]`, 'gu')) ?? [];
  const lines: string[] = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)}${piece}`;
    if (lines.length > 0 && longer.trimEnd().length <= width) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd());
}
