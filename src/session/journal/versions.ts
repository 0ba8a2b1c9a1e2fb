import type { LogEntry } from './log-file.js';
import { sourceOf } from './places.js';
import { stampOf } from './stamps.js';

// What one version of a file of many entries has that an earlier one had not.

/** Headings, quotations, and lines that only date the file. */
const saysNothing = /^\s*(#|>|[=[].*[=\]]\s*$|\W*((last )?updated|started|created|date)\W*:)/i;

/** Those of `entries` that `earlier` has too, each with its earlier self. One may have been edited or retitled, and any moved. */
export function pairEntries(earlier: LogEntry[], entries: LogEntry[]): Map<LogEntry, LogEntry> {
  const pairs = new Map<LogEntry, LogEntry>();
  let left = earlier;
  for (const keyOf of [wordsOf, bodyOf, ({ part }: LogEntry): string => part.heading]) {
    const waiting = new Map<string, LogEntry[]>();
    for (const old of left) {
      const key = keyOf(old);
      waiting.set(key, [...(waiting.get(key) ?? []), old]);
    }
    for (const entry of entries.filter((each) => !pairs.has(each))) {
      const old = waiting.get(keyOf(entry))?.shift();
      if (old) pairs.set(entry, old);
    }
    left = [...waiting.values()].flat();
  }
  if (left.length === 0) return pairs;
  // Lines that several entries have are a template's, and say nothing about which entry this is.
  const counts = countLines(earlier.map(({ part }) => part.text).join('\n'));
  const owners = new Map(left.flatMap((old) => linesOf(old).map((line) => [line, old] as const)));
  const ownSize = (lines: string[]): number => lines.filter((line) => counts.get(line) === 1).join('').length;
  for (const entry of entries.filter((each) => !pairs.has(each))) {
    const lines = linesOf(entry);
    const candidates = new Set(lines.flatMap((line) => owners.get(line) ?? []));
    const keepsMostOf = (old: LogEntry): boolean =>
      2 * ownSize(lines.filter((line) => owners.get(line) === old)) > ownSize(linesOf(old));
    const old = [...candidates].find(keepsMostOf);
    if (old) pairs.set(entry, old);
  }
  return pairs;
}

/** For each line of `text`, whether it is new against all of `earlier`. A line that has only moved is not. */
export function freshLines(text: string, earlier: string[]): boolean[] {
  const lines = text.split('\n');
  const counts = countLines(text);
  const tests = earlier.map((version) => {
    const [old, oldCounts] = [version.split('\n'), countLines(version)];
    const most = Math.min(old.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === lines[head]) head++;
    while (head + tail < most && old.at(-tail - 1) === lines.at(-tail - 1)) tail++;
    return (line: string, index: number): boolean =>
      index >= head && index < lines.length - tail && (counts.get(line) ?? 0) > (oldCounts.get(line) ?? 0);
  });
  return lines.map((line, index) => /[\p{L}\d]/u.test(line) && tests.every((isNew) => isNew(line.trim(), index)));
}

/** For a document that is kept up to date and not added to: the stretch that has changed, from its section's heading. */
export function revisionOf(path: string, text: string, earlier: string[], revisedIn: number): LogEntry | undefined {
  const lines = text.split('\n');
  const fresh = freshLines(text, earlier);
  if (!lines.some((line, index) => fresh[index] && !saysNothing.test(line))) return undefined;
  const first = fresh.indexOf(true);
  const heading = lines.slice(0, first + 1).findLastIndex((line) => /^##? /.test(line));
  const start = heading < 0 ? lines.slice(0, first).findLastIndex((line) => !line.trim()) + 1 : heading;
  const stretch = lines.slice(start, fresh.lastIndexOf(true) + 1).join('\n');
  const part = { heading: '', stamp: stampOf(''), text: stretch, line: start + 1, revisedIn };
  return { ...sourceOf(path), line: first + 1, part };
}

/** An entry's text without the rule that the next one puts after it. */
export function wordsOf({ part }: LogEntry): string {
  let end = part.text.length;
  while (end > 0 && /[\s=_*─━═-]/.test(part.text.charAt(end - 1))) end--;
  return part.text.slice(0, end);
}

function bodyOf(entry: LogEntry): string {
  return wordsOf(entry).replace(/^.*\n/, '');
}

function linesOf({ part }: LogEntry): string[] {
  return part.text.split('\n').map((line) => line.trim());
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split('\n')) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return counts;
}
