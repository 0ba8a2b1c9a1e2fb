import { mendImports } from '../../patch/imports.js';
import { applyHunks, hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import type { Codebase, Texts } from '../codebase.js';
import { breaksShape } from '../guard/shape.js';
import { similarity } from '../words.js';
import { leavesLooseEnd } from './loose-ends.js';

interface Part {
  path: string;
  hunks: Hunk[];
}

const mostTrials = 16;

/** Drops what `passes` does not need: whole files first, so that each one left is shown to matter, then hunks, then lines. */
export async function minimise(
  codebase: Codebase,
  texts: Texts,
  passes: (texts: Texts) => Promise<boolean>,
): Promise<Texts> {
  const files = new Map<string, { before: string[]; after: string[] }>();
  for (const [path, text] of texts) {
    files.set(path, { before: ((await codebase.original(path))?.text ?? '').split('\n'), after: text.split('\n') });
  }
  const whole = [...files].flatMap(([path, { before, after }]) =>
    hunksBetween(before, after).map((hunk) => ({ path, hunks: splitByLine(hunk, before, after) })),
  );
  const byFile = [...files.keys()].map((path) => ({
    path,
    hunks: whole.flatMap((part) => (part.path === path ? part.hunks : [])),
  }));
  const byLine = whole.flatMap(({ path, hunks }) =>
    hunks.length > 1 ? hunks.map((hunk) => ({ path, hunks: [hunk] })) : [],
  );
  let kept = new Set(whole.flatMap((part) => part.hunks));
  let best = texts;

  const build = async (hunks: Set<Hunk>): Promise<Texts | undefined> => {
    const built = new Map<string, string>();
    for (const { path, hunks: own } of byFile) {
      const { before = [], after = [] } = files.get(path) ?? {};
      const old = before.join('\n');
      const text = await mendImports(
        path,
        old,
        applyHunks(
          before,
          after,
          own.filter((hunk) => hunks.has(hunk)),
        ).join('\n'),
      );
      if (text === old) continue;
      if ((await breaksShape(path, old, text)) || (await leavesLooseEnd(path, old, after.join('\n'), text)))
        return undefined;
      built.set(path, text);
    }
    return built;
  };
  const tryWithout = async ({ hunks }: Part): Promise<void> => {
    const rest = new Set([...kept].filter((hunk) => !hunks.includes(hunk)));
    const smaller = rest.size > 0 && rest.size < kept.size ? await build(rest) : undefined;
    if (!smaller?.size || [...best].every(([path, text]) => smaller.get(path) === text)) return;
    if (await passes(smaller)) [kept, best] = [rest, smaller];
  };
  for (const part of byFile) await tryWithout(part);
  for (const part of [...whole.toReversed(), ...byLine].slice(0, mostTrials)) await tryWithout(part);
  return best;
}

/** Cuts a hunk at the lines that are most alike, so that a fix comes apart from a deletion beside it. */
function splitByLine(hunk: Hunk, before: string[], after: string[]): Hunk[] {
  const { start, end, newStart, newEnd } = hunk;
  const pairs = before
    .slice(start, end)
    .slice(0, 40)
    .flatMap((old, i) =>
      after
        .slice(newStart, newEnd)
        .slice(0, 40)
        .map((line, j) => ({ row: start + i, newRow: newStart + j, alike: similarity(old, line) })),
    );
  const [best] = pairs.sort((a, b) => b.alike - a.alike);
  if (!best || best.alike < 0.5) return start === end && newStart === newEnd ? [] : [hunk];
  const { row, newRow } = best;
  return [
    ...splitByLine({ ...hunk, end: row, newEnd: newRow }, before, after),
    { start: row, end: row + 1, newStart: newRow, newEnd: newRow + 1 },
    ...splitByLine({ ...hunk, start: row + 1, newStart: newRow + 1 }, before, after),
  ];
}
