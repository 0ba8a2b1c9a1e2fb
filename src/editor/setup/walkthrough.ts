import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { namesOtherWalkthrough } from '../tab-titles.js';
import type { Workbench } from '../workbench.js';

/** Time for the editor to open a tab. Longer would let the wrong page be read. */
const settleMs = 700;

/**
 * The editor reads extensions' walkthroughs only once one is asked for. Meanwhile it opens its welcome page, or a
 * walkthrough of its own under a title such as "Walkthrough: Setup", so it is asked again.
 */
export async function getStarted({ context }: Workbench): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
  await open();
  for (const isFirstLook of [true, false]) {
    await sleep(settleMs);
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    // A walkthrough's tab has no input. One that has means the user has moved on.
    if (tab?.input) return;
    const isMistitled = tab !== undefined && namesOtherWalkthrough(tab.label);
    if (isMistitled) await vscode.window.tabGroups.close(tab);
    if (isMistitled || isFirstLook) await open();
  }
}
