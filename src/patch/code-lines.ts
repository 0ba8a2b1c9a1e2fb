import { languageOf, lineCommentOf, type Language } from './languages.js';
import { isComment, present, withTree, type SyntaxNode } from './syntax.js';

/** A line as the parser sees it, whatever its spacing. */
export interface CodeLine {
  /** From 0. */
  row: number;
  text: string;
  /** Empty on a line of comment, documentation or nothing. */
  tokens: Token[];
  /** How many blocks are open at its first token. */
  depth: number;
  /** Where its comment or docstring starts. */
  commentColumn?: number;
  /** It starts within a string or comment that an earlier line opened. */
  continues: boolean;
}

export interface Token {
  text: string;
  column: number;
  kind: 'string' | 'number' | 'word' | 'sign';
}

const blockTypes = /^(block|statement_block|class_body|declaration_list|switch_body|match_block)$/;
const stringTypes = /^(string|regex|template_string|\w*(string|char|character|rune)_literal)$/;

/** Rows `startRow` to `endRow`, inclusive. */
export async function codeLines(path: string, text: string, startRow: number, endRow: number): Promise<CodeLine[]> {
  const lines = text
    .split('\n')
    .slice(startRow, endRow + 1)
    .map((line, index): CodeLine => ({ row: startRow + index, text: line, tokens: [], depth: 0, continues: false }));
  const language = languageOf(path);
  if (language) await withTree(language, text, (root) => fill(lines, root, startRow));
  else for (const line of lines) fillWithoutGrammar(line, lineCommentOf(path));
  return lines;
}

/** Equal for lines that differ only in spacing, comments, or a choice of quotes or semicolons that changes nothing. */
export function codeKey(line: CodeLine, language: Language | undefined): string {
  const loose = language?.family === 'javascript' || language?.family === 'python';
  const words = line.tokens.map(({ text }) => (loose ? text.replace(/^'([^'"\\]*)'$/, '"$1"') : text));
  if (loose && words.length > 1 && words.at(-1) === ';') words.pop();
  return words.length > 0 ? `${line.depth}\0${words.join('\0')}` : '';
}

export function commentOf(line: CodeLine): string {
  return line.commentColumn === undefined ? '' : line.text.slice(line.commentColumn).trim();
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** For files that mix tabs and spaces. */
export function indentWidth(line: string): number {
  return indentOf(line).replaceAll('\t', '    ').length;
}

function fill(lines: CodeLine[], root: SyntaxNode, startRow: number): void {
  const pending: [SyntaxNode, number][] = [[root, 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, depth] = next;
    const [from, to] = [node.startPosition, node.endPosition];
    if (to.row < startRow || from.row >= startRow + lines.length) continue;
    const isString = node.isNamed && stringTypes.test(node.type);
    const isProse = isComment(node) || (node.type === 'string' && isDocstring(node));
    if (node.childCount > 0 && !isString && !isProse) {
      const inner = depth + (blockTypes.test(node.type) ? 1 : 0);
      for (const child of present(node.children).reverse())
        pending.push([child, /^[{}]$/.test(child.type) ? depth : inner]);
      continue;
    }
    for (let row = from.row; row <= to.row; row++) {
      const line = lines[row - startRow];
      if (!line || (row > from.row && row === to.row && to.column === 0)) continue;
      const column = row === from.row ? from.column : indentOf(line.text).length;
      const text = line.text.slice(column, row === to.row ? to.column : undefined);
      line.continues ||= row > from.row;
      if (line.tokens.length === 0) line.depth = depth;
      if (isProse) line.commentColumn ??= column;
      else if (isString || text.trim()) line.tokens.push({ text, column, kind: isString ? 'string' : kindOf(text) });
    }
  }
}

function isDocstring(node: SyntaxNode): boolean {
  const statement = node.parent;
  return (
    statement?.type === 'expression_statement' &&
    statement.childCount === 1 &&
    /^(block|module)$/.test(statement.parent?.type ?? '')
  );
}

function fillWithoutGrammar(line: CodeLine, lineComment: string | undefined): void {
  line.depth = indentOf(line.text).length;
  if (lineComment && line.text.trimStart().startsWith(lineComment)) {
    line.commentColumn = line.depth;
    return;
  }
  // With no grammar, spacing may matter anywhere, so it stays part of each token.
  for (const match of line.text.trimEnd().matchAll(/(?:"[^"]*"|'[^']*'|\w+|\S)\s*/g)) {
    line.tokens.push({
      text: match[0],
      column: match.index,
      kind: /^["']./.test(match[0]) ? 'string' : kindOf(match[0]),
    });
  }
}

function kindOf(text: string): Token['kind'] {
  if (/^\.?\d/.test(text)) return 'number';
  return /^[\p{L}_$]/u.test(text) ? 'word' : 'sign';
}
