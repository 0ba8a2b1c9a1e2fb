import { fenceNameOf } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { definitionAt } from '../../patch/outline.js';
import type { FileChange } from '../../workspace/file-change.js';
import { fenced } from '../reply/code-blocks.js';
import { estimateTokens } from '../propose/metered-model.js';
import { readPatchedFile } from '../review/patched-file.js';

export interface ChangedLine {
  path: string;
  /** One-based, in the patched file. For code that was only removed, the line that follows the gap. */
  line: number;
  code: string;
  removed: boolean;
}

/** What the personas read. */
export interface Exhibit {
  text: string;
  /** Those that `text` shows. */
  changed: ChangedLine[];
  /** Changed lines that did not fit. */
  omitted: number;
}

interface Row {
  text: string;
  changed?: ChangedLine;
  /** What is left out first has the highest. */
  distance: number;
}

/** One minified line must not take all the room. */
const longestLine = 240;
/** The context of a change outside any definition, as much as a diff shows. */
const nearbyRows = 3;
/** The tests are left out where they would take more than a third, since the patch matters most. */
const testsDivisor = 3;
/** For each row's line end, and the dots that may follow it. */
const rowTokens = 2;
/** Replaced lines are kept after the new ones, at 0, and before the nearest context, at 1. */
const replacedDistance = 0.5;

/** The patch inside the definitions that it changes, then the tests. To fit, it drops the code farthest from a change. */
export async function makeExhibit(changes: FileChange[], tests: string, maxTokens: number): Promise<Exhibit> {
  const files = await Promise.all(changes.map(async (change) => ({ path: change.path, rows: await rowsOf(change) })));
  const all = files.flatMap(({ rows }) => rows);
  const testText = estimateTokens(tests) <= maxTokens / testsDivisor ? tests : '';
  let room = maxTokens - estimateTokens(testText + files.map(({ path }) => `${path}:\n${fenced('')}\n\n`).join(''));
  const shown = new Set<Row>();
  for (const row of all.filter(({ distance }) => distance < Infinity).sort((a, b) => a.distance - b.distance)) {
    room -= estimateTokens(row.text) + rowTokens;
    if (room < 0) break;
    shown.add(row);
  }
  const listings = files
    .filter(({ rows }) => rows.some((row) => shown.has(row)))
    .map(({ path, rows }) => {
      const runs = rows.map((row) => (shown.has(row) ? `${row.text}\n` : '\0')).join('');
      return `${path}:\n${fenced(runs.split(/\0+/).filter(Boolean).join('...\n').trimEnd(), fenceNameOf(path))}`;
    });
  const changed = all.filter((row) => shown.has(row)).flatMap((row) => row.changed ?? []);
  return {
    text: ['A patch, with + before new lines and - before removed ones.', ...listings, testText].join('\n\n').trim(),
    changed,
    omitted: all.filter((row) => row.changed).length - changed.length,
  };
}

async function rowsOf(change: FileChange): Promise<Row[]> {
  const { path, before, after } = await readPatchedFile(change);
  const [old = [], lines = []] = [before, after].map(({ text }) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const hunks = hunksBetween(old, lines);
  const show = (number: number | string, mark: string, code: string): string =>
    `${number} ${mark} ${code.slice(0, longestLine)}`.trimEnd();
  const quote = (code: string): string => code.trim().slice(0, longestLine);
  const around = hunks.map(({ newStart, newEnd }) => ({
    newStart,
    newEnd,
    from: Math.min(newStart - nearbyRows, definitionAt(after.definitions, newStart)?.startRow ?? Infinity),
    to: Math.max(newEnd - 1 + nearbyRows, definitionAt(after.definitions, newEnd - 1)?.endRow ?? 0),
  }));
  const rows = lines.map((code, row): Row => {
    const distance = around
      .filter(({ from, to }) => from <= row && row <= to)
      .reduce((least, hunk) => Math.min(least, Math.max(0, hunk.newStart - row, row - hunk.newEnd + 1)), Infinity);
    const changed = distance === 0 ? { path, line: row + 1, code: quote(code), removed: false } : undefined;
    return { text: show(row + 1, changed ? '+' : ' ', code), changed, distance };
  });
  for (const { start, end, newStart, newEnd } of hunks.toReversed()) {
    const line = Math.max(1, Math.min(newStart + 1, lines.length));
    const isGap = newStart === newEnd;
    const removed = old.slice(start, end).map((code): Row => ({
      text: show(isGap ? line : '', '-', code),
      changed: isGap ? { path, line, code: quote(code), removed: true } : undefined,
      distance: isGap ? 0 : replacedDistance,
    }));
    rows.splice(newStart, 0, ...removed);
  }
  return rows;
}
