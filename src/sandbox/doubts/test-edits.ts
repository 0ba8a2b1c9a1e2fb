import { posix } from 'node:path';
import { languageOf } from '../../patch/languages.js';
import { outline } from '../../patch/outline.js';
import { spliced } from '../../patch/splices.js';
import { withTree } from '../../patch/syntax.js';
import { objectIn } from '../../runners/folder.js';
import type { NodePackage } from '../../runners/node/package.js';
import { isGreen, isRed } from '../../runners/test-run.js';
import type { FileChange } from '../../workspace/file-change.js';
import { listSome } from '../../workspace/wording.js';
import { checksIn, scopeAt } from './checks.js';
import { isSnapshotPath } from './snapshots.js';
import { changeTo, type Doubt, notPassed, runTests, sourceChanges, textOf, type Trial } from './trial.js';

/** An assertion that no value can fail. */
const vacuous = /\bANY\b|\.anything\(|^[\w.]+[ !]?\(?\s*(true|1)\s*\)?;?$|\bor True\b|\|\| true\b|expect\((true|1)\)/i;

/** Asks whether the targets pass through the patch's source, or through what it does to the tests and their snapshots. */
export async function checkTestEdits(trial: Trial): Promise<Doubt[]> {
  const { changes, before } = trial;
  const source = await sourceOnly(trial);
  const edits = changes.filter((change) => !source.includes(change) && (change.before || isSnapshotPath(change.path)));
  const wasRed = before.tests.some(isRed) || (before.evidence === 'exit-code' && !isGreen(before));
  if (edits.length === 0 || !wasRed) return [];
  const targets = trial.targets.filter(({ id }) => before.tests.some((test) => test.id === id));
  const run = source.length > 0 ? await runTests(trial, source, trial.selection && targets) : before;
  const red = notPassed(targets, run);
  if (run.evidence === 'exit-code' ? isGreen(run) : red.length === 0) return [];

  const subject = listSome(red.map(({ id }) => id)) || 'The test command';
  const doubt = (kind: Doubt['kind'], cause: string, isDecisive: boolean): Doubt[] => [
    { kind, message: `${subject} passes only because the patch ${cause}.`, isDecisive },
  ];
  const edited = edits.map(({ path }) => path);
  const snapshots = edited.filter(isSnapshotPath);
  if (snapshots.length > 0) return doubt('writes-snapshot', `writes its snapshot, ${listSome(snapshots)}`, true);
  for (const { id, file, line } of red) {
    const edit = changeTo(edits, file);
    const old = await checksOf(edit?.path, edit?.before, before.tests.find((test) => test.id === id)?.line);
    const now = await checksOf(edit?.path, edit?.after, line);
    if (!old || !now) continue;
    const isReal = (check: string): boolean => old.includes(check) || !vacuous.test(check);
    if (now.filter(isReal).length < old.length)
      return doubt('skips-assertion', `takes an assertion out of ${file}`, true);
    if (old.some((check) => /Snapshot|snapshot[!(]/.test(check) && !now.includes(check)))
      return doubt('writes-snapshot', `writes its snapshot in ${file}`, true);
  }
  return doubt('edits-test', `edits ${listSome(edited)}: check that the test is now right`, false);
}

/** The command was chosen before the patch was applied. */
export function checkScripts({ plan, changes }: Pick<Trial, 'plan' | 'changes'>): Doubt[] {
  for (const { script, via = [] } of plan.steps) {
    const change = script && changeTo(changes, posix.join(script.folder, 'package.json'));
    const [old, now] = [change?.before, change?.after].map((bytes) => objectIn<NodePackage>(textOf(bytes))?.scripts);
    const changed = via.find((name) => old?.[name] !== now?.[name]);
    if (!changed) continue;
    const message = `The patch changes the script "${changed}", which ran as it was before: verify again once the patch is applied.`;
    return [{ kind: 'edits-test', message, isDecisive: false }];
  }
  return [];
}

/** The patch without its changes to tests and snapshots. Rust keeps its tests in the source file. */
export async function sourceOnly(trial: Trial): Promise<FileChange[]> {
  const source = sourceChanges(trial).filter(({ path }) => !isSnapshotPath(path));
  return Promise.all(source.map(async (change) => (change.path.endsWith('.rs') ? withOldTests(change) : change)));
}

async function withOldTests(change: FileChange): Promise<FileChange> {
  const { path, before, after } = change;
  const [old, now] = [await splitOffTests(path, textOf(before)), await splitOffTests(path, textOf(after))];
  if (!before || !after || old.tests === now.tests) return change;
  return { path, before, after: Buffer.from(`${now.code}\n${old.tests}\n`) };
}

async function splitOffTests(path: string, text: string): Promise<{ code: string; tests: string }> {
  const tests = (await outline(path, text)).filter(({ isTest, parent }) => isTest && !parent);
  const cuts = tests.map(({ start, end }) => ({ start, end, text: '' }));
  return { code: spliced(text, cuts), tests: tests.map(({ start, end }) => text.slice(start, end)).join('\n') };
}

async function checksOf(path = '', bytes?: Buffer | null, line?: number): Promise<string[] | undefined> {
  const language = languageOf(path);
  if (!language || !bytes || !line) return undefined;
  return withTree(language, textOf(bytes), (root) =>
    checksIn(scopeAt(root, line - 1, language.family).node).map(({ text }) => text),
  );
}
