import { indentOf } from '../../patch/code-lines.js';
import { isExportList, type Definition } from '../../patch/outline.js';
import { pause } from '../../workspace/pause.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import { hasNamesOf, similarity } from '../words.js';
import type { Piece } from './code-blocks.js';
import type { Sight } from './sight.js';

/** A piece, and the definition of which it is a new version. */
export interface Match {
  file: SourceFile;
  old: Definition;
  before: string;
  piece: Piece;
  /** Whether the piece says something other than `before`, indentation and blank lines aside. */
  differs: boolean;
  /** It is only like the definition, of which the reply has another version. */
  isSibling?: boolean;
}

interface Haystack {
  /** Likeliest first. */
  files: SourceFile[];
  sight: Sight;
  named?: SourceFile;
  /** A method with other parameters is a new overload, and no new version. */
  addsOverloads: boolean;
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
/** What a statement that adds to something starts with, such as `ROUTES += [` or `app.get(`. */
const addingOpening = /^[\w$.]+(\(| ?[+|]= ?[[({])/;
/** Rust's `impl` blocks all have the name of their type. */
const implementedTrait = /^(?:#\[.*\s*)*impl\b[^{\n]*?(\w+)(?:<[^{\n]*>)? for /;

/** Finds each definition of the code in the files. A class, or an object of functions, is matched member by member. */
export async function matchPieces(pieces: Piece[], haystack: Haystack): Promise<{ matches: Match[]; rest: Piece[] }> {
  const { sight } = haystack;
  const matches: Match[] = [];
  const rest: Piece[] = [];
  const visit = async (piece: Piece): Promise<void> => {
    await pause();
    const supplies = sight.wants(piece);
    const ranked = supplies && !supplies.isOverload ? [] : matchesFor(piece, haystack);
    const isFree = ({ old }: Match): boolean => !matches.some((match) => match.old === old);
    // A statement that the reply repeats is not the one that another of its statements mends.
    const isRepeated = ({ differs, before }: Match): boolean =>
      !piece.name && differs && pieces.some(({ text }) => skeletonOf(text) === skeletonOf(before));
    const best = ranked.find((match) => isFree(match) && !isRepeated(match));
    if (best) {
      const isObject = piece.kind === 'statement' && piece.members.length > 0 && !sight.asks(best.file, best.old);
      if (!isObject) matches.push(best);
      if (piece.kind === 'class' || isObject) for (const member of piece.members) await visit(member);
    } else if (ranked[0] && piece.kind === 'statement' && !piece.name) matches.push({ ...ranked[0], isSibling: true });
    else rest.push({ ...piece, supplies });
  };
  for (const piece of pieces) await visit(piece);

  // Code that follows the last function and calls it is a usage example, whose variables are not the file's.
  const functions = pieces.filter(({ kind }) => kind === 'function' || kind === 'class');
  const hasExample = rest.some((piece) => calls(piece, [...functions, ...sight.places.map((one) => one.definition)]));
  const isOfExample = ({ file, old, piece }: Match): boolean =>
    hasExample &&
    old.kind === 'statement' &&
    !old.isTest &&
    !sight.asks(file, old) &&
    !isExportList(old, piece.text) &&
    piece.start >= (functions.at(-1)?.end ?? 0);
  return { matches: matches.filter((match) => !isOfExample(match) && !isShorthand(match)), rest };
}

/** Whether the piece is a statement that calls one of the definitions, as a usage example does. */
export function calls({ kind, text }: Piece, definitions: Definition[]): boolean {
  return kind === 'statement' && definitions.some(({ name }) => name && text.includes(`${name}(`));
}

/** Best first. */
function matchesFor(piece: Piece, { files, sight, named, addsOverloads }: Haystack): Match[] {
  const scored = files.flatMap((file, rank) =>
    file.definitions.flatMap((old) => {
      const before = sourceOf(file, old);
      const likeness = resemblance(piece, old, before);
      if (likeness === 0 || (old.kind === 'import' && !sight.asks(file, old))) return [];
      const mayOverload = addsOverloads && file.language?.family === 'java' && old.kind === 'function';
      if (mayOverload && parameterTypes(file.text, old) !== parameterTypes(piece.whole, piece)) return [];
      const isElsewhere = rank > 0 && !old.isTest && !sight.files.includes(file);
      if (isElsewhere && likeness < leastLikenessElsewhere) return [];
      const differs = skeletonOf(piece.text) !== skeletonOf(before);
      // Every module has its `module.exports`, so that name says no more than none.
      const isQuoted = !differs && (!piece.name || isExportList(old, before));
      const bonus =
        (sight.asks(file, old) ? bonuses.shown : 0) +
        (file === named ? bonuses.namedFile : 0) +
        (old.kind === piece.kind ? bonuses.sameKind : 0) +
        (isQuoted ? bonuses.quoted : 0);
      return { file, old, before, piece, differs, score: likeness + bonus - rank / rankDivisor };
    }),
  );
  return scored.sort((a, b) => b.score - a.score);
}

/** How surely a piece is a new version of a definition. 0 means that it is not. */
function resemblance({ kind, name, symbol, text, owner }: Piece, old: Definition, before: string): number {
  if (old.kind === 'window' || old.name !== name || (kind === 'class') !== (old.kind === 'class')) return 0;
  const trait = implementedTrait.exec(text)?.[1];
  if (trait && trait !== implementedTrait.exec(before)?.[1]) return 0;
  const alike = similarity(text, before);
  if (!name) {
    const opening = kind === 'statement' && addingOpening.exec(text)?.[0];
    const isKin = alike >= leastAlike.unnamed || (opening && opening === addingOpening.exec(before)?.[0]);
    return old.kind === kind && old.parent?.name === owner && isKin ? alike : 0;
  }
  if (symbol === old.symbol) return nameLikeness.sameSymbol + alike;
  // `Other.run` is not `Job.run`, and a variable of a usage example is not a class's field.
  if (symbol.includes('.') && !old.symbol.endsWith(`.${symbol}`)) return 0;
  return kind === 'statement' && old.parent && alike < leastAlike.field ? 0 : nameLikeness.sameName + alike;
}

function parameterTypes(text: string, { coreStart, bodyStart }: Definition): string {
  const list = /\(([^]*)\)/.exec(text.slice(coreStart, bodyStart))?.[1] ?? '';
  return list.replace(/@\w+|\bfinal\b|[\w$]+\s*(?=,|$)|\s/g, '');
}

/** A function with no body, or a list of exports with some left out, is how a reply says "as before". */
function isShorthand({ old, before, piece: { kind, text, whole, bodyStart, end } }: Match): boolean {
  if (isExportList(old, before)) return hasNamesOf(before, text);
  const body = whole.slice(bodyStart, end).replace(comments, '');
  return kind === 'function' && /^(pass|\.\.\.|(todo|unimplemented)!\(\))?$/.test(body.replace(/[\s{};]/g, ''));
}

/** The lines, each with its depth among the others in place of its indentation. */
function skeletonOf(code: string): string {
  const [first, ...rest] = code.split('\n').filter((line) => line.trim());
  const depths = [...new Set(rest.map((line) => indentOf(line).length))].sort((a, b) => a - b);
  return [first?.trim(), ...rest.map((line) => `${depths.indexOf(indentOf(line).length)} ${line.trim()}`)].join('\n');
}
