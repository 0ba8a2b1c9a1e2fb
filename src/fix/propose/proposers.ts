import { UserError } from '../../workspace/user-error.js';
import type { Proposer } from './proposer.js';
import { retype } from './retype/retype.js';
import { revert } from './revert/revert.js';
import { rewrite } from './rewrite/rewrite.js';
import { rules } from './rules/rules.js';

/** In the order of their turns. Those that need no model come first, as they can work while it loads. */
export const proposers: readonly Proposer[] = [revert, rules, rewrite, retype];

export const proposerNames: readonly string[] = proposers.map(({ name }) => name);

/** All of them where none is named. */
export function chooseProposers(names: readonly string[] | undefined): readonly Proposer[] {
  const unknown = names?.find((name) => !proposerNames.includes(name));
  if (unknown !== undefined || names?.length === 0) {
    const fault = unknown === undefined ? 'No proposer is named' : `"${unknown}" is no proposer`;
    throw new UserError(`${fault}. Give one or more of ${proposerNames.join(', ')}.`, 'usage');
  }
  return proposers.filter(({ name }) => names?.includes(name) ?? true);
}
