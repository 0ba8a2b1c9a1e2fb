import { posix } from 'node:path';
import { isCode } from '../../patch/languages.js';
import { hunksBetween } from '../../patch/line-hunks.js';
import { withTree } from '../../patch/syntax.js';
import { covers, scopeAt } from '../../sandbox/doubts/checks.js';
import type { Codebase } from '../codebase.js';
import { errorText } from '../diagnose/error.js';
import { wordPattern } from '../diagnose/errors/names/project.js';
import { builtInMembers, builtIns } from '../diagnose/errors/names/vocabulary.js';
import type { Work } from '../diagnose/work.js';
import type { Problem } from '../problem.js';
import { identifiersOf, similarity } from '../words.js';
import type { Symptom, Update } from './update.js';
import { literalsIn } from './values/literals.js';
import { isConstant } from './values/printed.js';

/** A name or a whole string in whose place the work has written another: a method, an option's key, a flag. */
export interface Swap {
  from: string;
  to: string;
  /** The source has the old one nowhere any more. */
  isGone: boolean;
}

const token = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\p{L}\d_$]+|\S/gu;
const comment = /^\s*(#|\/\/|\/?\*).*/gm;
const keyword = /^(and|or|not|in|is|if|while)$/;
/** Of their words, for a file to be taken as another's heir. */
const leastAlike = 0.5;
/** Each is read. */
const mostFiles = 3_000;

export async function swapsIn(work: Work, { codebase, protection }: Problem): Promise<Swap[]> {
  const pairs = work
    .filter(({ path }) => isCode(path))
    .flatMap((changed) => {
      const heir =
        changed.file ??
        work.find(({ old, file }) => old === undefined && similarity(changed.old ?? '', file?.text ?? '') >= leastAlike)
          ?.file;
      if (!heir || changed.old === undefined) return [];
      return [[posix.parse(changed.path).name, posix.parse(heir.path).name], ...pairsBetween(changed.old, heir.text)];
    });
  const sources: string[] = [];
  for (const path of codebase.snapshot.files
    .filter((one) => isCode(one) && !protection.isTest(one))
    .slice(0, mostFiles))
    sources.push((await codebase.text(path))?.replace(comment, '') ?? '');
  const swaps = pairs.flatMap(([from = '', to = '']) => {
    if (from === to || ![from, to].every((one) => /\p{L}/u.test(one) && !isConstant(one) && !keyword.test(one)))
      return [];
    return {
      from,
      to,
      isGone: !sources.some((text) => text.includes(from) && text.search(wordPattern(from)) >= 0),
    };
  });
  return [...new Map(swaps.map((swap) => [`${swap.from}\0${swap.to}`, swap])).values()];
}

/** Those that may explain a failure, the likeliest first. One whose old name lives on has to be named by the error. */
export function swapsFor({ text }: Symptom, swaps: readonly Swap[]): Swap[] {
  const named = identifiersOf(errorText(text));
  return swaps
    .filter(({ from, to, isGone }) => isGone || named.has(from) || named.has(to))
    .sort((a, b) => Number(named.has(b.from)) - Number(named.has(a.from)));
}

/** The same swaps in a failing test. */
export async function swapUpdates(symptom: Symptom, swaps: readonly Swap[], codebase: Codebase): Promise<Update[]> {
  const named = identifiersOf(errorText(symptom.text));
  const [frame] = symptom.frames;
  const file = frame && (await codebase.file(frame.path));
  if (!frame || !file?.language) return [];
  const { family } = file.language;
  return withTree(file.language, file.text, (root) => {
    const { node: scope } = scopeAt(root, frame.row, family);
    const literals = literalsIn([root], family);
    const isInScope = (at: number): boolean => scope.startIndex <= at && at < scope.endIndex;
    // That the source has stopped using one of the language's own names says nothing of a test's use of it.
    const isBuiltIn = ({ from }: Swap): boolean =>
      [builtIns, builtInMembers].some((words) => words[family]?.includes(from));
    const own = swaps.map((swap) => ({ ...swap, isGone: swap.isGone && !isBuiltIn(swap) }));
    return swapsFor(symptom, own).flatMap(({ from, to, isGone }): Update[] => {
      const all = literals.filter(({ value, node }) => value === from && node.isNamed);
      const here = all.filter(({ node, start }) => (isGone ? isInScope(start) : covers(node, frame.row)));
      if (here.length === 0) return [];
      const sites = isGone && named.has(from) ? all.filter((one) => one.kind === 'word' || here.includes(one)) : here;
      const splices = sites.map(({ start, end, offsets }) => ({
        start: offsets?.[0] ?? start,
        end: offsets?.at(-1) ?? end,
        text: to,
      }));
      const isTentative = sites.some(({ kind }) => kind === 'string');
      return [{ kind: 'call', edits: new Map([[file.path, splices]]), isTentative }];
    });
  });
}

function pairsBetween(old: string, text: string): string[][] {
  const [olds = [], news = []] = [old, text].map((one) => one.replace(comment, '').split('\n'));
  const unquoted = (one = ''): string => one.replace(/^(["'])(.*)\1$/, '$2');
  return hunksBetween(olds, news).flatMap((lines) => {
    const before = olds.slice(lines.start, lines.end).join('\n').match(token) ?? [];
    const after = news.slice(lines.newStart, lines.newEnd).join('\n').match(token) ?? [];
    return hunksBetween(before, after)
      .filter(({ start, end, newStart, newEnd }) => end - start === newEnd - newStart)
      .flatMap(({ start, end, newStart }) =>
        before.slice(start, end).map((one, index) => [unquoted(one), unquoted(after[newStart + index])]),
      );
  });
}
