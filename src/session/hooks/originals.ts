import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../text-file.js';

/** An agent's configuration without our hook. The text alone does not tell whether an empty list or file was there. */
export interface Original {
  /** Absent where there was no file. */
  text?: string;
  /** Of the text that the install left. */
  installedDigest: string;
}

export function readOriginal(gitDirectory: string, agent: string): Original | undefined {
  try {
    const { text, installedDigest } = JSON.parse(
      readFileSync(fileOf(gitDirectory, agent), 'utf8'),
    ) as Partial<Original>;
    const isWhole = typeof installedDigest === 'string' && (text === undefined || typeof text === 'string');
    return isWhole ? { text, installedDigest } : undefined;
  } catch {
    return undefined;
  }
}

export function keepOriginal(gitDirectory: string, agent: string, original: Original): void {
  writeAtomically(fileOf(gitDirectory, agent), JSON.stringify({ version: 1, ...original }), 0o600);
}

export function forgetOriginal(gitDirectory: string, agent: string): void {
  rmSync(fileOf(gitDirectory, agent), { force: true });
}

export function digestOf(text = ''): string {
  return createHash('sha256').update(text).digest('hex');
}

function fileOf(gitDirectory: string, agent: string): string {
  return path.join(gitDirectory, 'closed-loop', `before-${agent}-hook.json`);
}
