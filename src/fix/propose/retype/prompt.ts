import { lineCommentOf } from '../../../patch/languages.js';
import { condense } from '../../failure.js';
import type { Suspect } from '../../locate/suspect.js';
import { commentAbove, definitionsUsedBy } from '../excerpts.js';
import type { Brief } from '../proposer.js';

const mostRowsAbove = 60;

/** The file as it would stand if typing had stopped before `row`, under a comment that says what must hold. */
export function codeBefore(brief: Brief, suspect: Suspect, row: number): string {
  const { file, definition } = suspect;
  const comment = lineCommentOf(file.path) ?? '#';
  const wanted = [brief.hint, ...expectations(brief)]
    .filter(Boolean)
    .map((line) => `${comment} ${line.replace(/\s+/g, ' ').trim().slice(0, 200)}`);
  const owner = definition.parent?.kind === 'class' ? [file.lines[definition.parent.startRow] ?? ''] : [];
  // Moved in steps, so that neighbouring rows share their prompt's prefix.
  const skipped =
    Math.floor(Math.max(0, row - definition.startRow - mostRowsAbove / 2) / (mostRowsAbove / 2)) * (mostRowsAbove / 2);
  const above =
    skipped > 0
      ? [file.lines[definition.startRow] ?? '', ...file.lines.slice(definition.startRow + skipped, row)]
      : file.lines.slice(definition.startRow, row);
  const used = definitionsUsedBy(file, [suspect], 400).filter((text) => !text.endsWith('...'));
  return [...used, ...wanted, ...owner, ...commentAbove(file, definition), ...above]
    .map((line) => `${line.slice(0, 600)}\n`)
    .join('');
}

export function codeAfter({ file, definition }: Suspect, row: number): string {
  return `\n${file.lines
    .slice(row + 1, Math.min(definition.endRow + 1, row + 30))
    .join('\n')
    .slice(0, 2000)}\n`;
}

function expectations({ failures }: Brief): string[] {
  const lines = failures.slice(0, 2).map(({ name, text, test }) => {
    if (!test?.failing) return name || condense(text, 160);
    return test.file.lines.slice(test.failing.startRow, test.failing.endRow + 1).join(' ');
  });
  return [...new Set(lines)];
}
