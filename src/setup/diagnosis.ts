import { messageOf, UserError } from '../workspace/user-error.js';

export interface Diagnosis {
  name: 'git' | 'Ollama' | 'model' | 'test command' | 'sandbox';
  status: 'pass' | 'fail' | 'warn' | 'skip';
  message: string;
  /** What the user should do. Every failure and warning has one. */
  next?: string;
  /** The `UserError` code, for a front that offers a button. */
  code?: string;
}

/** A `UserError` ends with its next step, so its last sentence is set apart as that. */
export function failure(name: Diagnosis['name'], error: unknown, fallbackNext: string): Diagnosis {
  const text = messageOf(error).trim();
  if (!(error instanceof UserError)) return { name, status: 'fail', message: text, next: fallbackNext };
  const [, message = text, next = fallbackNext] = /^(.*\.)\s+([A-Z].*)$/s.exec(text) ?? [];
  return { name, status: 'fail', message, next, code: error.code };
}

export function skipped(name: Diagnosis['name'], needs: string): Diagnosis {
  return { name, status: 'skip', message: `Not checked: it needs ${needs}.` };
}
