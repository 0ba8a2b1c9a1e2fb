export interface Persona {
  name: string;
  /** Completes "Look only for …". */
  concern: string;
}

export const panel: readonly Persona[] = [
  { name: 'correctness', concern: 'inputs for which the changed code gives a wrong result' },
  { name: 'security', concern: 'injection, unchecked input, leaked secrets and unsafe calls' },
  { name: 'tests', concern: 'changes that only fit the tests, or that the tests do not cover' },
  { name: 'maintainability', concern: 'unclear, needless or repeated code' },
];

/** All personas share `exhibit`, so it comes first: the server then reads it once. */
export function promptFor({ name, concern }: Persona, exhibit: string): string {
  const task =
    'Review the changed lines. For each real problem, write one short sentence that starts with "Line N:". Give two at most. If you see none, write "No issues."';
  return `${exhibit}\n\n${task}\n\nYou are the ${name} reviewer. Look only for ${concern}.`;
}
