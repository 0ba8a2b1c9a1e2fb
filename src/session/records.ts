import { markdownName } from '../workspace/config-layout.js';
import { decodeDocument, decodeText } from '../workspace/decode.js';
import { childrenOf } from '../workspace/folders.js';
import { readSmallFile } from '../workspace/small-file.js';
import { FileFault, UserError } from '../workspace/user-error.js';

/** Far above what people write. Past them, a stray log or a loop of folders would cost seconds or the stack. */
export const limits = {
  journalBytes: 16 * 1024 * 1024,
  taskBytes: 1024 * 1024,
  entryCharacters: 256 * 1024,
  entryLines: 5000,
  frontMatterCharacters: 64 * 1024,
  nesting: 32,
  spacesPerLevel: 4,
};

/** The regular files under a root-relative folder. Links are not followed. */
export function filesUnder(root: string, folder: string, found: string[] = []): string[] {
  if (folder.split('/').length > limits.nesting) {
    throw new UserError(`${folder} lies deeper than the limit of ${limits.nesting} folders. Move it up.`, 'too-large');
  }
  for (const child of childrenOf(`${root}/${folder}`)) {
    if (child.isFile()) found.push(`${folder}/${child.name}`);
    else if (child.isDirectory() && !child.name.startsWith('.')) filesUnder(root, `${folder}/${child.name}`, found);
  }
  return found;
}

/** A journal or task file as text with LF line ends. */
export function readRecord(root: string, path: string, maxBytes: number): string {
  return withLf(decodeDocument(readSmallFile(`${root}/${path}`, maxBytes, unreadable(path)), unreadable(path)));
}

/** Any other file of the project, as `textOf` gives it. */
export function readText(root: string, path: string): string {
  return textOf(readSmallFile(`${root}/${path}`, limits.journalBytes, unreadable(path)));
}

/** Any file or blob as text with LF line ends. */
export function textOf(bytes: Buffer): string {
  return withLf(decodeText(bytes));
}

function unreadable(path: string): (problem: string) => Error {
  return (problem) => new FileFault({ path }, problem, 'unreadable');
}

function withLf(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** Templates and read-me files lie among entries and tasks. */
export function isGuideOrTemplate(path: string): boolean {
  return /(^|\/)[_.]?templates?\/|\/(([_.]|(session|entry|journal|task|daily|log)[-_.])*template|readme|_?index|agents|claude|contributing)\.\w+$/i.test(
    path,
  );
}

/** Whether a file of this name may be a task. */
export function isRecordName(path: string): boolean {
  return markdownName.test(path) && !isGuideOrTemplate(path);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
