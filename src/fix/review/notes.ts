import type { CodeLine } from '../../patch/code-lines.js';
import { definitionAt } from '../../patch/outline.js';
import type { ExecutedLines } from '../../runners/test-run.js';
import { listSome } from '../../workspace/wording.js';
import type { Codebase } from '../codebase.js';
import type { TriedMend } from '../diagnose/cause.js';
import { staleNames } from '../diagnose/errors/names/stale-names.js';
import { workIn, type Work } from '../diagnose/work.js';
import type { Protection } from '../guard/protected-paths.js';
import { addedRiskyCall } from '../guard/risky-calls.js';
import type { Note, Origin, Proposal } from '../result.js';
import { definitionsTouched, type PatchedFile } from './patched-file.js';

/** The reader has to go to each. */
const mostSitesListed = 12;

/** What the patch does that only a permission let it. */
export function permissionNotes(files: readonly PatchedFile[], protection: Protection): Note[] {
  const tests = files
    .filter((file) => protection.isTest(file.path) || definitionsTouched(file).some(({ isTest }) => isTest))
    .map(({ path }) => path);
  const message = `It edits a test in ${listSome(tests, mostSitesListed)}. A test that was changed to pass proves nothing: check that the new one is right.`;
  const notes: Note[] = tests.length > 0 ? [{ kind: 'edits-test', message }] : [];
  for (const file of files) {
    const call = addedRiskyCall(file.edit, file.after.text);
    if (call) notes.push({ kind: 'risky-call', message: `It adds a call in ${file.path} that ${call}.` });
  }
  return notes;
}

/** Where the tests did not choose between two mends. */
export function rivalNotes({ why }: Origin, mend: TriedMend | undefined): Note[] {
  return mend?.rival && mend.why === why ? [ambiguity(mend.rival)] : [];
}

/** In place of its rivals, a note on one that no calls have told from it. */
export function withRivalNote({ rivals, ...proposal }: Proposal): Proposal {
  const rival = rivals?.find(({ isClose }) => isClose);
  return rival ? { ...proposal, notes: [...proposal.notes, ambiguity(rival.line)] } : proposal;
}

export function ambiguity(rivalLine: string, difference?: string): Note {
  const sentences = [`The targets also pass with "${rivalLine}".`, difference, 'Check which you meant.'];
  return { kind: 'ambiguous', message: sentences.filter(Boolean).join(' ') };
}

/** The names that the work renamed away, and that the patched code still uses. */
export async function staleNameNotes(files: readonly PatchedFile[], codebase: Codebase, work: Work): Promise<Note[]> {
  const patched = codebase.keeping(new Map(files.map(({ path, after }) => [path, after.text])));
  return (await staleNames(patched, await workIn(patched, work))).map(({ from, to, sites }) => {
    const places = listSome(
      sites.map(({ path, row }) => `${path}:${row + 1}`),
      mostSitesListed,
    );
    return { kind: 'stale-name', message: `${from} is now ${to}, and the old name is still used at ${places}.` };
  });
}

/** As `path:line`. A file that the coverage does not know at all is left out, as nothing can be said of it. */
export function unexecutedLines(files: readonly PatchedFile[], executed: ExecutedLines): string[] {
  return files.flatMap(({ path, after, edit }) => {
    const lines = executed.get(path);
    const rows = after.text.split('\n');
    const missed = edit.added.filter((line) => {
      const holder = definitionAt(after.definitions, line.row);
      const isInBody = holder?.kind === 'function' && holder.startRow < line.row;
      return lines && isInBody && startsStatement(line, rows) && !lines.has(line.row + 1);
    });
    return missed.map((line) => `${path}:${line.row + 1}`);
  });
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
