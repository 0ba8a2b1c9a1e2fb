import path from 'node:path';
import type { Diagnosis } from '../fix/result.js';
import { firstOf, inert, inertLine, type Paint, type Style } from './text.js';

/** A long message or change must not scroll the other away. The JSON has both whole. */
const mostLines = 12;
const changeStyles: Record<string, Style> = { '+': 'green', '-': 'red' };

export function formatDiagnosis(diagnosis: Diagnosis, root: string | undefined, paint: Paint): string {
  return `${formatError(diagnosis, root, paint)}\n${formatCause(diagnosis, root, paint)}\n`;
}

export function formatError({ error }: Diagnosis, root: string | undefined, paint: Paint): string {
  return block(paint('bold', 'Error:'), placeOf(error, root), linesOf(error.text));
}

export function formatCause({ cause }: Diagnosis, root: string | undefined, paint: Paint): string {
  const change = linesOf(cause.change).map((line) => paint(changeStyles[line.charAt(0)] ?? 'dim', line));
  return block(paint('bold', 'Cause:'), placeOf(cause, root), [...linesOf(cause.message), ...change]);
}

function block(title: string, place: string, lines: string[]): string {
  return [`${title} ${place}`.trimEnd(), ...lines.map((line) => `  ${line}`)].join('\n');
}

function linesOf(text: string | undefined): string[] {
  return text ? firstOf(inert(text).trimEnd().split('\n'), mostLines) : [];
}

/** From the current folder, as a terminal follows a link from there. */
function placeOf({ path: file, line }: { path?: string; line?: number }, root = '.'): string {
  if (!file) return '';
  const near = inertLine(path.relative('.', path.join(root, file)));
  return line ? `${near}:${line}` : near;
}
