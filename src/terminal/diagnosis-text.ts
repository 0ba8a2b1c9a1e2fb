import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Diagnosis } from '../fix/result.js';
import { firstOf } from '../workspace/wording.js';
import { inert, inertLine, type Paint, type Style } from './text.js';

/** A long change must not scroll the error away. The JSON has it whole. */
const mostLines = 12;
const changeStyles: Record<string, Style> = { '+': 'green', '-': 'red' };

/** A diagnosis comes again as it grows. What was shown of the `earlier` one is left out. */
export function formatDiagnosis(
  { error, cause }: Partial<Diagnosis>,
  root: string | undefined,
  paint: Paint,
  earlier: Partial<Diagnosis> = {},
): string[] {
  const lines: string[] = [];
  if (error && !isDeepStrictEqual(error, earlier.error)) {
    lines.push(...block(paint('bold', 'Error:'), placeOf(error, root), linesOf(error.text)));
  }
  if (cause && !isDeepStrictEqual(cause, earlier.cause)) {
    const title = paint('bold', earlier.cause ? 'Cause, narrowed down:' : 'Cause:');
    const change = cause.change === earlier.cause?.change ? [] : linesOf(cause.change);
    const diff = change.map((line) => paint(changeStyles[line.charAt(0)] ?? 'dim', line));
    lines.push(...block(title, placeOf(cause, root), [...linesOf(cause.message), ...diff]));
  }
  return lines;
}

function block(title: string, place: string, lines: string[]): string[] {
  return [`${title} ${place}`.trimEnd(), ...lines.map((line) => `  ${line}`)];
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
