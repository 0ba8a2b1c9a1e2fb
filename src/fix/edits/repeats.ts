import type { Splice } from '../../patch/splices.js';
import { mayHoldSecret } from '../../workspace/secret-values.js';
import { escapeRegExp } from '../../workspace/text.js';
import type { SourceFile } from '../codebase.js';
import { smallPiecesOf } from '../diagnose/parts.js';
import { changedRows, type Work } from '../diagnose/work.js';
import { identifiersOf, similarity, stemsOf } from '../words.js';

/** An edit that the work made at other places, made at one more. */
export interface Repeat {
  row: number;
  splice: Splice;
  from: string;
  to: string;
}

/** An edit that was made once may be the slip itself, and to repeat it would only cancel it out. */
const leastMade = 2;
/** What still stands at more places was not being replaced. */
const mostSites = 4;
/** Each old one is held against each new one. */
const mostNames = 100;
/** Of their words, a name and its successor share at least this. */
const leastAlike = 0.6;

/** Finds, for each thing that the work replaced again and again, the places in a file where it still stands. */
export function repeatsOf(work: Work): (file: SourceFile) => Repeat[] {
  const code = work.filter(({ file }) => file?.language);
  const replacements = [...replacementsIn(code), ...retiredNames(code)].filter(([, tos]) => tos.length > 0);
  return (file) =>
    replacements.flatMap(([from, tos]) => {
      const written = changedRows(work, file.path);
      const sites = [...file.text.matchAll(new RegExp(`(?<![\\w$])${escapeRegExp(from)}(?![\\w$])`, 'g'))];
      return (sites.length > mostSites ? [] : sites).flatMap(({ index: start }) => {
        const row = file.text.slice(0, start).split('\n').length - 1;
        const splice = (text: string): Splice => ({ start, end: start + from.length, text });
        return written.has(row) ? [] : [...new Set(tos)].map((to) => ({ row, from, to, splice: splice(to) }));
      });
    });
}

/** What stands now in the place of each removed text, where that is so again and again. Only a text with a name is distinctive. */
function replacementsIn(work: Work): [string, string[]][] {
  const replacements = new Map<string, string[]>();
  for (const { changed, splice } of work.flatMap(smallPiecesOf)) {
    const [from, to] = [splice.text.trim(), changed.file?.text.slice(splice.start, splice.end).trim()];
    if (to && /[\p{L}_]{2}/u.test(from)) replacements.set(from, [...(replacements.get(from) ?? []), to]);
  }
  const repeated = (tos: string[]): string[] =>
    tos.filter((to) => tos.filter((other) => other === to).length >= leastMade);
  return [...replacements].map(([from, tos]) => [from, repeated(tos)]);
}

/** The names that the work only ever removed, each with the new names that are most like it. */
function retiredNames(work: Work): [string, string[]][] {
  const [removed, added] = [sideOf(work, 'old'), sideOf(work, 'new')];
  const [known, written] = [identifiersOf(work.map(({ old }) => old).join('\n')), identifiersOf(added)];
  const fresh = [...written].filter((name) => !known.has(name)).slice(0, mostNames);
  const gone = [...identifiersOf(removed)].filter((name) => !written.has(name)).slice(0, mostNames);
  const retired = gone.filter((name) => removed.split(name).length > leastMade);
  return retired.map((name) => {
    const alike = (other: string): number => similarity(name, other, (text) => [...stemsOf(text)]);
    const successors = fresh.filter((other) => alike(other) >= leastAlike).sort((a, b) => alike(b) - alike(a));
    const isCalled = (one: string): boolean => added.includes(`${one}()`) && !removed.includes(`${name}(`);
    return [name, successors.slice(0, mostSites).map((one) => (isCalled(one) ? `${one}()` : one))];
  });
}

/** The lines that the work removed, or those that it wrote. A mend quotes from them, so none may hold a secret. */
function sideOf(work: Work, side: 'old' | 'new'): string {
  const lines = work.flatMap(({ old = '', file, hunks }) => {
    const all = side === 'old' ? old.split('\n') : (file?.lines ?? []);
    return hunks.flatMap((hunk) =>
      side === 'old' ? all.slice(hunk.start, hunk.end) : all.slice(hunk.newStart, hunk.newEnd),
    );
  });
  return lines.filter((line) => !mayHoldSecret(line)).join('\n');
}
