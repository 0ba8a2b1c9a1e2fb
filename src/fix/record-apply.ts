import { fingerprintWorkspace } from '../workspace/fingerprint.js';
import { recordReceipt } from '../workspace/receipts.js';
import type { Proof } from './result.js';

interface Applied {
  root: string;
  proof: Proof;
  patchedFiles: string[];
}

/** Keeps an applied patch's proof as a receipt. Where none vouches for the workspace as it is now, it gives the reason. */
export async function recordApply({ root, proof, patchedFiles }: Applied): Promise<string | undefined> {
  const { command, tests, fingerprint, green, scope } = proof;
  // A red package makes the suite red, but a green one says nothing of the rest.
  if (green && scope === 'package') return "Only the targets' package has run, so no receipt was recorded.";
  const outcome = green ? 'green' : 'red';
  await recordReceipt(root, { source: 'apply', command, outcome, tests, fingerprint, patchedFiles });
  const isSame = (await fingerprintWorkspace(root)) === fingerprint;
  return isSame ? undefined : 'Other files have changed since the tests ran.';
}
