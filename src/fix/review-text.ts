import { placeOf } from '../model/host.js';
import { count, listSome } from '../workspace/wording.js';
import type { FixResult, Proof, Proposal } from './result.js';

export interface ReviewSection {
  title:
    'What it mends' | 'Red to green' | 'Still red' | 'What ran' | 'Notes' | 'Behaviour' | 'Blast radius' | 'Origin';
  lines: string[];
}

/** Fills one line of the review. */
const mostCallersNamed = 5;

const checkResults: Record<Proof['checks'][number]['result'], string> = {
  passed: 'passed',
  'failed-before': 'fails with and without the patch',
  'newly-failed': 'fails with the patch, and passed without it',
  'did-not-run': 'could not start, or timed out, with and without the patch',
};

/** What the tests make of a patch, in a sentence or two. It says "Tests pass" only of a whole suite that is green. */
export function headlineOf(proof: Proof, isPartial: boolean): string {
  const stillRed = proof.stillRed.length > 0 ? ` Still red: ${listSome(proof.stillRed)}.` : '';
  const rest = proof.scope === 'suite' ? '' : ` ${describeScope(proof)}.`;
  if (isPartial)
    return `${isUnproved(proof) ? 'Not proved to be a fix' : 'A partial patch, not a fix'}.${stillRed}${rest}`;
  if (!stillRed && !rest) return 'Tests pass with this patch, in a temp copy.';
  const targets = proof.fixed.length > 1 ? `The ${proof.fixed.length} targets pass` : 'The target passes';
  return `${targets} with this patch, in a temp copy.${stillRed}${rest}`;
}

/** Whether tests that could have stood against the patch have not had their say. */
export function isUnproved({ gap }: Pick<Proof, 'gap'>): boolean {
  return gap !== undefined && gap.kind !== 'cannot-run';
}

/** The review of one proposal, as plain text that both fronts draw. */
export function describeProposal(proposal: Proposal, result: FixResult): ReviewSection[] {
  const { proof } = proposal;
  const sections: ReviewSection[] = [
    { title: 'What it mends', lines: proposal.why ? [proposal.why] : [] },
    { title: 'Red to green', lines: proof.evidence === 'per-test' ? proof.fixed : ['The command now exits with 0.'] },
    { title: 'Still red', lines: proof.stillRed },
    { title: 'What ran', lines: [...describeProof(proof), ...(result.confinement ? [result.confinement] : [])] },
    { title: 'Notes', lines: [...proposal.notes, ...result.notes].map((note) => note.message) },
    { title: 'Behaviour', lines: describeBehaviour(proposal) },
    { title: 'Blast radius', lines: describeBlastRadius(proposal) },
    { title: 'Origin', lines: describeOrigin(proposal, result) },
  ];
  return sections.filter((section) => section.lines.length > 0);
}

function describeScope({ scope, command, runs }: Proof): string {
  if (scope === 'nearest') return 'Only the targets and quick tests beside them have run, not the whole suite';
  if (scope !== 'command')
    return `Only the targets' ${scope === 'files' ? 'files have' : 'package has'} run, not the whole suite`;
  const isPart = !runs.some(({ extent }) => extent.whole);
  return isPart ? `Only "${command}" has run` : 'Not every test is known to have run';
}

function describeProof(proof: Proof): string[] {
  const { runs, scope, gap, checks } = proof;
  return [
    ...runs.flatMap(({ command, evidence, tests }) => {
      // A command that only checks types has its line among the checks.
      if (evidence === 'per-test' && checks.length > 0 && Object.values(tests).every((amount) => amount === 0))
        return [];
      const counts = `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`;
      return [command, `${evidence === 'per-test' ? counts : 'Judged by its exit code'}, in a temp copy`];
    }),
    ...(scope === 'suite' ? [] : [describeScope(proof)]),
    ...(gap ? [gap.message] : []),
    ...checks.map((check) => `${check.command}: ${checkResults[check.result]}`),
  ];
}

function describeBehaviour({ behaviour }: Proposal): string[] {
  if (!behaviour) return [];
  const { compared, changed, calls } = behaviour;
  const tally = `It changes ${changed || 'none'} of ${count(compared, 'call')} near the tests' own`;
  return [tally, ...calls.map(({ message }) => message)];
}

function describeBlastRadius({ blastRadius, changes }: Proposal): string[] {
  const { linesAdded, linesRemoved, symbols, signatures, callers } = blastRadius;
  const created = changes.filter(({ before }) => !before).map(({ path }) => path);
  const places = callers.map((caller) => `${caller.symbol} (${caller.path}:${caller.line})`);
  return [
    `${count(linesAdded, 'line')} added, ${linesRemoved} removed`,
    ...created.map((path) => `Creates ${path}`),
    ...symbols
      .filter(({ path }) => !created.includes(path))
      .map(({ path, symbol, isNew }) => `${isNew ? 'Adds' : 'Changes'} ${symbol} in ${path}`),
    ...signatures.map(({ before, after }) => `Signature: ${before} → ${after}`),
    places.length > 0 ? `Used by ${listSome(places, mostCallersNamed)}` : 'No use found outside the tests',
  ];
}

function describeOrigin({ proposer, method, attempt }: Proposal, { model }: FixResult): string[] {
  const origin = attempt > 0 ? `Attempt ${attempt}, by ${proposer}: ${method}` : `From ${method}`;
  if (!model.host || model.calls === 0) return [origin];
  const place = placeOf(model.host, model.server);
  return [origin, `${count(model.calls, 'call')} to ${model.name ?? 'the model'} ${place}`];
}
