import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Workbench } from '../workbench.js';

const tries = 5;
const tryEveryMs = 500;

/** The editor reads extensions' walkthroughs only once one is asked for, and meanwhile opens its own instead. */
export async function getStarted({ context }: Workbench): Promise<void> {
  for (let tried = 0; tried < tries; tried++) {
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    await sleep(tryEveryMs);
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    // A walkthrough's tab has no input. One that has means the user has moved on.
    if (tried > 0 && (tab?.input || tab?.label.includes('Closed Loop'))) return;
  }
}
