import { indentOf } from '../../patch/code-lines.js';
import { isExportList, type Definition } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { identifiersOf, similarity } from '../words.js';
import type { ParsedCode } from './code-blocks.js';
import type { Sight } from './sight.js';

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
  /** It is only like the definition, of which the reply has another version. */
  isSibling?: boolean;
}

export interface Haystack {
  /** Likeliest first. */
  files: SourceFile[];
  sight: Sight;
  named?: SourceFile;
}

/** The likeness that a name gives, to which the share of common words adds up to 1. A whole symbol says more. */
const nameLikeness = { sameName: 1, sameSymbol: 1.5 };
/** The share of common words that it takes where the name says little, or there is none. */
const leastAlike = { field: 0.5, unnamed: 0.6 };
/** A helper that only shares its name with a function of a file that was not shown is a new helper. */
const leastLikenessElsewhere = 1.75;
/** The reply's own word for the file outranks all, then the kind. Having been shown decides between near equals. */
const bonuses = { namedFile: 3, sameKind: 2, quoted: 1, shown: 0.7 };
/** A file's rank is divided by this, so that it only breaks ties. */
const rankDivisor = 100;
const comments = /\/\*[^]*?\*\/|"""[^]*?"""|(\/\/|#).*/g;

/** Finds each definition of the code in the files. A class, or an object of functions, is matched member by member. */
export async function matchPieces(code: ParsedCode, haystack: Haystack): Promise<{ matches: Match[]; rest: Piece[] }> {
  const matches: Match[] = [];
  const rest: Piece[] = [];
  const visit = async (item: Definition): Promise<void> => {
    await pause();
    const piece = { code, item };
    const ranked = matchesFor(piece, haystack);
    const isFree = ({ old }: Match): boolean => !matches.some((match) => match.old === old);
    // A statement that the reply repeats is not the one that another of its statements mends.
    const isRepeated = (match: Match): boolean =>
      !item.name && differs(match) && code.items.some((other) => !differs({ ...match, piece: { code, item: other } }));
    const best = ranked.find((match) => isFree(match) && !isRepeated(match));
    if (!best) {
      const sibling = item.kind === 'statement' && !item.name ? ranked[0] : undefined;
      if (sibling) matches.push({ ...sibling, isSibling: true });
      else rest.push(piece);
      return;
    }
    const members = code.all.filter((member) => member.parent === item);
    const isObject = item.kind === 'statement' && members.length > 0 && !wasShown(best, haystack);
    if (!isObject) matches.push(best);
    if (item.kind === 'class' || isObject) for (const member of members) await visit(member);
  };
  for (const item of code.items) await visit(item);

  // Code that follows the last function and calls it is a usage example, whose variables are not the file's.
  const functions = code.items.filter((item) => item.kind === 'function' || item.kind === 'class');
  const names = [...functions, ...haystack.sight.places.map((place) => place.definition)].map(({ name }) => name);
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
  const { files, sight, named } = haystack;
  const scored = files.flatMap((file, rank) =>
    file.definitions.flatMap((old) => {
      const match = { file, old, piece };
      const likeness = resemblance(match);
      if (likeness === 0 || (old.kind === 'import' && !wasShown(match, haystack))) return [];
      const isElsewhere = rank > 0 && !old.isTest && !sight.places.some((place) => place.file === file);
      if (isElsewhere && likeness < leastLikenessElsewhere) return [];
      const bonus =
        (wasShown(match, haystack) ? bonuses.shown : 0) +
        (file === named ? bonuses.namedFile : 0) +
        (old.kind === piece.item.kind ? bonuses.sameKind : 0);
      const isQuoted = !piece.item.name && !differs(match);
      return [{ match, score: likeness + bonus + (isQuoted ? bonuses.quoted : 0) - rank / rankDivisor }];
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
  if (!item.name) {
    const opening = item.kind === 'statement' && openingOf(textOf(piece));
    const isKin = alike >= leastAlike.unnamed || (opening && opening === openingOf(sourceOf(file, old)));
    return old.kind === item.kind && old.parent?.name === ownerOf(piece) && isKin ? alike : 0;
  }
  if (item.symbol === old.symbol) return nameLikeness.sameSymbol + alike;
  // `Other.run` is not `Repair.run`, and a variable of a usage example is not a class's field.
  if (item.symbol.includes('.') && !old.symbol.endsWith(`.${item.symbol}`)) return 0;
  return item.kind === 'statement' && old.parent && alike < leastAlike.field ? 0 : nameLikeness.sameName + alike;
}

/** What a statement that adds to something starts with, such as `ROUTES += [` or `app.get(`. */
function openingOf(code: string): string | undefined {
  return /^[\w$.]+(\(| ?[+|]= ?[[({])/.exec(code)?.[0];
}

/** Rust's `impl` blocks all have the name of their type. */
function traitOf(code: string): string | undefined {
  return /^(?:#\[.*\s*)*impl\b[^{\n]*?(\w+)(?:<[^{\n]*>)? for /.exec(code)?.[1];
}

function wasShown({ file, old }: Match, { sight }: Haystack): boolean {
  return sight.asks(file, old);
}

/** A function with no body, or a list of exports with some left out, is how a reply says "as before". */
function isShorthand({ file, old, piece }: Match): boolean {
  const before = sourceOf(file, old);
  if (isExportList(old, before))
    return [...identifiersOf(textOf(piece))].every((name) => identifiersOf(before).has(name));
  const { kind, bodyStart, end } = piece.item;
  const body = piece.code.text.slice(bodyStart, end).replace(comments, '');
  return kind === 'function' && /^(pass|\.\.\.|(todo|unimplemented)!\(\))?$/.test(body.replace(/[\s{};]/g, ''));
}

/** The lines, each with its depth among the others in place of its indentation. */
function skeletonOf(code: string): string {
  const [first, ...rest] = code.split('\n').filter((line) => line.trim());
  const depths = [...new Set(rest.map((line) => indentOf(line).length))].sort((a, b) => a - b);
  return [first?.trim(), ...rest.map((line) => `${depths.indexOf(indentOf(line).length)} ${line.trim()}`)].join('\n');
}
