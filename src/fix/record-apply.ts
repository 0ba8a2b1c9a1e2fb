import { fingerprintWorkspace } from '../workspace/fingerprint.js';
import { recordReceipt } from '../workspace/receipts.js';
import type { Proof } from './result.js';

interface Applied {
  root: string;
  proof: Proof;
  patchedFiles: string[];
}

/** Keeps an applied patch's proof as a receipt for each command. Where none vouches for the workspace as it is now, it gives the reason. */
export async function recordApply({ root, proof, patchedFiles }: Applied): Promise<string | undefined> {
  const { runs, fingerprint } = proof;
  for (const { command, extent, tests, green } of runs) {
    const outcome = green ? 'green' : 'red';
    await recordReceipt(root, { source: 'apply', command, extent, outcome, tests, fingerprint, patchedFiles });
  }
  const isSame = (await fingerprintWorkspace(root)) === fingerprint;
  return isSame ? undefined : 'Other files have changed since the tests ran.';
}
