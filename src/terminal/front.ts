import path from 'node:path';
import type { Permission, PermissionFront } from '../sandbox/permission.js';
import { realPathOf } from '../workspace/paths.js';
import { interruptible } from './interrupt.js';
import { Keyboard } from './keyboard.js';

/** What every command that runs tests takes. The `allow` flags give a script's yes, for one run. */
export interface TestFlags {
  testCommand?: string;
  /** In milliseconds. */
  testTimeout?: number;
  json?: boolean;
  allowNetwork?: boolean;
  allowService?: string[];
  allowFolder?: string[];
  allowRead?: string[];
  allowUnconfined?: boolean;
}

export interface TerminalFront extends PermissionFront {
  cancel: AbortSignal;
  /** Only where a person is there to read a question and to answer it. */
  keyboard?: Keyboard;
}

/** Runs such a command with its cancel, its permissions and its way to ask. */
export function withFront(
  flags: TestFlags & { readsStdin?: boolean },
  command: (front: TerminalFront) => Promise<number>,
): Promise<number> {
  const canAsk = process.stdin.isTTY && process.stdout.isTTY && !flags.json && !flags.readsStdin;
  return interruptible((cancel) => {
    const keyboard = canAsk ? new Keyboard(cancel) : undefined;
    const front = { cancel, keyboard, granted: grantedBy(flags), confirm: keyboard?.confirm.bind(keyboard) };
    return command(front).finally(() => keyboard?.close());
  });
}

function grantedBy(flags: TestFlags): Permission[] {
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
