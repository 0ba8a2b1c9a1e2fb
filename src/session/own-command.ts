import { existsSync, readFileSync } from 'node:fs';
import { installedPath } from '../workspace/installation.js';

/** In the editor's copy of the command: the file that holds the path of the launcher, which is not on PATH. */
export const launcherNote = 'launcher.txt';

/** What to type to record a test run. */
export function verifyCommand(): string {
  const note = installedPath(launcherNote);
  return `${existsSync(note) ? quoteWord(readFileSync(note, 'utf8')) : 'closed-loop'} verify`;
}

export function quoteWord(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word.replaceAll('\\', '/')}"` : `'${word.replaceAll("'", `'"'"'`)}'`;
}
