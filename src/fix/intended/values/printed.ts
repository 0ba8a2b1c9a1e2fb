import { unescaped } from './escapes.js';

/** A string, a number or a word of a printed value. */
export interface Atom {
  kind: 'string' | 'number' | 'word';
  value: string;
  start: number;
  end: number;
}

/** A value as a failure prints it. */
export interface Printed {
  source: string;
  atoms: Atom[];
  /** What a string holds, where it is one. Go and Java print theirs with no quotes, so any other is taken as it stands. */
  text: string;
  isQuoted: boolean;
}

const atom =
  /(?<![\p{L}\d])b?("(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)|(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?![\w.])|[\p{L}\d_$]+/giu;
/** How jest and vitest name plain containers. */
const containerName = /\b(Object|Array) (?=[[{])/g;

export function readPrinted(printed: string): Printed {
  const source = /^["'`]/.test(printed) ? printed : printed.replace(containerName, '');
  const atoms = [...source.matchAll(atom)].map(({ 0: whole, 1: string, 2: number, index }): Atom => {
    const kind = string ? 'string' : number ? 'number' : 'word';
    return {
      kind,
      value: string ? unescaped(string.slice(1, -1)).value : whole,
      start: index,
      end: index + whole.length,
    };
  });
  // Node prints a long string as a sum of its lines.
  const isQuoted =
    atoms.length > 0 && atoms.every(({ kind }) => kind === 'string') && /^[\s+]*$/.test(signsOf(source, atoms));
  if (isQuoted) return { source, atoms, isQuoted, text: atoms.map(({ value }) => value).join('') };
  // Some leave the quotes within a string as they are.
  const [, , inner] = /^(["'])([^]*)\1$/.exec(source) ?? [];
  return { source, atoms, isQuoted: inner !== undefined, text: inner ?? source };
}

export function isContainer({ source, isQuoted }: Printed): boolean {
  return !isQuoted && /^[&\w.[\]]*\s?[[({][^]*[\])}],?$/.test(source);
}

/** Whether Python or JavaScript would read it as that very value. */
export function isPlainData({ source, atoms }: Printed): boolean {
  const isPlain = ({ kind, value, end }: Atom): boolean =>
    kind !== 'word' || isConstant(value) || source.startsWith(':', end);
  return atoms.every(isPlain) && /^[\s,:[\]{}()]*$/.test(signsOf(source, atoms));
}

export function isConstant(word: string): boolean {
  return /^(true|false|True|False|None|null|nil|undefined|NaN)$/.test(word);
}

/** Equal for `1.50` and `1.5`. */
export function normalised(value: string): string {
  return /^-?\d+\.\d+$/.test(value) ? value.replace(/\.?0+$/, '') : value;
}

function signsOf(source: string, atoms: readonly Atom[]): string {
  return [0, ...atoms.map(({ end }) => end)].map((from, index) => source.slice(from, atoms[index]?.start)).join('');
}
