import type { TestResult } from '../runners/test-run.js';
import type { Mask } from '../workspace/mask.js';
import type { FixEvent } from './events.js';
import type { FixFront } from './request.js';
import type { AttemptSummary, FixResult, Note, Proposal } from './result.js';

/** Fronts show and log these texts. A typed command can set a secret, and a test's id can hold one as a parameter. */
export function maskFront(front: FixFront, mask: Mask): FixFront {
  const { chooseTargets } = front;
  return {
    ...front,
    report: (event) => front.report(maskEvent(event, mask)),
    // The ids are the answer, and are not shown.
    chooseTargets: chooseTargets && ((red) => chooseTargets(red.map((test) => ({ ...test, name: mask(test.name) })))),
  };
}

/** The path or address that has to be allowed stays whole. */
export function maskResult(result: FixResult, mask: Mask): FixResult {
  const maskNote = (note: Note): Note => ({ ...note, message: mask(note.message) });
  const maskIds = (ids: string[]): string[] => ids.map((id) => mask(id));
  const maskProposal = ({ proof, notes, ...proposal }: Proposal): Proposal => ({
    ...proposal,
    proof: { ...proof, fixed: maskIds(proof.fixed), stillRed: maskIds(proof.stillRed) },
    notes: notes.map(maskNote),
  });
  return {
    ...result,
    message: result.errorCode === 'needs-permission' ? result.message : mask(result.message),
    attempts: result.attempts.map((attempt) => maskAttempt(attempt, mask)),
    notes: result.notes.map(maskNote),
    proposals: result.proposals.map(maskProposal),
  };
}

function maskEvent(event: FixEvent, mask: Mask): FixEvent {
  if (event.kind === 'command') return { ...event, command: mask(event.command) };
  if (event.kind === 'phase') return { ...event, message: mask(event.message) };
  if (event.kind === 'attempt') return { ...event, attempt: maskAttempt(event.attempt, mask) };
  if (event.kind === 'targets') return { ...event, tests: event.tests.map((test) => maskTest(test, mask)) };
  return event;
}

function maskTest(test: TestResult, mask: Mask): TestResult {
  return { ...test, id: mask(test.id), name: mask(test.name) };
}

function maskAttempt(attempt: AttemptSummary, mask: Mask): AttemptSummary {
  return { ...attempt, detail: mask(attempt.detail) };
}
