import path from 'node:path';
import type { Permission } from '../sandbox/permission.js';
import { realPathOf } from '../workspace/paths.js';

/** The flags that give a script's yes, for one run. */
export interface PermissionFlags {
  allowNetwork?: boolean;
  allowService?: string[];
  allowFolder?: string[];
  allowRead?: string[];
  allowUnconfined?: boolean;
}

export function grantedBy(flags: PermissionFlags): Permission[] {
  const absolute = (given: string): string => realPathOf(path.resolve(given));
  const portOrSocket = (given: string): string => (/^\d+$/.test(given) ? given : absolute(given));
  return [
    ...(flags.allowNetwork ? [{ kind: 'network' } as const] : []),
    ...(flags.allowUnconfined ? [{ kind: 'unconfined' } as const] : []),
    ...(flags.allowService ?? []).map((given) => ({ kind: 'service', target: portOrSocket(given) }) as const),
    ...(flags.allowFolder ?? []).map((given) => ({ kind: 'folder', target: absolute(given) }) as const),
    ...(flags.allowRead ?? []).map((given) => ({ kind: 'read', target: absolute(given) }) as const),
  ];
}
