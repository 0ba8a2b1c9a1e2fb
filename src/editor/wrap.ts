import type { Row } from './rows.js';

/** What fits in a row of the side bar at its default width of 300 pixels. An extension is not told the real width. */
const columns = 35;
/** The tooltip has the rest. */
const mostLines = 8;

/** A tree cuts a long row short and cannot wrap it, so the text goes on in further rows that act like the first. */
export function wrapRow(row: Row): Row[] {
  const { id, label, description = '', icon, state } = row;
  const text = `${label} ${description}`.trimEnd();
  if (row.children || text.length <= columns) return [row];
  let labelLeft = label.length;
  const lines = linesOf(text).map((line) => {
    const split = Math.max(0, labelLeft);
    labelLeft -= line.length;
    return { label: line.slice(0, split).trim(), description: line.slice(split).trim() };
  });
  const tooltip = row.tooltip ?? [label, description].filter(Boolean).join('\n');
  const spoken = [label, state, description].filter(Boolean).join(', ');
  return lines.slice(0, mostLines).map((line, index) => ({
    ...row,
    ...line,
    tooltip,
    ...(index === 0 ? { spoken } : { id: `${id} line ${index}`, icon: icon && 'blank', spoken: 'continued' }),
    ...(index === mostLines - 1 && lines.length > mostLines ? { label: '…', description: '' } : {}),
  }));
}

/** Joined, they give the text. A line ends after a space, or after a separator of a path or a test's id. */
function linesOf(text: string): string[] {
  const pieces = text.match(new RegExp(`[^\\s/:_]{1,${columns - 2}}[/:_]{0,2}\\s*|[^]`, 'gu')) ?? [];
  const lines: string[] = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)}${piece}`;
    if (lines.length > 0 && longer.trimEnd().length <= columns) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines;
}
