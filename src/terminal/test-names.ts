import { findRoot } from '../workspace/git.js';
import type { Mask } from '../workspace/mask.js';
import { loadMask } from '../workspace/secrets.js';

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
