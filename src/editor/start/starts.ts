import { stat } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { FixRequest } from '../../fix/request.js';
import { UserError } from '../../workspace/user-error.js';
import { chooseFolder, folderOf, isInside, realPathOf } from '../folders.js';
import type { Notification } from '../notification.js';
import { runJob } from '../run-job.js';
import { diagnose } from '../run/diagnose.js';
import { fix } from '../run/fix.js';
import type { Start } from '../settings.js';
import type { Workbench } from '../workbench.js';

type Started = Promise<Notification | undefined>;
/** The Test Explorer and the gutter pass test items, and a failure message passes `{ test, message }`. */
type TestTarget = vscode.TestItem | { test?: vscode.TestItem };

export async function fixFolder(workbench: Workbench, resource?: unknown): Started {
  const start = await startFromEditor(resource);
  return start && fix(workbench, start);
}

export async function fixSelection(workbench: Workbench, uri?: unknown, range?: unknown): Started {
  const editor = vscode.window.activeTextEditor;
  const file = uri instanceof vscode.Uri ? uri : editor?.document.uri;
  const lines = range instanceof vscode.Range ? range : editor?.selection;
  if (file?.scheme !== 'file' || !lines) throw new UserError('Select the code that you suspect, in a saved file.');
  return fix(workbench, { folder: folderOf(file), selection: await selectionOf(file, lines) });
}

export async function fixTestAtCursor(workbench: Workbench): Started {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') throw new UserError('Put the cursor in a test, in a saved file.');
  const { uri } = editor.document;
  return fix(workbench, { folder: folderOf(uri), tests: [await placeOf(uri, editor.selection.active.line)] });
}

export async function fixTestItems(workbench: Workbench, ...targets: TestTarget[]): Started {
  const start = await startFromTests(targets);
  return start && fix(workbench, start);
}

export async function diagnoseFolder(workbench: Workbench, resource?: unknown): Started {
  const folder = await chooseFolder(resource);
  return folder ? diagnose(workbench, { folder }) : undefined;
}

export async function diagnoseTestItems(workbench: Workbench, ...targets: TestTarget[]): Started {
  const start = await startFromTests(targets);
  return start && diagnose(workbench, start);
}

export function fixTerminalFailure(workbench: Workbench): Started {
  const start = workbench.terminalRuns.offered?.start;
  if (!start) throw new UserError('No test command has failed in the terminal.');
  return fix(workbench, start);
}

/** The sample is fixed in the extension's own storage, so the window and its walkthrough stay as they are. */
export async function trySample(workbench: Workbench): Started {
  workbench.runs.requireIdle();
  const folder = await runJob('copySample', workbench.context.globalStorageUri.fsPath);
  // The workspace's test command and interpreter are another project's.
  return fix(workbench, { folder, testCommand: undefined, python: undefined });
}

/** The latest run once more, without what was allowed for it alone. */
export async function fixAgain(workbench: Workbench, from?: unknown): Started {
  const start = latestStart(workbench, from) ?? (await startFromEditor());
  return start && fix(workbench, start);
}

export async function fixWithHint(workbench: Workbench, from?: unknown): Started {
  const { offers, current } = workbench.review;
  const start = current ? forOneMoreRun(current.start) : (latestStart(workbench, from) ?? (await startFromEditor()));
  if (!start) return undefined;
  const hint = await vscode.window.showInputBox({
    title: current ? 'Try another fix' : 'Fix with a hint',
    prompt: 'What should the model know? Name the cause, the function or the approach.',
    value: start.hint,
    ignoreFocusOut: true,
  });
  if (hint === undefined) return undefined;
  const seenPatches = current && offers.map((offer) => offer.proposal.patch);
  return fix(workbench, { ...start, hint: hint.trim() || undefined, seenPatches });
}

/** From a review or a run's own button it is about that run's tests, and otherwise about all. */
export async function updateTests(workbench: Workbench, from?: unknown): Started {
  const earlier = from === 'again' ? (workbench.review.current?.start ?? workbench.runs.state?.start) : undefined;
  const start = earlier ? forOneMoreRun(earlier) : await startFromEditor();
  return start && fix(workbench, { ...start, selection: undefined, intended: true });
}

export async function fixAllowing(workbench: Workbench, from?: unknown): Started {
  const start = from === 'again' ? latestStart(workbench, from) : await startFromEditor();
  if (!start) return undefined;
  const testEdits = { label: 'Edits to tests', detail: 'For when the code is right and the test is wrong.' };
  const riskyCalls = {
    label: 'Risky calls',
    detail: 'Runs patches that add process, network or file-deleting calls, with your rights.',
  };
  const picked = await vscode.window.showQuickPick([testEdits, riskyCalls], {
    title: 'Allow for this run only',
    canPickMany: true,
  });
  if (!picked) return undefined;
  const [allowTestEdits, allowRiskyCalls] = [picked.includes(testEdits), picked.includes(riskyCalls)];
  return fix(workbench, { ...start, allowTestEdits, allowRiskyCalls });
}

/** Offered only when asked for, so that selecting text does not light a bulb. */
export const selectionActions: vscode.CodeActionProvider = {
  provideCodeActions(document, range, { triggerKind }) {
    if (range.isEmpty || triggerKind !== vscode.CodeActionTriggerKind.Invoke) return [];
    const title = 'Fix with local model';
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    action.command = { title, command: 'closedLoop.fixSelection', arguments: [document.uri, range] };
    return [action];
  },
};

async function startFromEditor(resource?: unknown): Promise<Start | undefined> {
  const folder = await chooseFolder(resource);
  if (!folder) return undefined;
  const editor = vscode.window.activeTextEditor;
  const file = editor?.document.uri;
  if (!editor || editor.selection.isEmpty || file?.scheme !== 'file' || !isInside(folder, file.fsPath))
    return { folder };
  return { folder, selection: await selectionOf(file, editor.selection) };
}

async function startFromTests(targets: TestTarget[]): Promise<Start | undefined> {
  const items = targets.flatMap((target) => ('id' in target ? target : (target.test ?? [])));
  const tests = items.flatMap(testsIn);
  const uri = [...tests, ...items].find((item) => item.uri)?.uri;
  if (!uri) {
    const folder = await chooseFolder();
    const names = tests.map((test) => test.label);
    return folder ? { folder, tests: names.length > 0 ? names : undefined } : undefined;
  }
  // A folder whose tests have not been listed yet.
  if ((await stat(uri.fsPath)).isDirectory()) return { folder: uri.fsPath };
  const places = await Promise.all(
    tests.map(async (test) => (test.uri ? placeOf(test.uri, test.range?.start.line) : test.label)),
  );
  return { folder: folderOf(uri), tests: [...new Set(places)] };
}

/** `from` is `again` on the buttons of a run's own notification. Only those go back to the sample, or update tests. */
function latestStart({ context, runs }: Workbench, from: unknown): Start | undefined {
  const start = runs.state?.start;
  if (!start || (from !== 'again' && isInside(context.globalStorageUri.fsPath, start.folder))) return undefined;
  return { ...forOneMoreRun(start), intended: from === 'again' && start.intended };
}

function forOneMoreRun(start: Start): Start {
  return { ...start, seenPatches: undefined, allowTestEdits: undefined, allowRiskyCalls: undefined };
}

async function selectionOf(file: vscode.Uri, { start, end }: vscode.Range): Promise<FixRequest['selection']> {
  // Selecting whole lines leaves the cursor at the start of the next one.
  const endLine = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return { path: await realPathOf(file.fsPath), startLine: start.line + 1, endLine };
}

async function placeOf(file: vscode.Uri, zeroBasedLine: number | undefined): Promise<string> {
  const real = await realPathOf(file.fsPath);
  return zeroBasedLine === undefined ? real : `${real}:${zeroBasedLine + 1}`;
}

/** A suite stands for its tests. A case that has no place of its own, such as a parameter, is left to its parent. */
function testsIn(item: vscode.TestItem): vscode.TestItem[] {
  const children = [...item.children].map(([, child]) => child).filter((child) => child.range || !item.range);
  return children.length > 0 ? children.flatMap(testsIn) : [item];
}
