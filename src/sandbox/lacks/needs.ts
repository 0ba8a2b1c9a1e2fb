import path from 'node:path';
import type { RunProblem } from '../../runners/test-run.js';
import { within } from '../../workspace/paths.js';
import { actionOf, addressOf, type Permission, type Permissions, remedyFor } from '../permission.js';
import type { Prepared } from '../prepare.js';
import { folderOf, type Refusal } from './refusals.js';

/** Something that tests must be allowed, and what showed it, as a sentence. */
export interface Need {
  permission: Permission;
  evidence: string;
}

/** Below this, only root can listen, so a run's own loopback cannot offer the port. */
const lowestFreePort = 1024;

/** What would lift a refusal, or the stop for one that no permission may lift. */
export function needFor({ kind, target }: Refusal, prepared: Prepared): Need | RunProblem {
  const { copy, confinement, home } = prepared;
  if (kind === 'network') {
    return { permission: { kind }, evidence: `The tests were refused the network${target && ` (${target})`}.` };
  }
  if (kind === 'service') {
    const isReserved = Number(target) < lowestFreePort && confinement.wall?.hasNamespaces && process.getuid?.() !== 0;
    const evidence = `The tests were refused a connection to ${addressOf(target)}.`;
    return { permission: isReserved ? { kind: 'network' } : { kind, target }, evidence };
  }
  if (kind === 'move') {
    const message =
      'The tests rename or link a file between the project and a folder outside it, which the sandbox keeps on another ' +
      'file system (EXDEV). Have them use the temp folder that TMPDIR names, or copy the file.';
    return { kind: 'workspace-only-path', message };
  }
  if (!target) {
    const message =
      'The tests were refused a write outside the sandbox, and their error does not name the path. ' +
      'Have them write in the temp folder.';
    return needsFolder(message, 'To allow their folder');
  }
  const folder = folderOf(target);
  const isAllowable = mayBeAllowed(folder, prepared);
  // Nobody is asked for the whole of their home folder, or of their disk.
  if (isAllowable && (within(folder, home.real) !== undefined || folder === path.parse(folder).root)) {
    const message =
      `The tests were refused a write to ${target}, which would take leave to change all of ${folder}. Have them write ` +
      'below the folder that HOME or TMPDIR names.';
    return needsFolder(message, 'To allow a folder that you make for them');
  }
  const evidence = `The tests were refused a write to ${target}.`;
  if (isAllowable) return { permission: { kind: 'folder', target: folder }, evidence };
  const message =
    `The tests write to the workspace's own ${within(copy.root, target) || path.basename(target)} by its absolute path, ` +
    'and no run may change the workspace. Make that path relative.';
  return { kind: 'workspace-only-path', message };
}

/** The stop after a no, or where nobody could be asked. */
export function unmet({ permission, evidence }: Need, permissions: Permissions): RunProblem {
  const remedies = [remedyFor(permission, `To let them ${actionOf(permission)}, with code that nobody has read`)];
  if (permissions.hasKeptNo(permission)) {
    remedies.push({
      goal: 'Your no is kept: to be asked again',
      control: 'forget-permissions',
      value: permissions.store,
    });
  }
  const message = `${evidence} So they may be red only in the sandbox, and nothing can be proved.`;
  return { kind: 'needs-permission', message, remedies };
}

/** Whether a person may be asked to let tests write in a folder: never in one that holds the workspace's source. */
export function mayBeAllowed(folder: string, { copy: { root }, snapshot: { files } }: Prepared): boolean {
  const inside = within(root, folder);
  if (inside === undefined) return true;
  return inside !== '' && inside.split('/')[0] !== '.git' && !files.some((file) => file.startsWith(`${inside}/`));
}

function needsFolder(message: string, goal: string): RunProblem {
  return { kind: 'needs-permission', message, remedies: [{ goal, control: 'allow-folder' }] };
}
