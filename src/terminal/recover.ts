import { recoverApplies } from '../patch/apply.js';
import { inert } from './text.js';

export async function recoverHere(): Promise<void> {
  for (const message of await recoverApplies(process.cwd())) process.stderr.write(`closed-loop: ${inert(message)}\n`);
}
