import type { Remedy } from '../workspace/remedy.js';

/**
 * One thing that a person lets the tests reach beyond the sandbox. `target` is a path for `read` and `folder`, and a
 * loopback port or a socket's path for `service`.
 */
export type Permission = { kind: 'read' | 'service' | 'folder'; target: string } | { kind: 'network' | 'unconfined' };

/** Ready for a person to read. Both parts are plain text. */
export interface PermissionQuestion {
  title: string;
  detail: string;
}

/** How a front gives permissions. With neither, the answer is no. */
export interface PermissionFront {
  /** Given by flags, for this run alone. Paths are absolute. */
  granted?: readonly Permission[];
  confirm?(question: PermissionQuestion): Promise<boolean>;
}

const unread = 'Code that nobody has read will run in the sandbox';

const consequences: Record<Permission['kind'], string> = {
  read: `The tests may need that. But ${unread.toLowerCase()}, and will see the keys and addresses there.`,
  service: `${unread}, and can change or delete whatever that service holds. Say yes only if it holds test data.`,
  network: `${unread}, and can reach the internet and every service on this machine and its network.`,
  folder: `${unread}, and can change or delete everything in that folder.`,
  unconfined: `This system cannot confine it. ${unread} with all your rights, and can change or delete your files.`,
};

/** The permissions are of one kind. `evidence` is what was refused. */
export function questionFor(permissions: readonly [Permission, ...Permission[]], evidence: string): PermissionQuestion {
  const [first, ...others] = permissions;
  const more = others.map((other) => `, ${targetOf(other)}`).join('');
  const parts = [evidence, consequences[first.kind], 'A yes is kept for this repository.'];
  return { title: `Let the tests ${actionOf(first)}${more}?`, detail: parts.join('\n\n') };
}

/** Completes "the tests may …". */
export function actionOf(permission: Permission): string {
  const target = targetOf(permission);
  return {
    read: `read ${target}`,
    service: `reach the service at ${addressOf(target)}`,
    network: 'use the network',
    folder: `write in ${target}`,
    unconfined: 'run code that is not confined',
  }[permission.kind];
}

/** Tells one permission from another. */
export function keyOf(permission: Permission): string {
  return `${permission.kind} ${targetOf(permission)}`;
}

/** `goal` says what the permission is for. */
export function remedyFor(permission: Permission, goal: string): Remedy {
  return { goal, control: `allow-${permission.kind}`, value: targetOf(permission), isAsked: true };
}

/** Whether a service's target is a loopback port. Any other is a socket's path. */
export function isPort(target: string): boolean {
  return /^\d+$/.test(target);
}

export function addressOf(service: string): string {
  return isPort(service) ? `localhost:${service}` : service;
}

export function targetOf(permission: Permission): string {
  return 'target' in permission ? permission.target : '';
}
