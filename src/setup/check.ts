import type { Advice } from '../workspace/remedy.js';
import { type ErrorCode, messageOf, UserError } from '../workspace/user-error.js';

export interface SetupCheck extends Advice {
  name: 'git' | 'Ollama' | 'model' | 'test command' | 'sandbox';
  status: 'pass' | 'fail' | 'warn' | 'skip';
  /** What the user should do. Every failure and warning has this, or remedies. */
  next?: string;
  /** The `UserError` code, for a front that offers a button. */
  code?: ErrorCode;
}

/** A `UserError` ends with its next step, so its last sentence is set apart as that. */
export function failure(name: SetupCheck['name'], error: unknown, fallbackNext: string): SetupCheck {
  const text = messageOf(error).trim();
  if (!(error instanceof UserError)) return { name, status: 'fail', message: text, next: fallbackNext };
  if (error.remedies) return { name, status: 'fail', message: text, remedies: error.remedies, code: error.code };
  const [, message = text, next = fallbackNext] = /^(.*\.)\s+([A-Z].*)$/s.exec(text) ?? [];
  return { name, status: 'fail', message, next, code: error.code };
}

export function skipped(name: SetupCheck['name'], needs: string): SetupCheck {
  return { name, status: 'skip', message: `Not checked: it needs ${needs}.` };
}

/** The check with its remedies as a part of `next`, in the words of a front. */
export function worded({ remedies, ...check }: SetupCheck, spell: (advice: Advice) => string): SetupCheck {
  return remedies ? { ...check, next: spell({ message: check.next ?? '', remedies }) } : check;
}
