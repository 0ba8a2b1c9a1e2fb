import { createHash } from 'node:crypto';
import type { SourceFile } from '../../src/fix/codebase.js';
import { definitionAt } from '../../src/patch/outline.js';

/** A line that a test runs. */
export interface Spot {
  file: SourceFile;
  row: number;
}

/** One wrong line, in the place of the authors' own. */
export interface Slip extends Spot {
  line: string;
}

export interface Edit {
  kind: 'body' | 'module';
  texts: Map<string, string>;
}

export type Pick = <T>(items: readonly T[]) => T;

/** Some make a loop endless, and some do not compile, as a search's own do. */
const mutations: [RegExp, string][] = [
  [/ ==(=?) /, ' !=$1 '],
  [/ !=(=?) /, ' ==$1 '],
  [/ ([<>]) /, ' $1= '],
  [/ <=? /, ' > '],
  [/ >=? /, ' < '],
  [/ \+(=?) /, ' -$1 '],
  [/ -(=?) /, ' +$1 '],
  [/ and /, ' or '],
  [/ or /, ' and '],
  [/ && /, ' || '],
  [/ \|\| /, ' && '],
  [/\bnot /, ''],
  [/!(?=[\w(])/, ''],
  [/\b0\b/, '1'],
  [/\b1\b/, '2'],
  [/\b[1-9]\d*\b/, '0'],
  [/\bTrue\b/, 'False'],
  [/\bFalse\b|\bNone\b/, 'True'],
  [/\btrue\b/, 'false'],
  [/\bfalse\b|\bnull\b/, 'true'],
  [/\((\w+), (\w+)\)/, '($2, $1)'],
  [/^(\s+)((?:self|this)\.\w+ = .*[^{([,])$/, '$1$2\n$1$2'],
];
const unusedConstants: Record<string, string> = {
  python: 'UNUSED_# = #',
  javascript: 'const unused# = #;',
  go: 'const unused# = #',
  rust: 'const _UNUSED_#: u32 = #;',
};
/** Of ten candidates, how many hold the right line, and how many change code outside a function. */
const inTen = { right: 2, module: 2 };

/** When the authors' own text comes: soon, but after those that the filter lets through unseen. */
const plainlyRight = 6;

/** The same seed picks the same items. */
export function seeded(seed: string): Pick {
  let draws = 0;
  return <T>(items: readonly T[]) =>
    items[createHash('sha1').update(`${seed} ${draws++}`).digest().readUInt32BE() % items.length] as T;
}

export function slipsAt(spots: readonly Spot[]): Slip[] {
  return spots.flatMap((spot) => {
    const old = spot.file.lines[spot.row] ?? '';
    const lines = /^\s*(#|\/[/*]|\*)/.test(old) ? [] : mutations.map((mutation) => old.replace(...mutation));
    return lines.filter((line) => line !== old).map((line) => ({ ...spot, line }));
  });
}

export function isInFunction({ file, row }: Spot): boolean {
  const definition = definitionAt(file.definitions, row);
  return definition?.kind === 'function' && row > file.text.slice(0, definition.bodyStart).split('\n').length - 2;
}

/** The authors' files, with these lines in the place of theirs. The last for a row counts. */
export function textsWith(slips: readonly Slip[]): Map<string, string> {
  const lines = new Map(slips.map(({ file }) => [file.path, [...file.lines]]));
  for (const { file, row, line } of slips) lines.get(file.path)?.splice(row, 1, line);
  return new Map([...lines].map(([path, own]) => [path, own.join('\n')]));
}

/** Edits without end to code that holds `slip`. Each changes one more line, and some also take the slip back. */
export function* editsAround(slip: Slip, spots: readonly Spot[], pick: Pick): Generator<Edit> {
  const others = slipsAt(spots);
  const [inside, outside] = [others.filter(isInFunction), others.filter((one) => !isInFunction(one))];
  const ten = [...Array(10).keys()];
  const right = { ...slip, line: slip.file.lines[slip.row] ?? '' };
  for (let number = 0; ; number++) {
    if (number === plainlyRight) yield { kind: 'body', texts: textsWith([right]) };
    const first = pick(ten) < inTen.right ? right : slip;
    if (pick(ten) >= inTen.module && inside.length > 0) {
      yield { kind: 'body', texts: textsWith([first, pick(inside)]) };
    } else if (outside.length > 0 && pick([true, false])) {
      yield { kind: 'module', texts: textsWith([first, pick(outside)]) };
    } else {
      const { file } = slip;
      const constant = unusedConstants[file.language?.family ?? '']?.replaceAll('#', String(number));
      const last = { file, row: file.lines.length - 1, line: `${file.lines.at(-1)}\n${constant}\n` };
      yield { kind: 'module', texts: textsWith([first, last]) };
    }
  }
}
