import { codeLines, type CodeLine } from '../../patch/code-lines.js';
import { hasCode } from '../../patch/line-edit.js';
import { definitionAt } from '../../patch/outline.js';
import type { SourceFile, Texts } from '../codebase.js';
import type { Suspect } from '../locate/suspect.js';

/** Few, since going down a function in order is what keeps the model's cache warm. */
const suspicionLevels = 4;
/** Keeps a suspicion that lies on a level's edge from being rounded up into the next. */
const roundingSlack = 0.01;

/** The suspect's own lines of code, without its signature, most suspect first and otherwise from the top. */
export async function suspectLines({ file, definition, rows }: Suspect): Promise<CodeLine[]> {
  const header = file.text.slice(definition.start, definition.bodyStart).trimEnd();
  const headerEnd = definition.startRow + header.split('\n').length - 1;
  const first = definition.kind === 'function' && headerEnd < definition.endRow ? headerEnd + 1 : definition.startRow;
  const lines = (await codeLines(file.path, file.text, first, definition.endRow)).filter(
    (line) =>
      hasCode(line) &&
      !line.continues &&
      (definitionAt(file.definitions, line.row) === definition || definition.startRow === definition.endRow),
  );
  const saysSomething = (line: CodeLine): boolean =>
    line.tokens.some(
      (token) => token.kind !== 'sign' && !/^(else|try|finally|do|end|fi|done)$/.test(token.text.trim()),
    );
  return lines.filter(saysSomething).sort((a, b) => rank(rows, b) - rank(rows, a));
}

export function replaceRows(file: SourceFile, row: number, count: number, lines: readonly string[]): Texts {
  return new Map([[file.path, file.lines.toSpliced(row, count, ...lines).join('\n')]]);
}

function rank(rows: Map<number, number>, line: CodeLine): number {
  return Math.ceil((rows.get(line.row) ?? 0) * suspicionLevels - roundingSlack);
}
