import type { FixEvent } from '../fix/events.js';
import type { FixResult, Note } from '../fix/result.js';
import { findRoot } from '../workspace/git.js';
import { loadMask, type Mask } from '../workspace/secrets.js';

/**
 * A test's id holds its parameters, which can be secrets. A run keeps ids whole to find its tests again, so they are
 * masked where they are printed. Outside a repository no test runs, and the command says so itself.
 */
export function loadNameMask(command: string | undefined): Promise<Mask> {
  return findRoot(process.cwd()).then(
    (root) => loadMask(root, process.env, command),
    () => (text: string) => text,
  );
}

export function maskEvent(event: FixEvent, mask: Mask): FixEvent {
  if (event.kind === 'attempt') return { ...event, attempt: { ...event.attempt, detail: mask(event.attempt.detail) } };
  if (event.kind !== 'targets') return event;
  return { ...event, tests: event.tests.map((test) => ({ ...test, id: mask(test.id), name: mask(test.name) })) };
}

/** An error's message stays whole: it may name the very path or address that has to be allowed. */
export function maskResult(result: FixResult, mask: Mask): FixResult {
  const maskNote = (note: Note): Note => ({ ...note, message: mask(note.message) });
  const maskAll = (ids: string[]): string[] => ids.map((id) => mask(id));
  return {
    ...result,
    message: result.outcome === 'error' ? result.message : mask(result.message),
    attempts: result.attempts.map((attempt) => ({ ...attempt, detail: mask(attempt.detail) })),
    notes: result.notes.map(maskNote),
    proposals: result.proposals.map(({ proof, notes, ...proposal }) => ({
      ...proposal,
      proof: { ...proof, fixed: maskAll(proof.fixed), stillRed: maskAll(proof.stillRed) },
      notes: notes.map(maskNote),
    })),
  };
}
