import { summariseOpinion } from '../fix/opinion/opinion-text.js';
import type { Opinion } from '../fix/opinion/opinion.js';
import type { FixResult, Proposal } from '../fix/result.js';
import { withFlags } from './remedies.js';

/** What `fix --json` prints. The best proposal stands at the top level, and the others under `alternatives`. */
export function fixJson(result: FixResult, command: string | undefined, opinion?: Opinion): object {
  const [best, ...others] = result.proposals;
  return {
    version: 1,
    outcome: result.outcome,
    message: withFlags(result),
    errorCode: result.errorCode,
    ...(best ? proposalJson(best) : { patch: '', patchEncoding: 'utf8' }),
    evidence: result.evidence,
    command,
    confinement: result.confinement,
    root: result.root,
    suspects: result.suspects,
    attempts: result.attempts,
    notes: [...(best?.notes ?? []), ...result.notes],
    review: opinion && { message: summariseOpinion(opinion), ...opinion },
    alternatives: others.map(proposalJson),
    model: result.model,
    seconds: Math.round(result.durationMs / 100) / 10,
  };
}

function proposalJson(proposal: Proposal): object {
  const { patch, patchEncoding, changes, proposer, attempt, proof, blastRadius, notes } = proposal;
  const files = changes.map((change) => change.path);
  return { patch, patchEncoding, files, proposer, attempt, proof, blastRadius, notes };
}
