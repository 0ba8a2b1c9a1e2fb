import { mendImports } from '../../patch/imports.js';
import { applyHunks, hunksBetween, type Hunk } from '../../patch/line-hunks.js';
import { outline } from '../../patch/outline.js';
import type { Codebase, Texts } from '../codebase.js';
import { breaksShape } from '../guard/shape.js';
import { identifiersOf } from '../words.js';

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
    hunksBetween(before, after).map((hunk) => ({ path, hunks: splitByLine(hunk) })),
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
      if ((await breaksShape(path, old, text)) || (await usesDropped(path, old, after.join('\n'), text)))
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

function splitByLine(hunk: Hunk): Hunk[] {
  const count = hunk.end - hunk.start;
  if (count !== hunk.newEnd - hunk.newStart) return [hunk];
  return Array.from({ length: count }, (_, i) => ({
    start: hunk.start + i,
    end: hunk.start + i + 1,
    newStart: hunk.newStart + i,
    newEnd: hunk.newStart + i + 1,
  }));
}

/** Tests that never reach a line would let its helper or its import go, and leave the line broken. */
async function usesDropped(path: string, old: string, full: string, smaller: string): Promise<boolean> {
  const declared = async (text: string): Promise<Set<string>> => {
    const names = (await outline(path, text)).map(({ kind, name, start, end }) =>
      kind === 'import' ? text.slice(start, end) : name,
    );
    const locals = text.match(/\b\w+(?= :?= )/g) ?? [];
    return identifiersOf([...names, ...locals].join(' '));
  };
  const [known, kept, used] = [identifiersOf(old), await declared(smaller), identifiersOf(smaller)];
  return [...(await declared(full))].some((name) => !known.has(name) && !kept.has(name) && used.has(name));
}
