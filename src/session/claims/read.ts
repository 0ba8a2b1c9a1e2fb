import { FileFault } from '../../workspace/user-error.js';
import { readBlocks, type Block } from '../journal/blocks.js';
import { limits } from '../records.js';
import { commitClaimsOf, type CommitClaim } from './commits.js';
import { fileClaimsOf, type FileClaim } from './files.js';
import { statementsOf, type Claim, type Voice } from './statements.js';
import { testClaimOf } from './tests.js';

export interface Claims {
  files: FileClaim[];
  commits: CommitClaim[];
  tests?: Claim;
}

/** "feat(cart): ", "[cart] " or "cart: " at the head of a commit's subject, or of one that a squash has gathered. */
const subjectPrefix = /(?<=^|\n\n\* )(?:\[[^\]\n]{1,40}\] |[\w/-]{1,40}(?:\([^()\n]{0,60}\))?!?: )/g;

/** The claims of a text that is no journal entry. `name` stands for it in an error. */
export function readClaims(text: string, name: string, voice: Voice): { blocks: Block[]; claims: Claims } {
  if (text.length > limits.entryCharacters || text.split('\n').length > limits.entryLines) {
    const size = `${limits.entryCharacters / 1024} KB or ${limits.entryLines} lines`;
    throw new FileFault({ path: name }, `is over the limit of ${size}. Leave logs out of it.`, 'too-large');
  }
  const blocks = readBlocks(voice === 'commit' ? text.replace(subjectPrefix, '') : text, name, 1);
  const statements = statementsOf({ blocks, named: new Map() }, voice);
  const claims = {
    files: fileClaimsOf(statements),
    commits: commitClaimsOf(statements),
    tests: testClaimOf(statements),
  };
  return { blocks, claims };
}
