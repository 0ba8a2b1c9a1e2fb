/** What a user can set or allow. Each front has its own flag, command or setting for it, and only fronts name those. */
export type Control =
  | 'test-command'
  | 'test-timeout'
  | 'time-limit'
  | 'suspect-file'
  | 'intended'
  | 'server-key'
  | `allow-${'test-edits' | 'risky-calls' | 'read' | 'folder' | 'service' | 'network' | 'unconfined'}`
  | 'forget-permissions';

/** A control that would help. */
export interface Remedy {
  /** The start of a sentence that the front ends, such as "To give the tests longer". */
  goal: string;
  control: Control;
  /** What the control needs, such as a port or a path. */
  value?: string;
  /** Whether a run asks for this permission, so that a yes does as well. */
  isAsked?: boolean;
}

/** Whatever the core says to a user: an error, a result, a notice or a check of the setup. */
export interface Advice {
  message: string;
  remedies?: Remedy[];
}

/** The message, and a sentence for each remedy. `how` gives the front's words, such as "pass --test-timeout". */
export function spellOut({ message, remedies = [] }: Advice, how: (remedy: Remedy) => string): string {
  return [message, ...remedies.map((remedy) => `${remedy.goal}, ${how(remedy)}.`)].filter(Boolean).join(' ');
}

export function names({ remedies = [] }: Advice, control: Control): boolean {
  return remedies.some((remedy) => remedy.control === control);
}
