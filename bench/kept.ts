import fs from 'node:fs';

export function readLines<Line>(file: string): Line[] {
  return fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

/** The line of `file` with this key. Where there is none, it is made and appended, so a run resumes. */
export async function keptOrMade<Line>(file: string, key: string, make: () => Promise<Line>): Promise<Line> {
  fs.appendFileSync(file, '');
  const kept = readLines<Line & { key: string }>(file).find((line) => line.key === key);
  if (kept) return kept;
  const made = await make();
  fs.appendFileSync(file, `${JSON.stringify({ key, ...made })}\n`);
  return made;
}

export function fileName(...parts: string[]): string {
  return parts.join(' ').replace(/[^\w.]+/g, '-');
}
