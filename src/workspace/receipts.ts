import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod/mini';
import { namesIn } from './folders.js';
import { gitDirectory } from './git.js';
import { readSmallFile, writeAtomically } from './small-file.js';
import { messageOf, UserError } from './user-error.js';

/** Where a run was, and how much it ran. A suite is one runner's tests in one folder, under a name that is only compared. */
const extentSchema = z.object({
  /** Root-relative; `.` is the root. */
  folder: z.string(),
  /** Whether it ran all the tests that the project has for its folder. */
  whole: z.boolean(),
  /** The suites that it ran, or that it ran a part of. Empty if its tests belong to none that we know. */
  suites: z.array(z.string()),
  /** The suites that "all tests" means in this repository. */
  allSuites: z.array(z.string()),
});
export type Extent = z.output<typeof extentSchema>;

const receiptSchema = z.object({
  version: z.literal(1),
  /** ISO 8601. */
  time: z.string(),
  source: z.enum(['verify', 'apply', 'terminal']),
  command: z.string(),
  /** A receipt of the first release has none. */
  extent: z.optional(extentSchema),
  outcome: z.enum(['green', 'red', 'timed-out']),
  tests: z.object({ passed: z.int(), failed: z.int(), skipped: z.int() }),
  fingerprint: z.string(),
  /** The files of the patch that the run had on top of the workspace. */
  patchedFiles: z.optional(z.array(z.string())),
});
export type Receipt = z.output<typeof receiptSchema>;

/** Enough to reach back over several sessions, and few enough for every check to read them all. */
export const maxReceipts = 100;
/** A larger file is no receipt of ours. */
const maxBytes = 1024 * 1024;
/** A name starts with its number, padded so that names sort by age. */
const numberDigits = 10;
const numbered = new RegExp(`^\\d{${numberDigits}}(?=-)`);

/** One file a receipt, so two writers never meet. Names count up, so order survives a clock that is set back. */
export async function recordReceipt(root: string, run: Omit<Receipt, 'version' | 'time'>): Promise<void> {
  const folder = receiptsFolder(await gitDirectory(root));
  // The session check only reads receipts, and is spared loading this.
  const { loadMask } = await import('./secrets.js');
  const mask = await loadMask(root, process.env, run.command);
  const receipt: Receipt = { version: 1, time: new Date().toISOString(), ...run, command: mask(run.command) };
  try {
    const last = Math.max(0, ...newestFirst(folder).map((name) => Number(numbered.exec(name)?.[0] ?? 0)));
    const file = path.join(folder, `${String(last + 1).padStart(numberDigits, '0')}-${randomBytes(6).toString('hex')}`);
    writeAtomically(`${file}.json`, `${JSON.stringify(receipt, null, 2)}\n`);
    const surplus = newestFirst(folder).slice(maxReceipts);
    await Promise.all(surplus.map((name) => rm(path.join(folder, name), { force: true, recursive: true })));
  } catch (error) {
    throw new UserError(
      `The receipt could not be written (${messageOf(error)}). Make ${folder} writable.`,
      'not-writable',
    );
  }
}

/** Newest first. `warnings` names each receipt that had to be ignored. */
export function readReceipts(gitDirectory: string): { receipts: Receipt[]; warnings: string[] } {
  const folder = receiptsFolder(gitDirectory);
  const receipts: Receipt[] = [];
  const warnings: string[] = [];
  for (const name of newestFirst(folder).filter((each) => each.endsWith('.json'))) {
    const file = path.join(folder, name);
    try {
      receipts.push(receiptSchema.parse(JSON.parse(readSmallFile(file, maxBytes, Error).toString())));
    } catch {
      // Another writer may have just pruned it.
      if (!existsSync(file)) continue;
      warnings.push(`Ignored the receipt ${file}: it is damaged or of another version. It is safe to delete.`);
    }
  }
  return { receipts, warnings };
}

export function receiptsFolder(gitDirectory: string): string {
  return path.join(gitDirectory, 'closed-loop', 'receipts');
}

/** A name that is not ours counts as oldest. */
function newestFirst(folder: string): string[] {
  const names = namesIn(folder).sort().reverse();
  return [...names.filter((name) => numbered.test(name)), ...names.filter((name) => !numbered.test(name))];
}
