import type { FixEvent } from '../fix/events.js';
import type { FixResult } from '../fix/result.js';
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

export function maskTargets(event: FixEvent, mask: Mask): FixEvent {
  if (event.kind !== 'targets') return event;
  return { ...event, tests: event.tests.map((test) => ({ ...test, id: mask(test.id), name: mask(test.name) })) };
}

export function maskProofs(result: FixResult, mask: Mask): FixResult {
  const maskAll = (ids: string[]): string[] => ids.map((id) => mask(id));
  return {
    ...result,
    proposals: result.proposals.map(({ proof, ...proposal }) => ({
      ...proposal,
      proof: { ...proof, fixed: maskAll(proof.fixed), stillRed: maskAll(proof.stillRed) },
    })),
  };
}
