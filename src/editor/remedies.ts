import { spellOut, type Advice, type Control } from '../workspace/remedy.js';

const fixAllowing = 'run "Fix, allowing test edits or risky calls…"';
const answerYes = 'choose "Allow" when a run asks';

const controls: Record<Control, string> = {
  'test-command': 'set "testCommand" in .closed-loop.json, or run "Change test command…"',
  'test-timeout': 'raise the setting closedLoop.testTimeoutSeconds',
  'time-limit': 'raise the setting closedLoop.timeLimitSeconds',
  'suspect-file': 'select it and run "Fix the selection with local model"',
  intended: 'run "Keep my change and update the tests"',
  'server-key': `run "Set the model server's key…"`,
  'allow-test-edits': fixAllowing,
  'allow-risky-calls': fixAllowing,
  'allow-read': answerYes,
  // The editor can grant only a folder that a run asks for.
  'allow-folder': 'use the closed-loop command, which has --allow-folder',
  'allow-service': answerYes,
  'allow-network': answerYes,
  'allow-unconfined': answerYes,
  'forget-permissions': 'run "Forget permissions"',
};

export function withCommands(advice: Advice): string {
  return spellOut(advice, ({ control, isAsked }) => (isAsked ? answerYes : controls[control]));
}
