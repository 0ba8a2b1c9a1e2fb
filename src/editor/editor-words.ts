const allowing = '"Fix, allowing test edits or risky calls…"';

/** Each matches the core's own phrase, so that a flag in a quoted test command, such as mocha's `--file`, stays. */
const phrases: [RegExp, string][] = [
  [/\(--allow-(?:test-edits|risky-calls)\)/g, `with ${allowing}`],
  [/\(--test-timeout[^)]*\)/g, '(the setting closedLoop.testTimeoutSeconds)'],
  [/, or name its file with --file\b/g, ' and run "Fix the selection with local model"'],
  [/\bwith --test-command\b/g, 'with "Change test command…"'],
  [/\bwith --model\b/g, 'with "Choose a model…"'],
  [/\bwith --host\b/g, 'with the setting closedLoop.host'],
];

/** The core's messages name the terminal's flags. This names the editor's command or setting in their place. */
export function inEditorWords(message: string): string {
  return phrases.reduce((text, [phrase, words]) => text.replace(phrase, words), message);
}
