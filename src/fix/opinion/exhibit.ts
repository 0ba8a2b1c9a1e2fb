import { fenceNameOf } from '../../patch/languages.js';
import { hunksBetween, type Hunk } from '../../patch/line-hunks.js';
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
  at: ChangedLine;
  /** 0 for a changed line. What is left out first has the highest. */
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
  const changed = all.filter(({ distance }) => distance === 0);
  return {
    text: ['A patch, with + before new lines and - before removed ones.', ...listings, testText].join('\n\n').trim(),
    changed: changed.filter((row) => shown.has(row)).map(({ at }) => at),
    omitted: changed.filter((row) => !shown.has(row)).length,
  };
}

async function rowsOf(change: FileChange): Promise<Row[]> {
  const { path, before, after } = await readPatchedFile(change);
  const [old = [], lines = []] = [before, after].map(({ text }) => (text ? text.replace(/\n$/, '').split('\n') : []));
  const hunks = hunksBetween(old, lines);
  const rowOf = (code: string, line: number, mark: string, distance: number): Row => ({
    text: `${distance === replacedDistance ? '' : line} ${mark} ${code.slice(0, longestLine)}`.trimEnd(),
    at: { path, line, code: code.trim().slice(0, longestLine), removed: mark === '-' },
    distance,
  });
  const distanceOf = (row: number, { newStart, newEnd }: Hunk): number => {
    const from = Math.min(newStart - nearbyRows, definitionAt(after.definitions, newStart)?.startRow ?? Infinity);
    const to = Math.max(newEnd - 1 + nearbyRows, definitionAt(after.definitions, newEnd - 1)?.endRow ?? 0);
    return from <= row && row <= to ? Math.max(0, newStart - row, row - newEnd + 1) : Infinity;
  };
  const rows = lines.map((code, row) => {
    const distance = Math.min(...hunks.map((hunk) => distanceOf(row, hunk)));
    return rowOf(code, row + 1, distance === 0 ? '+' : ' ', distance);
  });
  for (const { start, end, newStart, newEnd } of hunks.toReversed()) {
    const line = Math.max(1, Math.min(newStart + 1, lines.length));
    const distance = newStart === newEnd ? 0 : replacedDistance;
    rows.splice(newStart, 0, ...old.slice(start, end).map((code) => rowOf(code, line, '-', distance)));
  }
  return rows;
}
