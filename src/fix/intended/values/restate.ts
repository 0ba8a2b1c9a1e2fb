import type { Splice } from '../../../patch/splices.js';
import { escapeRegExp } from '../../../workspace/text.js';
import { distance, piecesOf } from './carry.js';
import { codeOf, restateItems, valuesOf, type Style } from './containers.js';
import type { Literal } from './literals.js';
import { isConstant, isContainer, isPlainData, normalised, type Printed } from './printed.js';
import { counterpartOf, restateText, restateWhole } from './texts.js';

/** Where a test writes an expected value. */
export interface Written {
  literals: Literal[];
  start: number;
  end: number;
}

/** A slice or a map of Go's own types, printed as code. */
const goCollection = /^(\[\]|map\[\w+\])+[a-z\d]+[{(]/;

/** How far what is written is from a printed value, from 0 for the same to 1. */
export function gapTo({ literals, start, end }: Written, printed: Printed, style: Style): number {
  const share = (one: string[], other: string[]): number => distance(one, other) / (one.length + other.length || 1);
  const data = dataIn(literals);
  if (data.length === 0 && printed.atoms.length === 0) return printed.isQuoted ? 1 : 0;
  if (style.text.slice(start, end) === printed.source) return 0;
  if (data.length === 1 && normalised(data[0]?.value ?? '') === normalised(printed.text)) return 0;
  const asText = share(piecesOf(textOf(literals)), piecesOf(printed.text));
  return isContainer(printed) ? Math.min(asText, share(valuesOf(data), valuesOf(printed.atoms))) : asText;
}

/** The ways to make what is written say `to` where it said `from`, the smallest edit first. */
export function restatements(written: Written, from: Printed, to: Printed, style: Style): Splice[][] {
  const { literals, start, end } = written;
  const data = dataIn(literals);
  const strings = data.filter(({ kind }) => kind === 'string');
  const lone = data.length === 1 ? data[0] : data.findLast(({ value }) => value === from.text);
  // Python and JavaScript print a value as it is written, so a string there that has no quotes has become something else.
  const printsCode = style.family === 'python' || style.family === 'javascript';
  const isText = to.isQuoted || !from.isQuoted || !printsCode;
  const isWhole = printsCode && isPlainData(to) && isPlainData(from) && gapTo(written, from, style) === 0;
  const word = scalarOf(to, style);
  return [
    isContainer(from) && isContainer(to) && restateItems(literals, from, to, style),
    isText && strings.length > 0 && restateText(lone?.kind === 'string' ? [lone] : strings, from.text, to.text),
    lone &&
      word &&
      !isContainer(from) &&
      (lone.kind !== 'string' || isConstant(word)) && [{ start: lone.start, end: lone.end, text: word }],
    lone?.kind === 'string' && isText && restateWhole(lone, to.text),
    isWhole && [{ start, end, text: codeOf(to, style) }],
    style.family === 'go' &&
      isContainer(from) &&
      goCollection.test(to.source) && [
        { start, end, text: to.source.replaceAll('":', '": ').replace(/.*\(nil\)$/, 'nil') },
      ],
  ].filter((splices) => Array.isArray(splices));
}

/** The same, for a string that has to be found in `whole`. It may be a pattern. */
export function partRestatements({ literals }: Written, whole: Printed): Splice[][] {
  const strings = literals.filter(({ kind }) => kind === 'string');
  const groups = strings.length > 1 ? [strings, ...strings.map((one) => [one])] : [strings];
  return groups.flatMap((group) => {
    const part = textOf(group);
    const now = part && !whole.text.includes(part) ? counterpartOf(part, whole.text) : undefined;
    const anchored = (text: string): string => (/^\^/.exec(part)?.[0] ?? '') + text + (/\$$/.exec(part)?.[0] ?? '');
    if (!now || group[0]?.node.type === 'regex')
      return now ? listOf(restateText(group, part.replace(/^\^|\$$/g, ''), now)) : [];
    return [now, escapeRegExp(now)].flatMap((text) => listOf(restateText(group, part, anchored(text))));
  });
}

/** Without the names of types and functions. A member in capitals is a value. */
function dataIn(literals: readonly Literal[]): Literal[] {
  const isData = ({ kind, value, node }: Literal): boolean =>
    kind !== 'word' || isConstant(value) || /^[A-Z_\d]{2,}$/.test(value) || node.nextSibling?.text === ':';
  return literals.filter(isData);
}

function textOf(literals: readonly Literal[]): string {
  return literals.flatMap(({ kind, value }) => (kind === 'string' ? value : [])).join('');
}

/** A number, a constant or an enum's member, as code. */
function scalarOf({ source, atoms: [atom, more] }: Printed, { family }: Style): string | undefined {
  if (source === '<nil>' && family === 'go') return 'nil';
  return atom && !more && atom.kind !== 'string' && atom.value === source ? source : undefined;
}

function listOf(splices: Splice[] | undefined): Splice[][] {
  return splices ? [splices] : [];
}
