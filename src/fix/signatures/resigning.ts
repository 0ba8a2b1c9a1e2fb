import type { Frame } from '../locate/trace.js';
import { complaintsIn } from '../diagnose/errors/names/complaints.js';
import { followInSource, type StaleLeads } from './stale.js';

/** A signature that the user has changed on purpose, and whose calls in the source a checker finds stale. */
export interface Resigning {
  signatures: Frame[];
  /** The tests that have stale calls too. No patch of the source turns those green, but one that takes the change back. */
  staleTests: string[];
}

export async function findResigning(leads: StaleLeads): Promise<Resigning | undefined> {
  const { failures, codebase } = leads;
  if (!failures.some(({ checker }) => checker)) return undefined;
  // A parameter that its own function still uses went by a slip.
  if (complaintsIn(failures, codebase.files).some(({ kind }) => kind === 'unbound')) return undefined;
  const { followed, unsolved, barred, signatures } = await followInSource(leads);
  if (![...followed, ...unsolved].some(({ isFlagged }) => isFlagged)) return undefined;
  return { signatures, staleTests: [...new Set(barred.map(({ path }) => path))] };
}
