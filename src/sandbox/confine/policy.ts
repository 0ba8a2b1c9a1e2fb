import { within } from '../../workspace/paths.js';

/** A real folder, and whether a run may write in it. */
export interface Access {
  path: string;
  isWritable: boolean;
}

/** What one run may reach. Every layer is made from this. */
export interface RunPolicy {
  /** Outer folders first. The innermost one that holds a path decides, and what none holds is read-only. */
  access: Access[];
  hasNetwork: boolean;
  /** The ports and sockets of the services that were allowed. */
  services: string[];
}

/** What the system offers to confine a process and all that it starts. */
export interface Wall {
  name: string;
  /** Whether a run has a loopback and a `/tmp` of its own. */
  hasNamespaces: boolean;
  /** The words to put before a command. */
  prefix(policy: RunPolicy, cwd: string): Promise<string[]>;
}

export function accessOf(writable: readonly string[], readOnly: readonly string[]): Access[] {
  const guarded = readOnly.filter((folder) => writable.some((open) => within(open, folder) !== undefined));
  return [
    ...writable.map((path) => ({ path, isWritable: true })),
    ...guarded.map((path) => ({ path, isWritable: false })),
  ].sort((a, b) => a.path.length - b.path.length);
}

export function isWritable({ access }: RunPolicy, file: string): boolean {
  return access.findLast(({ path }) => within(path, file) !== undefined)?.isWritable ?? false;
}
