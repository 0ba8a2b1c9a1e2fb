import { spellOut, type Advice, type Control } from '../workspace/remedy.js';

/** Any other control is the flag of its name. A remedy's value follows the words. */
const controls: Partial<Record<Control, string>> = {
  'test-command': 'set "testCommand" in .closed-loop.json, or pass --test-command',
  'suspect-file': 'name its file with --file',
  'server-key': 'set CLOSED_LOOP_API_KEY',
  'forget-permissions': 'delete',
};

export function withFlags(advice: Advice): string {
  return spellOut(advice, ({ control, value, isAsked }) =>
    [isAsked && 'answer yes on a terminal, or', controls[control] ?? `pass --${control}`, value]
      .filter(Boolean)
      .join(' '),
  );
}
