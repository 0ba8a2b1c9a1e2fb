import { indentOf } from '../../patch/code-lines.js';
import { isExportList, isInside, type Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Place } from '../locate/suspect.js';
import { identifiersOf, similarity } from '../words.js';
import type { ParsedCode } from './code-blocks.js';

/** A definition of a reply. */
export interface Piece {
  code: ParsedCode;
  item: Definition;
}

/** A piece, and the definition of which it is a new version. */
export interface Match {
  file: SourceFile;
  old: Definition;
  piece: Piece;
}

export interface Haystack {
  /** Likeliest first. */
  files: SourceFile[];
  shown: readonly Place[];
  named?: SourceFile;
}

/** Finds each definition of the code in the files. A class, or an object of functions, is matched member by member. */
export function matchPieces(code: ParsedCode, haystack: Haystack): { matches: Match[]; rest: Piece[] } {
  const matches: Match[] = [];
  const rest: Piece[] = [];
  const visit = (item: Definition): void => {
    const piece = { code, item };
    const best = matchesFor(piece, haystack).find(({ old }) => !matches.some((match) => match.old === old));
    const members = code.all.filter((member) => member.parent === item);
    const isObject = item.kind === 'statement' && members.length > 0 && !(best && wasShown(best, haystack));
    if (best && !isObject) matches.push(best);
    if (!best) rest.push(piece);
    if (best && (item.kind === 'class' || isObject)) members.forEach(visit);
  };
  code.items.forEach(visit);

  // Code that follows the last function and calls it is a usage example, whose variables are not the file's.
  const functions = code.items.filter((item) => item.kind === 'function' || item.kind === 'class');
  const names = [...functions, ...haystack.shown.map((place) => place.definition)].map(({ name }) => name);
  const isExample = rest.some(
    (piece) => piece.item.kind === 'statement' && names.some((name) => name && textOf(piece).includes(`${name}(`)),
  );
  const isOfExample = (match: Match): boolean =>
    isExample &&
    match.old.kind === 'statement' &&
    !match.old.isTest &&
    !wasShown(match, haystack) &&
    !isExportList(match.old, textOf(match.piece)) &&
    match.piece.item.start >= (functions.at(-1)?.end ?? 0);
  return { matches: matches.filter((match) => !isOfExample(match) && !isShorthand(match)), rest };
}

export function textOf({ code, item }: Piece): string {
  return code.text.slice(item.start, item.end);
}

/** The class that the reply puts the piece in. */
export function ownerOf({ item }: Piece): string | undefined {
  return item.parent?.name === '_' ? undefined : item.parent?.name;
}

/** Whether the piece says something other than the definition, indentation and blank lines aside. */
export function differs({ file, old, piece }: Match): boolean {
  return skeletonOf(textOf(piece)) !== skeletonOf(sourceOf(file, old));
}

/** Best first. */
function matchesFor(piece: Piece, haystack: Haystack): Match[] {
  const { files, shown, named } = haystack;
  const scored = files.flatMap((file, rank) =>
    file.definitions.flatMap((old) => {
      const match = { file, old, piece };
      const likeness = resemblance(match);
      if (likeness === 0 || (old.kind === 'import' && !wasShown(match, haystack))) return [];
      // A helper that happens to share its name with a function of some other file is still a new helper.
      if (rank > 0 && likeness < 1.75 && !shown.some((place) => place.file === file) && !old.isTest) return [];
      const bonus =
        (wasShown(match, haystack) ? 0.7 : 0) + (file === named ? 3 : 0) + (old.kind === piece.item.kind ? 2 : 0);
      return [{ match, score: likeness + bonus - rank / 100 }];
    }),
  );
  return scored.sort((a, b) => b.score - a.score).map(({ match }) => match);
}

/** How surely a piece is a new version of a definition. 0 means that it is not. */
function resemblance({ file, old, piece }: Match): number {
  const { item } = piece;
  if (old.kind === 'window' || old.name !== item.name || (item.kind === 'class') !== (old.kind === 'class')) return 0;
  const trait = traitOf(textOf(piece));
  if (trait && trait !== traitOf(sourceOf(file, old))) return 0;
  const alike = similarity(textOf(piece), sourceOf(file, old));
  if (!item.name) return old.kind === item.kind && old.parent?.name === ownerOf(piece) && alike >= 0.6 ? alike : 0;
  if (item.symbol === old.symbol) return 1.5 + alike;
  // `Other.run` is not `Job.run`, and a variable of a usage example is not a class's field.
  if (item.symbol.includes('.') && !old.symbol.endsWith(`.${item.symbol}`)) return 0;
  return item.kind === 'statement' && old.parent && alike < 0.5 ? 0 : 1 + alike;
}

/** Rust's `impl` blocks all have the name of their type. */
function traitOf(code: string): string | undefined {
  return /^(?:#\[.*\s*)*impl\b[^{\n]*?(\w+)(?:<[^{\n]*>)? for /.exec(code)?.[1];
}

function wasShown({ file, old }: Match, { shown }: Haystack): boolean {
  return shown.some((place) => place.file === file && isInside(old, place.definition));
}

/** A function with no body, or a list of exports with some left out, is how a reply says "as before". */
function isShorthand({ file, old, piece }: Match): boolean {
  const before = sourceOf(file, old);
  if (isExportList(old, before))
    return [...identifiersOf(textOf(piece))].every((name) => identifiersOf(before).has(name));
  const body = piece.code.text
    .slice(piece.item.bodyStart, piece.item.end)
    .replace(/\/\*[^]*?\*\/|"""[^]*?"""|(\/\/|#).*/g, '');
  return (
    piece.item.kind === 'function' && /^(pass|\.\.\.|(todo|unimplemented)!\(\))?$/.test(body.replace(/[\s{};]/g, ''))
  );
}

/** The lines, each with its depth among the others in place of its indentation. */
function skeletonOf(code: string): string {
  const [first, ...rest] = code.split('\n').filter((line) => line.trim());
  const depths = [...new Set(rest.map((line) => indentOf(line).length))].sort((a, b) => a - b);
  return [first?.trim(), ...rest.map((line) => `${depths.indexOf(indentOf(line).length)} ${line.trim()}`)].join('\n');
}
