import { spellOut, type Advice, type Control } from '../workspace/remedy.js';

/** A remedy's value follows these words. */
const controls: Record<Control, string> = {
  'test-command': 'set "testCommand" in .closed-loop.json, or pass --test-command',
  'test-timeout': 'pass --test-timeout',
  'suspect-file': 'name its file with --file',
  'allow-test-edits': 'pass --allow-test-edits',
  'allow-risky-calls': 'pass --allow-risky-calls',
  'allow-read': 'pass --allow-read',
  'allow-folder': 'pass --allow-folder',
  'allow-service': 'pass --allow-service',
  'allow-network': 'pass --allow-network',
  'allow-unconfined': 'pass --allow-unconfined',
  'forget-permissions': 'delete',
};

export function withFlags(advice: Advice): string {
  return spellOut(advice, ({ control, value, isAsked }) =>
    [isAsked && 'answer yes on a terminal, or', controls[control], value].filter(Boolean).join(' '),
  );
}
