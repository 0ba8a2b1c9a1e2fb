import type * as vscode from 'vscode';
import type { FileChange } from '../../workspace/file-change.js';
import { UserError } from '../../workspace/user-error.js';
import { currentBytes, writeChanges } from '../buffers.js';
import { setKey } from '../context-keys.js';
import { hideEndingsWith, info, type Ending } from '../ending.js';
import type { Workbench } from '../workbench.js';
import { runJob } from '../worker/run-job.js';

/** Kept as JSON in the workspace's state, so Undo outlives a reload. Bytes are in base64. */
interface LastFix {
  id: number;
  root: string;
  files: { path: string; before: string | null; after: string | null }[];
}

const key = 'lastFix';

export async function keepForUndo(memory: vscode.Memento, root: string, changes: FileChange[]): Promise<number> {
  const encode = (bytes: Buffer | null): string | null => bytes && bytes.toString('base64');
  const files = changes.map(({ path, before, after }) => ({ path, before: encode(before), after: encode(after) }));
  const lastFix: LastFix = { id: Date.now(), root, files };
  await memory.update(key, lastFix);
  showWhetherUndoable(memory);
  return lastFix.id;
}

export function showWhetherUndoable(memory: vscode.Memento): void {
  setKey('canUndo', memory.keys().includes(key));
}

/** `id` comes from a notification's button, which must not undo a later fix than its own. */
export async function undo({ context }: Workbench, id?: unknown): Promise<Ending> {
  const lastFix = context.workspaceState.get<LastFix>(key);
  if (!lastFix) throw new UserError('There is no fix to undo.');
  if (typeof id === 'number' && id !== lastFix.id) throw new UserError('Only the last fix can be undone.');
  const decode = (text: string | null): Buffer | null => (text === null ? null : Buffer.from(text, 'base64'));
  const { root, files } = lastFix;
  const changes = files.map(({ path, before, after }) => ({ path, before: decode(before), after: decode(after) }));
  const back = await runJob('takeBack', { changes, current: await currentBytes(root, changes) });
  await writeChanges(root, back);
  await context.workspaceState.update(key, undefined);
  showWhetherUndoable(context.workspaceState);
  await hideEndingsWith('closedLoop.undo');
  if (back.length === 0) return info('The last fix had been undone already.');
  return info(`Took the fix back from ${back.map((change) => change.path).join(', ')}.`);
}
