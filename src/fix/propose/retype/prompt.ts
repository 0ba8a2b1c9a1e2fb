import { lineCommentOf } from '../../../patch/languages.js';
import { condense } from '../../condense.js';
import type { Suspect } from '../../locate/suspect.js';
import { commentAbove, definitionsUsedBy } from '../excerpts.js';
import type { Context } from '../../search/context.js';

/** Of a long function, one to two steps of rows are shown. Moving in steps lets neighbouring rows share a cached prefix. */
const stepRows = 30;
/** Every call reads the prompt, and there are hundreds of calls, so all but the function is kept short. */
const longest = { comment: 200, failure: 160, references: 400, line: 600 };
/**
 * In characters. A suffix follows the line that changes from call to call, so the server reads it anew each time.
 * On a CPU that is most of a call's time, and the next few lines say as much as all of them.
 */
const longestSuffix = { onGpu: 2_000, onCpu: 200 };
const mostExpectations = 2;

/** The file as it would stand if typing had stopped before `row`, under a comment that says what must hold. */
export function codeBefore(context: Context, suspect: Suspect, row: number): string {
  const { file, definition } = suspect;
  const comment = lineCommentOf(file.path) ?? '#';
  const wanted = [context.pointers.hint, ...expectations(context)]
    .filter(Boolean)
    .map((line) => `${comment} ${line.replace(/\s+/g, ' ').trim().slice(0, longest.comment)}`);
  const owner = definition.parent?.kind === 'class' ? [file.lines[definition.parent.startRow] ?? ''] : [];
  const skipped = stepRows * Math.max(0, Math.floor((row - definition.startRow) / stepRows) - 1);
  const above =
    skipped > 0
      ? [file.lines[definition.startRow] ?? '', ...file.lines.slice(definition.startRow + skipped, row)]
      : file.lines.slice(definition.startRow, row);
  const used = definitionsUsedBy(file, [suspect], longest.references).filter((text) => !text.endsWith('...'));
  return [...used, ...wanted, ...owner, ...commentAbove(file, definition), ...above]
    .map((line) => `${line.slice(0, longest.line)}\n`)
    .join('');
}

/** Whole lines of the function below `row`, and at least one. */
export function codeAfter({ file, definition }: Suspect, row: number, isOnGpu: boolean): string {
  const below = file.lines.slice(row + 1, Math.min(definition.endRow + 1, row + stepRows));
  const maxChars = isOnGpu ? longestSuffix.onGpu : longestSuffix.onCpu;
  const first = below.findIndex((line) => line.trim());
  const rows = below.filter((_, index) => index <= first || below.slice(0, index + 1).join('\n').length <= maxChars);
  return `\n${rows.map((line) => line.slice(0, longest.line)).join('\n')}\n`;
}

function expectations({ failures }: Context): string[] {
  const lines = failures.slice(0, mostExpectations).map(({ name, text, test }) => {
    if (!test?.failing) return name || condense(text, longest.failure);
    return test.file.lines.slice(test.failing.startRow, test.failing.endRow + 1).join(' ');
  });
  return [...new Set(lines)];
}
