import { audit } from '../session/audit.js';
import { placeholders } from '../session/journal/fields.js';
import { composeEntry, type NewEntry, findUnfinishedEntry } from '../session/new-entry.js';
import { openProject } from '../session/project.js';
import type { FileLine, Report } from '../session/report.js';
import { auditUnpushed, stillStanding, type Unpushed } from '../session/unpushed.js';
import { openRepository, type GitReader } from '../workspace/git-reader.js';
import { within } from '../workspace/paths.js';
import { type ErrorCode, FileFault, UserError } from '../workspace/user-error.js';

/** With the extension alone, there is no `closed-loop` on PATH. */
const verifyCommand = 'Closed Loop: Run the tests in a sandbox';

export type RepositoryPlace = Pick<GitReader, 'root' | 'gitDirectory'>;

/** What the status item is drawn from. */
export type SessionState =
  | { kind: 'checked'; repository: RepositoryPlace; report: Report; unsaved: number; unpushed?: Unpushed }
  | { kind: 'not-checkable'; repository?: RepositoryPlace; reason: string; code?: ErrorCode; at?: FileLine };

/** A new entry, or the place of one that was started and not finished. */
type EntryToFill = (NewEntry | FileLine) & { root: string; placeholders: string[] };

interface SessionInput {
  folder: string;
  /** The bytes of the unsaved ones, by real path. */
  buffers: Map<string, Buffer>;
  /** From the check before. */
  unpushed?: Unpushed;
}

export async function checkSession({ folder, buffers, unpushed: known }: SessionInput): Promise<SessionState> {
  const placeOf = ({ root, gitDirectory }: RepositoryPlace): RepositoryPlace => ({ root, gitDirectory });
  try {
    const project = await openProject(folder);
    const unsaved = new Map<string, Buffer>();
    for (const [file, bytes] of buffers) {
      const name = within(project.root, file);
      if (name) unsaved.set(name, bytes);
    }
    const inEditor = { ...project, unsaved, verifyCommand };
    const { report } = await audit(inEditor);
    const state = { kind: 'checked', repository: placeOf(project.repository), report, unsaved: unsaved.size } as const;
    if (report.mode === 'entry') return state;
    const unpushed = await auditUnpushed(inEditor, known);
    return { ...state, unpushed, report: { ...report, claims: await stillStanding(inEditor, unpushed.claims) } };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const repository = await openRepository(folder).then(placeOf, () => undefined);
    const at = error instanceof FileFault ? { path: error.at.path, line: error.at.line ?? 1 } : undefined;
    return { kind: 'not-checkable', repository, reason: error.message, code: error.code, at };
  }
}

export async function newJournalEntry(folder: string): Promise<EntryToFill> {
  const project = await openProject(folder);
  const entry = (await findUnfinishedEntry(project)) ?? (await composeEntry(project, new Date()));
  return { ...entry, root: project.root, placeholders: Object.values(placeholders) };
}
