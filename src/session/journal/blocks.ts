import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { FileFault } from '../../workspace/user-error.js';
import { limits } from '../records.js';

/** A heading, list item, table row or run of prose. */
export interface Block {
  kind: 'heading' | 'item' | 'row' | 'text' | 'code' | 'quote';
  line: number;
  /** Without its list marker, tick box and bold marks. Wrapped lines keep their line breaks. */
  text: string;
  /** What it stands under, outermost first: headings, a line that leads into a list, and parent items. */
  parents: Block[];
  ticked?: boolean;
  /** The titles of a row's columns. */
  columns?: string[];
}

// Only the block structure is wanted, and the inline rules take quadratic time on hostile text.
const inlineRules = ['attention', 'autolink', 'characterEscape', 'characterReference', 'codeText', 'htmlText'];
const blocksOnly = {
  disable: { null: [...inlineRules, 'labelEnd', 'labelStartImage', 'labelStartLink', 'htmlFlow', 'definition'] },
};
/** It serves as a heading below all of Markdown's six. */
const titleLineDepth = 7;
/** A line in bold, and the titles of plain text: one between rules, or in capitals. */
const titleLine = /^(?:[^\w|*]{0,4}\*\*[^*\n:.!]{1,40}\*\*|[=-]{2,} .{1,200} [=-]{2,}|[A-Z]{4,}(?: [A-Z&]+){0,4})$/;
const bullet = /^[-*•◦▪–✓✔] /;
const startsBlock =
  /^(?:\||[-*•◦▪–✓✔] |={2,} |[^\w\s`("'[]*\s*(?:\*\*|__)[^*\n]{1,60}(?::(?:\*\*|__)|(?:\*\*|__)(?:\s*[:：—–-]|$))|\W{0,4}[A-Za-z][\w ]{0,30}[*_]?[:：](?:[\s*_]|$))/;

/** `firstLine` is the line of the file on which `source` starts. */
export function readBlocks(source: string, path: string, firstLine: number): Block[] {
  refusePastLimits(source, path, firstLine);
  const text = source
    .replace(/^[ \t]*<!--[^]*?(?:-->|$(?![^]))|<!--.{0,500}?-->/gm, (comment) => comment.replace(/[^\n]/g, ''))
    .replace(/[\u00a0\u2007\u202f\u3000]/g, ' ')
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/^(#{2,6})(?=[^\s#\d])/gm, '$1 ');
  const blocks: Block[] = [];
  const headings: { depth: number; block: Block }[] = [];
  let lead: Block[] = [];

  const add = (kind: Block['kind'], line: number, raw: string, above: Block[]): Block => {
    const box = /^\[([ xX])\]\s+/.exec(raw);
    const plain = raw
      .slice(box?.[0].length)
      .replace(/\*\*|(?<![\w/`])__(?!\w+__\.)|(?<![\w/]__\w{1,30})__(?![\w./`])/g, '');
    const parents = [...headings.map((heading) => heading.block), ...above];
    const block: Block = {
      kind,
      line: line + firstLine - 1,
      text: plain.trim(),
      parents,
      ticked: box ? box[1] !== ' ' : undefined,
    };
    blocks.push(block);
    return block;
  };
  const addHeading = (depth: number, line: number, title: string): void => {
    while ((headings.at(-1)?.depth ?? 0) >= depth) headings.pop();
    headings.push({ depth, block: add('heading', line, title, []) });
  };
  const addParagraph = (raw: string, line: number, above: Block[], kind: 'item' | 'text'): Block | undefined => {
    let last: Block | undefined;
    let columns: string[] | undefined;
    for (const piece of piecesOf(raw)) {
      const at = line + piece.offset;
      const underLast = last ? [...above, last] : above;
      if (/^\|?[\s:|=-]+$/.test(piece.text)) continue;
      // Markdown would read a label at the margin as more of the item above it.
      if (kind === 'item' && piece.isAtMargin && !bullet.test(piece.text)) {
        const rest = raw.split('\n').slice(piece.offset).join('\n');
        last = addParagraph(rest, at, [], 'text');
        lead = last && /[:：]$/.test(last.text) ? [last] : [];
        return last;
      }
      if (above.length === 0 && titleLine.test(piece.text) && (kind === 'text' || piece.text.endsWith('**')))
        addHeading(titleLineDepth, at, piece.text.replace(/^[=-]+ | [=-]+$/g, ''));
      else if (piece.isHeader) columns = cellsOf(piece.text.replaceAll('**', ''));
      else if (piece.text.startsWith('|') || (columns && piece.text.includes('|')))
        add('row', at, piece.text, above).columns = columns;
      else if (bullet.test(piece.text)) add('item', at, piece.text.slice(2), underLast);
      else last = add(piece.offset === 0 ? kind : 'text', at, piece.text, kind === 'item' ? underLast : above);
    }
    return last;
  };
  const visit = (node: Nodes, above: Block[]): void => {
    const { start, end } = node.position ?? {};
    const line = start?.line ?? 1;
    const raw = text.slice(start?.offset, end?.offset);
    if (node.type === 'heading') {
      // A rule straight under a field makes Markdown see a heading where the author wrote none.
      if (/^[^#].*(:.*\S.*|\n.*)\n/.test(raw)) addParagraph(raw, line, [], 'text');
      else addHeading(node.depth, line, raw.replace(/^#+|\s#+$|\n[-= ]+$/g, ''));
      lead = [];
    } else if (node.type === 'paragraph' && above.length === 0) {
      const isTable = raw.startsWith('|');
      const waiting = lead[0] && blocks.at(-1) === lead[0] && !startsBlock.test(raw);
      const last = addParagraph(raw, line, isTable || waiting ? lead : [], 'text');
      if (!isTable) lead = last && /[:：]$/.test(last.text) ? [last] : [];
    } else if (node.type === 'paragraph') {
      addParagraph(raw, line, above, 'text');
    } else if (node.type === 'list') {
      node.children.forEach((item) => visit(item, above.length > 0 ? above : lead));
    } else if (node.type === 'listItem') {
      const [first, ...rest] = node.children;
      const own =
        first?.type === 'paragraph' ? text.slice(first.position?.start.offset, first.position?.end.offset) : undefined;
      const item = own === undefined ? undefined : addParagraph(own, line, above, 'item');
      (own === undefined ? node.children : rest).forEach((child) => visit(child, item ? [...above, item] : above));
    } else if (node.type === 'code' || node.type === 'blockquote') {
      const content = node.type === 'code' ? node.value : raw.replace(/^[> ]+/gm, '');
      add(node.type === 'code' ? 'code' : 'quote', line, content, above.length > 0 ? above : lead);
    }
  };
  fromMarkdown(text, { extensions: [blocksOnly] }).children.forEach((node) => visit(node, []));
  return blocks;
}

export function cellsOf(row: string): string[] {
  return row
    .replace(/^\||\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());
}

/** Fields and table rows stand one to a line within a Markdown paragraph; other lines continue the one before. */
function piecesOf(paragraph: string): { text: string; offset: number; isHeader: boolean; isAtMargin: boolean }[] {
  const raw = paragraph.split('\n');
  const lines = raw.map((line) => line.trim());
  const pieces: ReturnType<typeof piecesOf> = [];
  let inTable = false;
  lines.forEach((text, offset) => {
    const isHeader = text.includes('|') && /^(?=.*\|)(?=.*-)[\s:|-]+$/.test(lines[offset + 1] ?? '');
    const last = pieces.at(-1);
    inTable ||= isHeader;
    if (
      last &&
      !inTable &&
      !startsBlock.test(text) &&
      !titleLine.test(last.text) &&
      ![last.text, text].some((each) => /^[-=]+$/.test(each))
    )
      last.text += `\n${text}`;
    else pieces.push({ text, offset, isHeader, isAtMargin: offset > 0 && /^\S/.test(raw[offset] ?? '') });
  });
  return pieces;
}

function refusePastLimits(source: string, path: string, firstLine: number): void {
  const refuse = (line: number, problem: string): Error => new FileFault({ path, line }, problem, 'too-large');
  const lines = source.split('\n', limits.entryLines + 1);
  if (source.length > limits.entryCharacters || lines.length > limits.entryLines) {
    const size = `${limits.entryCharacters / 1024} KB or ${limits.entryLines} lines`;
    throw refuse(firstLine, `the entry is over the limit of ${size}. Move logs out of it.`);
  }
  const nested = new RegExp(
    `^(?:[ \\t]*(?:>|[-+*][ \\t]|\\d{1,9}[.)][ \\t])){${limits.nesting + 1}}.*\\w|^(?:>[ \\t]*){${limits.nesting + 1}}|^(?: {${limits.nesting * limits.spacesPerLevel}}|\\t{${limits.nesting}})\\s*[-+*] `,
  );
  const deep = lines.findIndex((line) => nested.test(line));
  if (deep >= 0) throw refuse(firstLine + deep, `nested past the limit of ${limits.nesting} levels. Flatten it.`);
}
