import type { ServerName } from '../model/server.js';
import type { Advice } from '../workspace/remedy.js';
import { type ErrorCode, messageOf, UserError } from '../workspace/user-error.js';

export interface SetupCheck extends Advice {
  /** Where no server answers, its check is called Ollama. */
  name: 'git' | ServerName | 'model' | 'test command' | 'sandbox';
  status: 'pass' | 'fail' | 'warn' | 'skip';
  /** What the user should do. Every failure and warning has this, or remedies. */
  next?: string;
  /** The `UserError` code, for a front that offers a button. */
  code?: ErrorCode;
}

export function failure(name: SetupCheck['name'], error: unknown, fallbackNext: string): SetupCheck {
  if (!(error instanceof UserError)) return { name, status: 'fail', message: messageOf(error), next: fallbackNext };
  const { words, remedies, code } = error;
  const [message, next] = typeof words === 'string' ? [words, 'Mend that, then check again.'] : words;
  return { name, status: 'fail', message, next: remedies ? undefined : next, remedies, code };
}

export function skipped(name: SetupCheck['name'], needs: string): SetupCheck {
  return { name, status: 'skip', message: `Not checked: it needs ${needs}.` };
}

/** The check with its remedies as a part of `next`, in the words of a front. */
export function worded({ remedies, ...check }: SetupCheck, spell: (advice: Advice) => string): SetupCheck {
  return remedies ? { ...check, next: spell({ message: check.next ?? '', remedies }) } : check;
}
