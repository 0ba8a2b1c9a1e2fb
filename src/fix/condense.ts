/** A trimmed line that gives an error's class. Python prints one of any name with its module. */
export const namedError =
  /^(E\s+)?([\w.$]*(Error|Exception|Failed|Warning|Exit)\b( \[\w+\])?(:|$)|([a-z_]\w*\.)+[A-Z]\w+: (?!\())/;

const noise =
  /node:internal|\(node:|node_modules|site-packages|<anonymous>[:\d]*\)?$|^\s*([~^_=⎯-]+ ?)*$|RUST_BACKTRACE|^\s*(generatedMessage|code|operator|diff|duration_ms|failureType):|^\s*(Error Trace|Test):\s|^E\s*(Use -v .*)?$|^\s*throw err;/;
const address = /0x[0-9a-f]{6,}/g;
const duration = / ?\(?\b\d+(\.\d+)? ?m?s\)| in \d+\.\d+s/g;
const telling = /^E\s|^>|assert|error|exception|expected|actual|fail|panic|\bgot\b|\bwant|mismatch|not ok|!==?/i;
/** One dumped value must not take all the room. */
const longestLine = 240;
/** The order in which the lines around a telling one are kept. The values mostly follow it, so those come first. */
const rankByOffset = Object.entries({ '0': 0, '1': 1, '2': 2, '-1': 3, '3': 3, '4': 4 });

/** A line that gives what was expected or what came, by name or as a side of a diff. */
const valueLine = /^(E\s)?\s*((expected|received|actual|left|right|got|want|have)\b[\w ]*:|[-+?](?![-+]{2}) ?.*\S)/i;
/** Rust's own part of a backtrace, which has many of the telling words. */
const runtimeFrame =
  /^\s*(\d+: (<|(core|std|alloc|__rustc)::|rust_begin).*|at \/rustc\/.*|stack backtrace:|note: Some details.*)$/gm;
/** Of two long values, so much of what they start with alike is kept. */
const sharedStart = 60;

/**
 * The lines of a failure that say what went wrong, within `maxChars`, free of what differs from run to run. With
 * `isExact`, the expected and the received values come first, and keep their spacing.
 */
export function condense(text: string, maxChars: number, { isExact = false } = {}): string {
  const lines = isExact
    ? steadyLines(fromFirstDifference(text.replace(runtimeFrame, '')), valueLine)
    : steadyLines(text);
  const isTelling = lines.map((line) => telling.test(line));
  // A long stack has many telling lines before Python comes to the error itself.
  const chief = text.includes('Traceback (') ? lines.findLastIndex(namesError) : lines.findIndex(namesError);
  const ranked = lines.map((line, index) => {
    const ranks = rankByOffset.filter(([offset]) => isTelling[index - Number(offset)]).map(([, rank]) => rank);
    if (index === chief) return { line, rank: -1 };
    if (isExact && valueLine.test(line)) return { line, rank: 0 };
    // Of the others, the last come first: that is where output sums up.
    return { line, rank: Math.min(...ranks, rankByOffset.length + lines.length - index) };
  });
  const chosen = new Set<string>();
  let room = maxChars;
  for (const { line } of ranked.sort((a, b) => a.rank - b.rank)) {
    room -= line.length + 1;
    if (room < 0 && chosen.size > 0) break;
    chosen.add(line);
  }
  const kept = lines.filter((line) => chosen.has(line));
  return isExact ? kept.join('\n') : kept.map((line) => line.replace(/\s{3,}/g, '  ')).join('\n');
}

/** A long value is cut, and must not lose the place where it differs from the one beside it. */
function fromFirstDifference(text: string): string {
  const lines = text.split('\n');
  const parts = lines.map((line) => (line.length > longestLine ? /^(E?\s*(?:[\w ]+:|[-+])\s*)(.*)/.exec(line) : null));
  const cut = parts.map((own, at) => {
    const [, label, value] = own ?? [];
    const other = (parts[at - 1] ?? parts[at + 1])?.[2];
    if (!value || !other) return lines[at];
    const from = value.split('').findIndex((char, index) => char !== other[index]);
    const skipped = (from < 0 ? value.length : from) - sharedStart;
    return skipped > 0 ? `${label}…${value.slice(skipped)}` : lines[at];
  });
  return cut.join('\n');
}

/** Each once. Of a run of lines that differ only in their numbers, as a log's do, the first two are enough. */
function steadyLines(text: string, kept?: RegExp): string[] {
  const all = text
    .split('\n')
    .map((line) => line.slice(0, longestLine).trimEnd().replace(address, '0x…').replace(duration, ''))
    .filter((line) => !noise.test(line) || namesError(line));
  const shapes = all.map((line) => line.replace(/\d+/g, ''));
  const isRun = (at: number): boolean => shapes[at] === shapes[at - 1] && shapes[at] === shapes[at - 2];
  return [...new Set(all.filter((line, at) => kept?.test(line) || !isRun(at)))];
}

function namesError(line: string): boolean {
  return namedError.test(line.trim());
}
