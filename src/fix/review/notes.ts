import type { CodeLine } from '../../patch/code-lines.js';
import { definitionAt } from '../../patch/outline.js';
import type { ExecutedLines } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import type { Protection } from '../guard/protected-paths.js';
import { addedRiskyCall } from '../guard/risky-calls.js';
import type { Note } from '../result.js';
import type { PatchedFile } from './patched-file.js';

/** What the patch does that only a permission let it. */
export function permissionNotes(files: readonly PatchedFile[], protection: Protection): Note[] {
  return files.flatMap(({ path, before, after, edit }) => {
    const inTest =
      edit.removed.some(({ row }) => definitionAt(before.definitions, row)?.isTest) ||
      edit.added.some(({ row }) => definitionAt(after.definitions, row)?.isTest);
    const call = addedRiskyCall(edit, after.text);
    return [
      ...(protection.isTest(path) || inTest
        ? [
            {
              kind: 'edits-test',
              message: `It edits a test in ${path}. A test that was changed to pass proves nothing: check that the new one is right.`,
            },
          ]
        : []),
      ...(call ? [{ kind: 'risky-call', message: `It adds a call in ${path} that ${call}.` }] : []),
    ];
  });
}

/** As `path:line`. A file that the coverage does not know at all is left out, as nothing can be said of it. */
export function unexecutedLines(files: readonly PatchedFile[], executed: ExecutedLines): string[] {
  return files.flatMap(({ path, after, edit }) => {
    const lines = executed.get(path);
    const rows = after.text.split('\n');
    const inFunction = (line: CodeLine): boolean =>
      (definitionAt(after.definitions, line.row)?.startRow ?? Infinity) < line.row &&
      definitionAt(after.definitions, line.row)?.kind === 'function';
    const missed = edit.added.filter(
      (line) => lines && inFunction(line) && startsStatement(line, rows) && !lines.has(line.row + 1),
    );
    return missed.map((line) => `${path}:${line.row + 1}`);
  });
}

export function unexecutedNote(places: string[], who: string): Note {
  return { kind: 'unexecuted', message: `No ${who} executes the changed ${listSome(places, 5)}.` };
}

/** Coverage tools disagree about the other lines of a statement. */
function startsStatement(line: CodeLine, rows: string[]): boolean {
  const [first] = line.tokens;
  const previous = rows.findLast((text, row) => row < line.row && text.trim() !== '') ?? '';
  return (
    first?.kind === 'word' &&
    !/^(else|try|finally|case|default|global|nonlocal|and|or)$/.test(first.text) &&
    !/[,([\\+\-*/&|=?]\s*$/.test(previous)
  );
}
