import { summariseOpinion } from '../fix/opinion/opinion-text.js';
import type { Opinion } from '../fix/opinion/opinion.js';
import type { Diagnosis, FixResult, Proposal } from '../fix/result.js';
import { withFlags } from './remedies.js';

/** What `fix --json` prints. The best proposal stands at the top level, and the others under `alternatives`. */
export function fixJson(result: FixResult, command: string | undefined, opinion?: Opinion): object {
  const [best, ...others] = result.proposals;
  return {
    ...diagnoseJson(result, command),
    ...(best ? proposalJson(best) : { patch: '', patchEncoding: 'utf8' }),
    suspects: result.suspects,
    attempts: result.attempts,
    notes: [...(best?.notes ?? []), ...result.notes],
    review: opinion && { message: summariseOpinion(opinion), ...opinion },
    alternatives: others.map(proposalJson),
    model: result.model,
  };
}

/** What `diagnose --json` prints. */
export function diagnoseJson(result: FixResult, command: string | undefined): object {
  return {
    version: 1,
    outcome: result.outcome,
    message: withFlags(result),
    errorCode: result.errorCode,
    diagnosis: result.diagnosis ? diagnosisJson(result.diagnosis) : null,
    evidence: result.evidence,
    command,
    confinement: result.confinement,
    root: result.root,
    notes: result.notes,
    seconds: Math.round(result.durationMs / 100) / 10,
  };
}

/** Every key is there, with `null` for what is not known. */
function diagnosisJson({ summary, error, cause }: Diagnosis): object {
  const { kind, path = null, line = null, commit = null, message, change = null } = cause;
  return {
    summary,
    error: { path: error.path ?? null, line: error.line ?? null, text: error.text },
    cause: { kind, path, line, commit, message, change },
  };
}

function proposalJson(proposal: Proposal): object {
  const { patch, patchEncoding, changes, proposer, attempt, why, proof, blastRadius, behaviour, notes } = proposal;
  const files = changes.map((change) => change.path);
  return { patch, patchEncoding, files, proposer, attempt, why, proof, blastRadius, behaviour, notes };
}
