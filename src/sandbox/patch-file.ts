import fs from 'node:fs';
import path from 'node:path';
import type { FileChange } from '../workspace/file-change.js';
import { isExecutable, statOf } from '../workspace/files.js';
import { runGit } from '../workspace/git.js';
import { isUnder, within } from '../workspace/paths.js';
import { UserError } from '../workspace/user-error.js';
import { walk } from '../workspace/copy/copy.js';
import { type PatchReading, readingsOf } from './patch-text.js';
import type { Prepared } from './prepare.js';

export interface AppliedPatch {
  changes: FileChange[];
  /** False if it changed what no fingerprint holds: a mode, a link, or a git-ignored file. */
  isPlainContent: boolean;
}

/** Only a git that hangs takes this long. */
const timeoutMs = 120_000;
/** git says two lines of each hunk that does not fit, and the first two hunks tell enough. */
const complaintLines = 4;

/**
 * Applies anyone's unified diff to the clean copy. git does the writing: it takes renames, modes and binary files,
 * and refuses a path that leaves the tree, enters `.git` or passes through a link.
 */
export async function applyPatch(prepared: Prepared, patch: Buffer, folder: string): Promise<AppliedPatch> {
  const readings = readingsOf(patch, prepared.copy.root, folder);
  const complaints: string[] = [];
  for (const reading of readings) {
    const complaint = await gitApply(prepared, reading);
    if (complaint === undefined) return describe(prepared);
    complaints.push(complaint);
  }
  for (const reading of readings) {
    if ((await gitApply(prepared, { ...reading, flags: [...reading.flags, '--reverse', '--check'] })) === undefined) {
      throw new UserError('The workspace already has this patch. Verify it without one.', 'patch-already-applied');
    }
  }
  throw new UserError(
    `The patch does not apply to the workspace as it is now: ${complaints[0]}. Make it again from the current files.`,
    'bad-patch',
  );
}

/** Gives git's complaint if it refused, and then nothing was written. */
async function gitApply({ copy, environment }: Prepared, { text, flags }: PatchReading): Promise<string | undefined> {
  const args = ['-c', 'apply.ignoreWhitespace=no', 'apply', '--whitespace=nowarn', ...flags];
  const options = { input: Buffer.from(text, 'latin1'), env: environment(), timeoutMs, signal: copy.signal };
  const { exitCode, stderr } = await runGit(copy.copyRoot, args, options);
  if (exitCode === 0) return undefined;
  const lines = stderr.trim().split('\n').slice(0, complaintLines);
  return lines.map((line) => line.replace(/^(error|fatal): /, '')).join('; ');
}

async function describe({ copy, snapshot, environment }: Prepared): Promise<AppliedPatch> {
  const env = environment();
  const { copyRoot, tree } = copy;
  const paths = tree.differences().flatMap((target) => {
    const top = within(copyRoot, target) ?? '';
    const now = statOf(target)?.isDirectory() ? [...walk(copyRoot, top)].map((entry) => entry.path) : [];
    const earlier = tree.kindOf(target) === 'folder' ? snapshot.files.filter((file) => isUnder(top, file)) : [];
    return now.length + earlier.length > 0 ? [...now, ...earlier] : [top];
  });

  let isPlainContent = true;
  const changes = [...new Set(paths)].sort().map((relative) => {
    const file = path.join(copyRoot, relative);
    const stat = statOf(file);
    const changesMode = stat && isExecutable(stat.mode) !== isExecutable(tree.modeOf(file) ?? 0);
    if (changesMode || stat?.isSymbolicLink() || tree.kindOf(file) === 'link') isPlainContent = false;
    return { path: relative, before: tree.read(file) ?? null, after: stat?.isFile() ? fs.readFileSync(file) : null };
  });
  const members = new Set(snapshot.files);
  const others = changes.filter((change) => !members.has(change.path));
  if (others.some((change) => change.before)) isPlainContent = false;
  if (isPlainContent && others.length > 0) {
    const input = others.map((change) => `./${change.path}`).join('\0');
    const { exitCode } = await runGit(copyRoot, ['check-ignore', '-z', '--stdin'], { input, env, timeoutMs });
    isPlainContent = exitCode === 1;
  }
  return { changes, isPlainContent };
}
