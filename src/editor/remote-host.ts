import type { FixResult } from '../fix/result.js';
import { isLoopback, withoutCredentials } from '../model/host.js';

/** The host that got the code, where that is another machine. */
export function remoteHostOf({ host, calls }: FixResult['model']): string | undefined {
  return host && calls > 0 && !isLoopback(host) ? withoutCredentials(host) : undefined;
}
