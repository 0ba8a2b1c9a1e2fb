import type { Mask } from '../workspace/secrets.js';
import type { FixEvent } from './events.js';
import type { AttemptSummary, FixResult, Note } from './result.js';

/** Fronts log these texts. A typed command can set a secret, and a test's id can hold one as a parameter. */
export function maskEvent(event: FixEvent, mask: Mask): FixEvent {
  if (event.kind === 'command') return { ...event, command: mask(event.command) };
  if (event.kind === 'phase') return { ...event, message: mask(event.message) };
  if (event.kind === 'attempt') return { ...event, attempt: maskAttempt(event.attempt, mask) };
  return event;
}

/** Ids stay whole, since tests are found again by them. So does the path or address that has to be allowed. */
export function maskResult(result: FixResult, mask: Mask): FixResult {
  const maskNote = (note: Note): Note => ({ ...note, message: mask(note.message) });
  return {
    ...result,
    message: result.errorCode === 'needs-permission' ? result.message : mask(result.message),
    attempts: result.attempts.map((attempt) => maskAttempt(attempt, mask)),
    notes: result.notes.map(maskNote),
    proposals: result.proposals.map((proposal) => ({ ...proposal, notes: proposal.notes.map(maskNote) })),
  };
}

function maskAttempt(attempt: AttemptSummary, mask: Mask): AttemptSummary {
  return { ...attempt, detail: mask(attempt.detail) };
}
