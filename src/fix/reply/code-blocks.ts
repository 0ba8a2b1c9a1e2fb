import { languageOf, type Language } from '../../patch/languages.js';
import { readOutline, type Definition } from '../../patch/outline.js';
import { errorRows, withTree } from '../../patch/syntax.js';
import type { Missing } from '../missing/missing.js';

export interface CodeBlock {
  /** The prose just before it, and its info string: where a reply says which file it means. */
  label: string;
  info: string;
  code: string;
}

/** A definition of a reply. Its offsets are those of `whole`. */
export interface Piece extends Definition {
  text: string;
  whole: string;
  /** The class that the reply puts it in. */
  owner?: string;
  members: Piece[];
  /** What the prompt asked for, if this is it. */
  supplies?: Missing;
}

export interface ParsedCode {
  /** Outermost only. */
  pieces: Piece[];
  all: Definition[];
  parses: boolean;
}

const opening = /(?:^\s*|[:.] ?)(`{3,}|~{3,})([^`]*)$/;
/** Each costs a parse. */
const mostClosings = 6;
/** Prose further above a block is about something else. */
const labelLines = 3;

/**
 * Not a Markdown parser's repair: a model that quotes source holding a fence seldom lengthens its own, so a block ends
 * at the first closing fence before which its code parses.
 */
export async function readBlocks(reply: string, language: Language | undefined): Promise<CodeBlock[]> {
  const lines = reply.split(/\r?\n/);
  const blocks: CodeBlock[] = [];
  let proseFrom = 0;
  for (const [row, line] of lines.entries()) {
    const [, fence, info = ''] = opening.exec(line) ?? [];
    if (!fence || row < proseFrom) continue;
    const rest = lines.slice(row + 1);
    const length = await lengthOfBlock(rest, fence, languageOf(/\S+\.\w+/.exec(info)?.[0] ?? '') ?? language);
    const prose = lines.slice(proseFrom, row + 1).filter((one) => one.trim());
    const code = rest.slice(0, length).join('\n');
    blocks.push({ label: prose.slice(-labelLines).join('\n'), info: info.trim(), code: code.replace(/`{3,}\s*$/, '') });
    proseFrom = row + length + 2;
  }
  return blocks;
}

async function lengthOfBlock(lines: string[], fence: string, language: Language | undefined): Promise<number> {
  const closing = new RegExp(`^\\s*${fence}${fence[0]}*\\s*$`);
  const ends = lines.flatMap((line, row) => (closing.test(line) ? [row] : [])).slice(0, mostClosings);
  const [first = lines.length] = ends;
  if (ends.length < 2 || !language) return first;
  for (const end of ends) {
    const { parses, pieces } = await parseCode(lines.slice(0, end).join('\n'), language);
    const enclosesFence = pieces.some(({ name, text }) => name && text.includes(fence));
    if (parses && (end === first || enclosesFence)) return end;
  }
  return first;
}

/** Methods come without their class, so where the code does not parse alone it is tried inside one. */
export async function parseCode(code: string, language: Language | undefined): Promise<ParsedCode> {
  if (!language) return { pieces: [], all: [], parses: true };
  const inClass = `class _ {\n${code}\n}`;
  const wrapped = { javascript: [inClass, `_ = {\n${code}\n}`], java: [inClass] }[language.family as string] ?? [];
  const readings: ParsedCode[] = [];
  for (const whole of [code, ...wrapped]) {
    const reading = await withTree(language, whole + '\n', (root) => {
      const all = readOutline(root);
      const pieces = piecesIn(whole === code ? undefined : all[0], all, whole);
      return { pieces, all, parses: errorRows(root).length === 0 };
    });
    // A member can parse alone as something else, such as `fee: function () {}` as a label.
    if (reading.parses && reading.pieces.some(({ name }) => name)) return reading;
    readings.push(reading);
  }
  return readings.find((reading) => reading.parses) ?? (readings[0] as ParsedCode);
}

function piecesIn(parent: Definition | undefined, all: Definition[], whole: string): Piece[] {
  const owner = parent?.name === '_' ? undefined : parent?.name;
  const children = all.filter((one) => one.parent === parent);
  return children.map((one) => {
    const [text, symbol] = [whole.slice(one.start, one.end), one.symbol.replace(/^_\./, '')];
    return { ...one, symbol, text, whole, owner, members: piecesIn(one, all, whole) };
  });
}

/** Go declares many names in one pair of brackets. */
export function namesBoundBy({ name, text }: Piece): string[] {
  return /^(const|var|type) \(/.test(text) ? (text.match(/(?<=^\s+)\w+/gm) ?? []) : [name];
}

/** A fence that the text cannot close. */
export function fenced(code: string, name = ''): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${name}\n${code}\n${fence}`;
}
