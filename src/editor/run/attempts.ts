import * as vscode from 'vscode';
import { uriOf } from '../folders.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';
import { attemptRowId, verdictOf } from './run-rows.js';
import type { AttemptEvent } from './run-state.js';

/** An attempt has a scheme of its own, so its diff never carries the Apply button. */
export async function openAttempt(workbench: Workbench, row: { id: string }): Promise<void> {
  const event = attemptOf(workbench, row);
  if (!event) return;
  if (event.changes.length === 0) return openAttemptOutput(workbench, row);
  const caption = `attempt ${event.attempt.number}: ${verdictOf(event.attempt.result)}`;
  await workbench.runs.documents.showDiff(await runJob('texts', event.changes), caption, { preview: true });
}

export async function openAttemptOutput(workbench: Workbench, row: { id: string }): Promise<void> {
  const event = attemptOf(workbench, row);
  if (!event) return;
  const { number, proposer, result, detail } = event.attempt;
  const text = `Attempt ${number} (${proposer}): ${verdictOf(result)}\n${detail}\n\n${event.output || 'No test ran.'}`;
  await workbench.runs.documents.showText(`Attempt ${number}.log`, text);
}

export async function openPlace(_: Workbench, folder: string, file: string, line: number): Promise<void> {
  const uri = await uriOf(await runJob('root', folder), file);
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(line - 1, 0, line - 1, 0) });
}

function attemptOf({ runs }: Workbench, row: { id: string }): AttemptEvent | undefined {
  return runs.state?.attempts.find((event) => attemptRowId(event.attempt.number) === row.id);
}
