import { readdirSync, readFileSync, statSync, type Dirent } from 'node:fs';
import { decodeText } from '../workspace/text.js';
import { messageOf, UserError } from '../workspace/user-error.js';

export const limits = {
  journalBytes: 16 * 1024 * 1024,
  taskBytes: 1024 * 1024,
  entryCharacters: 256 * 1024,
  entryLines: 5000,
  frontMatterCharacters: 64 * 1024,
  nesting: 32,
};

/** The regular files under a root-relative folder. Links are not followed. */
export function filesUnder(root: string, folder: string, found: string[] = []): string[] {
  if (folder.split('/').length > limits.nesting) {
    throw new UserError(`${folder} lies deeper than the limit of ${limits.nesting} folders. Move it up.`, 'too-large');
  }
  for (const child of childrenOf(root, folder)) {
    if (child.isFile()) found.push(`${folder}/${child.name}`);
    else if (child.isDirectory() && !child.name.startsWith('.')) filesUnder(root, `${folder}/${child.name}`, found);
  }
  return found;
}

export function childrenOf(root: string, folder: string): Dirent[] {
  try {
    return readdirSync(`${root}/${folder}`, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A journal or task file as text with LF line ends. */
export function readRecord(root: string, path: string, maxBytes: number): string {
  let problem: string;
  try {
    const stat = statSync(`${root}/${path}`);
    if (stat.isFile() && stat.size <= maxBytes) return textOf(readFileSync(`${root}/${path}`));
    problem = stat.isFile() ? `is over the limit of ${maxBytes / 1024 / 1024} MB. Split it.` : 'is not a regular file.';
  } catch (error) {
    problem = `cannot be read (${messageOf(error)}). Check its permissions.`;
  }
  throw new UserError(`${path} ${problem}`, 'unreadable');
}

export function textOf(bytes: Buffer): string {
  return decodeText(bytes).replace(/\r\n?/g, '\n');
}

/** Templates and read-me files lie among entries and tasks. */
export function isTemplate(path: string): boolean {
  return (
    /(^|\/)[_.]?templates?\//i.test(path) ||
    /\/([_.]|(session|entry|journal|task|daily|log)[-_.])*template\.\w+$/i.test(path)
  );
}

export function isGuide(path: string): boolean {
  return /\/(readme|index|_index|agents|claude|contributing)\.\w+$/i.test(path);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
