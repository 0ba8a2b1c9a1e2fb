import * as vscode from 'vscode';
import type { AttemptResult, Diagnosis } from '../../fix/result.js';
import { headingOf } from '../../runners/test-run.js';
import { shortened } from '../../workspace/wording.js';
import { currentFolder } from '../folders.js';
import type { Button } from '../notification.js';
import { firstLine } from '../plain-text.js';
import { section, type Row } from '../rows.js';
import type { TestCommands } from '../test-commands.js';
import type { AttemptEvent, RunState } from './run-state.js';

/** The editor redraws every row after each attempt, so long lists are cut. The log has all attempts. */
const shown = { targets: 50, suspects: 5, attempts: 200, failureCharacters: 1000 };
/** Three rows, which leave the cause in sight above a review. */
const longestError = 100;

const verdicts: Record<AttemptResult, { words: string; icon: string }> = {
  passed: { words: 'tests pass', icon: 'pass' },
  partial: { words: 'some tests pass', icon: 'warning' },
  'still-red': { words: 'still red', icon: 'error' },
  'broke-tests': { words: 'broke other tests', icon: 'error' },
  'timed-out': { words: 'timed out', icon: 'watch' },
  unproven: { words: 'unproven', icon: 'warning' },
  flaky: { words: 'flaky', icon: 'warning' },
  'no-code': { words: 'no code', icon: 'circle-slash' },
  'cut-short': { words: 'cut short', icon: 'circle-slash' },
  unchanged: { words: 'unchanged', icon: 'circle-slash' },
  repeat: { words: 'a repeat', icon: 'circle-slash' },
  'syntax-error': { words: 'does not parse', icon: 'circle-slash' },
  refused: { words: 'refused', icon: 'shield' },
};

export async function runRows(state: RunState | undefined, testCommands: TestCommands): Promise<Row[]> {
  if (!state) {
    const folder = currentFolder();
    if (!folder) return [];
    const fix = { title: 'Fix with local model', command: 'closedLoop.fix' };
    const start = { id: 'start', label: fix.title, icon: 'play', onClick: fix };
    const diagnose = { title: 'Diagnose failing tests', command: 'closedLoop.diagnose' };
    const ask = { id: 'diagnose', label: diagnose.title, description: 'no model', icon: 'search', onClick: diagnose };
    return [start, ask, commandRow((await testCommands.of(folder))?.command, folder)];
  }
  const { targets, suspects, attempts, start } = state;
  return [
    ...(state.diagnosis ? diagnosisRows(state.diagnosis, start.folder) : []),
    ...state.nextSteps.map((onClick) => ({
      id: `step ${onClick.title}`,
      label: onClick.title,
      icon: 'arrow-right',
      onClick,
    })),
    ...(state.confinement ? [{ id: 'confinement', label: state.confinement, icon: 'shield' }] : []),
    ...(state.command ? [commandRow(state.command, start.folder)] : []),
    ...state.notices.map((label, index) => ({ id: `notice ${index}`, label, icon: 'info' })),
    ...section(
      headingOf(targets),
      targets.slice(0, shown.targets).map((test, index) => ({
        id: `test ${index}`,
        label: test.name,
        description: test.checker ? `${test.file}:${test.line} · ${test.checker}` : test.file,
        tooltip: test.failure?.slice(0, shown.failureCharacters),
        icon: test.checker ? 'symbol-interface' : 'beaker',
        onClick: test.file ? openPlace(start.folder, test.file, test.line) : undefined,
      })),
      `${targets.length}`,
    ),
    ...section(
      'Suspects',
      suspects.slice(0, shown.suspects).map(({ symbol, path, line, reason }, rank) => ({
        id: `suspect ${rank}`,
        label: symbol,
        description: `${path}:${line} · ${reason}`,
        icon: 'symbol-method',
        onClick: openPlace(start.folder, path, line),
      })),
      suspects.length > shown.suspects ? `first ${shown.suspects} of ${suspects.length}` : undefined,
    ),
    ...section('Attempts', attempts.slice(-shown.attempts).reverse().map(attemptRow), `${attempts.length}`),
  ];
}

export function verdictOf(result: AttemptResult): string {
  return verdicts[result].words;
}

function diagnosisRows({ error, cause }: Diagnosis, folder: string): Row[] {
  const errorText = shortened(error.text, longestError);
  const change = [cause.message, cause.change?.slice(0, shown.failureCharacters)].filter(Boolean).join('\n\n');
  return [
    { ...error, title: 'Error', icon: 'error', text: errorText, tooltip: error.text },
    { ...cause, title: 'Cause', icon: 'git-commit', text: cause.message, tooltip: change },
  ].flatMap(({ title, icon, text, tooltip, path, line }) => {
    const onClick = path ? openPlace(folder, path, line) : undefined;
    return [
      { id: title, label: title, description: path && `${path}:${line ?? 1}`, icon, tooltip, onClick },
      { id: `${title} text`, label: text, icon: 'blank', tooltip, onClick },
    ];
  });
}

function commandRow(command: string | undefined, folder: string): Row {
  return {
    id: 'command',
    label: command ?? 'None found',
    description: 'test command',
    tooltip: `${command ?? 'No test command was found.'}\nClick to change it.`,
    icon: 'terminal',
    onClick: { title: 'Change test command', command: 'closedLoop.changeTestCommand', args: [vscode.Uri.file(folder)] },
  };
}

function attemptRow({ attempt }: AttemptEvent): Row {
  const { words, icon } = verdicts[attempt.result];
  return {
    id: `attempt ${attempt.number}`,
    label: `${attempt.number}. ${attempt.proposer}`,
    description: firstLine(attempt.detail) || words,
    state: words,
    icon,
    onClick: { title: 'Open attempt', command: 'closedLoop.openAttempt', args: [attempt.number] },
  };
}

function openPlace(folder: string, file: string, line = 1): Button {
  return { title: 'Open', command: 'closedLoop.openPlace', args: [folder, file, line] };
}
