import * as vscode from 'vscode';
import { atLine } from '../documents.js';
import { uriOf } from '../folders.js';
import { runJob } from '../run-job.js';
import type { Workbench } from '../workbench.js';
import { verdictOf } from './run-rows.js';

/** Opens the diff, with the test output beside it. They have a scheme of their own, so neither carries Apply. */
export async function openAttempt({ runs }: Workbench, number: number): Promise<void> {
  const event = runs.state?.attempts.find(({ attempt }) => attempt.number === number);
  if (!event) return;
  const { attempt, changes, output } = event;
  const verdict = verdictOf(attempt.result);
  const { One, Two } = vscode.ViewColumn;
  if (changes.length > 0) {
    const texts = await runJob('texts', changes);
    await runs.documents.showDiff(texts, `attempt ${number}: ${verdict}`, { viewColumn: One, preserveFocus: true });
  }
  const text = `Attempt ${number} (${attempt.proposer}): ${verdict}\n${attempt.detail}\n\n${output || 'No test ran.'}`;
  await runs.documents.showText(`Attempt ${number}.log`, text, changes.length > 0 ? Two : One);
}

export async function openPlace(_: Workbench, folder: string, file: string, line: number): Promise<void> {
  const uri = await uriOf(await runJob('root', folder), file);
  await vscode.window.showTextDocument(uri, { selection: atLine(line) });
}
