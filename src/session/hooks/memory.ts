import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../../workspace/small-file.js';

/** An agent's configuration without our hook. The text alone does not tell whether an empty list or file was there. */
export interface Original {
  /** Absent where there was no file. */
  text?: string;
  /** Of the text that the install left. */
  installedDigest: string;
}

export interface Stops {
  /** Digests of the entries, and of the open states, that have had their turn. */
  seen: string[];
  sentBack: boolean;
}

/** Each stop adds at most two, so this reaches back over many sessions and keeps the file small. */
const maxSeen = 200;

export function readOriginal(gitDirectory: string, agent: string): Original | undefined {
  const { text, installedDigest } = read(gitDirectory, `before-${agent}-hook`);
  const isWhole = typeof installedDigest === 'string' && (text === undefined || typeof text === 'string');
  return isWhole ? { text, installedDigest } : undefined;
}

export function keepOriginal(gitDirectory: string, agent: string, original: Original): void {
  // An agent's settings may hold keys, so only the owner may read them.
  writeAtomically(fileOf(gitDirectory, `before-${agent}-hook`), JSON.stringify({ version: 1, ...original }), 0o600);
}

export function forgetOriginal(gitDirectory: string, agent: string): void {
  rmSync(fileOf(gitDirectory, `before-${agent}-hook`), { force: true });
}

export function readStops(gitDirectory: string): Stops | undefined {
  const { seen, sentBack } = read(gitDirectory, 'hook');
  return Array.isArray(seen) ? { seen, sentBack: sentBack === true } : undefined;
}

export function keepStops(gitDirectory: string, { seen, sentBack }: Stops): void {
  const stored = { version: 1, seen: [...new Set(seen)].slice(-maxSeen), sentBack };
  writeAtomically(fileOf(gitDirectory, 'hook'), JSON.stringify(stored));
}

export function digestOf(text = ''): string {
  return createHash('sha256').update(text).digest('hex');
}

/** A file that is absent or damaged holds nothing. */
function read(gitDirectory: string, name: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(readFileSync(fileOf(gitDirectory, name), 'utf8'))) as Record<string, unknown>;
  } catch {
    return {};
  }
}

function fileOf(gitDirectory: string, name: string): string {
  return path.join(gitDirectory, 'closed-loop', `${name}.json`);
}
