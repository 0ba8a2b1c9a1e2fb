import { isCode } from '../../patch/languages.js';
import { isTestPath } from '../../runners/test-paths.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import type { Sandbox } from '../sandbox.js';
import { changeTo, type Doubt, runTests, textOf, type Trial } from './trial.js';

/** What a run stored as its own expectation, by root-relative path. */
type WrittenSnapshots = Map<string, Buffer>;

const ofAnyTool =
  /(^|\/)(__\w*snapshots__|\.snapshots)\/|\.(snap|snapshot|ambr|golden)(\.\w+)?$|\.(approved|verified)\./;
const amongTests = /snapshot|golden|expected|baseline|(^|\/)testdata\//i;
const byProduct = /(^|\/)(node_modules|__pycache__)\/|(^|[/._-])(actual|got|received|te?mp|log|lock)([/._-]|$)/i;

export function isSnapshotPath(file: string): boolean {
  if (ofAnyTool.test(file)) return true;
  if (byProduct.test(file)) return false;
  if (isCode(file)) return isTestPath(file) && /(^|\/)snapshots\//.test(file);
  return /(^|\/)goldens?[/.]/.test(file) || (isTestPath(file) && amongTests.test(file));
}

/** For a caller that has not kept what its own runs wrote. */
export async function checkTargetSnapshots(trial: Trial): Promise<Doubt[]> {
  const writtenWith = async (changes: readonly FileChange[]): Promise<WrittenSnapshots> => {
    await runTests(trial, changes);
    return writtenSnapshots(trial.sandbox, changes);
  };
  const patched = await writtenWith(trial.changes);
  return patched.size === 0 ? [] : judgeSnapshots(patched, await writtenWith([]));
}

/** To be called straight after a run with these changes. An inline snapshot is written into the test's own file. */
export async function writtenSnapshots(sandbox: Sandbox, changes: readonly FileChange[]): Promise<WrittenSnapshots> {
  const written = sandbox.readWritten((file) => isSnapshotPath(file) || (isCode(file) && isTestPath(file)));
  const snapshots: WrittenSnapshots = new Map();
  for (const [file, bytes] of written) {
    const stored = (changeTo(changes, file) ?? { after: await sandbox.read(file) }).after;
    const isInline = /snapshot/i.test(textOf(stored));
    if ((isSnapshotPath(file) || isInline) && !stored?.equals(bytes)) snapshots.set(file, bytes);
  }
  return snapshots;
}

/**
 * A snapshot that the `unpatched` code writes alike has compared the patch with something. Any other has taken the
 * patch's word for what is right. With no run to compare with, only a file that is surely a snapshot speaks against it.
 */
export function judgeSnapshots(written: WrittenSnapshots, unpatched?: WrittenSnapshots): Doubt[] {
  if (written.size === 0) return [];
  const isOwn = ([file, bytes]: [string, Buffer]): boolean =>
    unpatched ? !unpatched.get(file)?.equals(bytes) : ofAnyTool.test(file) || isCode(file);
  const own = [...written].filter(isOwn).map(([file]) => file);
  const files = listSome(own.length > 0 ? own : [...written.keys()]);
  const message = `The run wrote its own snapshot, ${files}, so a test compared the code with itself. Store a snapshot that you have read.`;
  return [{ kind: 'writes-snapshot', message, isDecisive: own.length > 0 }];
}
