import { languageOf, type Language } from '../../patch/languages.js';
import { readOutline, type Definition } from '../../patch/outline.js';
import { errorRows, withTree } from '../../patch/syntax.js';

export interface CodeBlock {
  /** The prose just before it, and its info string: where a reply says which file it means. */
  label: string;
  info: string;
  code: string;
}

export interface ParsedCode {
  text: string;
  /** Outermost only. */
  items: Definition[];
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
    const { parses, text, items } = await parseCode(lines.slice(0, end).join('\n'), language);
    const enclosesFence = items.some((item) => item.name && text.slice(item.start, item.end).includes(fence));
    if (parses && (end === first || enclosesFence)) return end;
  }
  return first;
}

/** Methods come without their class, so where the code does not parse alone it is tried inside one. */
export async function parseCode(code: string, language: Language | undefined): Promise<ParsedCode> {
  if (!language) return { text: code, items: [], all: [], parses: true };
  const wrapped = language.family === 'javascript' ? [`class _ {\n${code}\n}`, `_ = {\n${code}\n}`] : [];
  const readings: ParsedCode[] = [];
  for (const text of [code, ...wrapped]) {
    const reading = await withTree(language, text + '\n', (root) => {
      const all = readOutline(root);
      const wrapper = text === code ? undefined : all[0];
      for (const definition of wrapper ? all : []) definition.symbol = definition.symbol.replace(/^_\./, '');
      return { text, all, items: all.filter((item) => item.parent === wrapper), parses: errorRows(root).length === 0 };
    });
    // A member can parse alone as something else, such as `fee: function () {}` as a label.
    if (reading.parses && reading.items.some((item) => item.name)) return reading;
    readings.push(reading);
  }
  return readings.find((reading) => reading.parses) ?? (readings[0] as ParsedCode);
}

/** A fence that the text cannot close. */
export function fenced(code: string, name = ''): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${name}\n${code}\n${fence}`;
}
