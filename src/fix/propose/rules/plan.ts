import { outline } from '../../../patch/outline.js';
import type { Codebase } from '../../codebase.js';
import { changedRows } from '../../diagnose/work.js';
import { editsIn, inOrder, type Edit } from '../../edits/edits.js';
import type { Place } from '../../locate/suspect.js';
import type { Context } from '../../search/context.js';
import { suspectLines } from '../suspect-lines.js';

/** About as many edits as the default time limit can test, and the suspects that give them. */
const mostEdits = 600;
const mostSuspects = 8;
/** Of one suspect, the most suspect first. They give many times more edits than are ever tried. */
const mostLines = 400;
/** Added to a template's own cost, and on the same scale. */
const costs = {
  /** For a suspect that has no score at all, against the best one; `mostBehind` keeps such a one in the running. */
  behind: 6,
  mostBehind: 4,
  /** For a line that the failing tests single out least. */
  coldLine: 1.5,
  /** Where the tests came with the work, the fault may be older than both, but seldom is. */
  outsideWork: 4,
  /** Just after the same repair in one place. */
  everyCopy: 0.3,
};

/** The edits of the suspects, the likeliest first. Those that the diagnosis has listed as its guesses are left out. */
export async function planEdits(context: Context): Promise<Edit[]> {
  const { suspects, protection, failures, cause, codebase, pointers } = context;
  // A kept patch has dealt with the cause, and what is still red has another.
  const isLed = cause.work.length > 0 && codebase.kept.size === 0;
  const edits: Edit[] = [];
  // Bending a test's numbers until it passes is never a repair.
  const sources = suspects.filter(({ file, definition }) => !protection.isTest(file.path) && !definition.isTest);
  for (const suspect of sources.slice(0, mostSuspects)) {
    const { file, definition } = suspect;
    // Among hundreds of blind edits to code that has never worked, one that passes is most likely luck.
    if (!(await isUsersOwn(suspect, codebase))) continue;
    const written = changedRows(cause.work, file.path);
    // Of a large change, the guesses may have missed the rows that the user points at.
    const isGuessed = cause.wasGuessed && !pointers.selection && !pointers.files.includes(file.path);
    const isOutside = (row: number): boolean => isLed && !written.has(row);
    const isOpen = (row: number): boolean => !isLed || (isOutside(row) ? !cause.wasGreen : !isGuessed);
    const rows = (await suspectLines(suspect))
      .slice(0, mostLines)
      .map(({ row }) => row)
      .filter(isOpen);
    const hottest = [...suspect.rows.values()].reduce((most, value) => Math.max(most, value), 0);
    const behind = Math.min(costs.mostBehind, costs.behind * (1 - suspect.score / (sources[0]?.score || 1)));
    for (const edit of rows.length > 0 ? await editsIn(file, [{ definition, rows }], failures) : []) {
      const coldness = hottest > 0 ? costs.coldLine * (1 - (suspect.rows.get(edit.row) ?? 0) / hottest) : 0;
      const cost = edit.cost + behind + coldness + (isOutside(edit.row) ? costs.outsideWork : 0);
      if (isOpen(edit.row)) edits.push({ ...edit, cost });
    }
  }
  return inOrder(edits, costs.everyCopy).slice(0, mostEdits);
}

/** False for a definition that a kept patch has added. */
async function isUsersOwn({ file, definition }: Place, codebase: Codebase): Promise<boolean> {
  if (!codebase.kept.has(file.path)) return true;
  const definitions = await outline(file.path, (await codebase.original(file.path))?.text ?? '');
  return definitions.some(({ symbol }) => symbol === definition.symbol);
}
