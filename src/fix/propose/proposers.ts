import type { ProposerName } from '../request.js';
import type { Proposer } from './proposer.js';
import { retype } from './retype/retype.js';
import { rewrite } from './rewrite/rewrite.js';
import { rules } from './rules/rules.js';

/** In the order of a round: `rules` works while the model loads, and `rewrite` has the model's first turn. */
export const proposers: [ProposerName, Proposer][] = [
  ['rules', rules],
  ['rewrite', rewrite],
  ['retype', retype],
];
