import fs from 'node:fs';
import path from 'node:path';
import { decodeForEditing } from '../workspace/decode.js';
import { isUnder, realPathOf, within } from '../workspace/paths.js';
import { readSmallFile, writeAtomically } from '../workspace/small-file.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { limits } from './records.js';

/**
 * Replaces a file of the user's with `edit` of its text, and gives whether anything changed. Its encoding, byte order
 * mark and mode stay. An absent file is `undefined`, in and out.
 */
export function editFile(
  root: string,
  name: string,
  edit: (text: string | undefined, eol: string) => string | undefined,
): boolean {
  const refuse = (problem: string): UserError => new UserError(`${name} ${problem}`, 'not-writable');
  try {
    const file = realPathOf(path.join(root, name));
    const inside = within(root, file);
    const stat = fs.lstatSync(file, { throwIfNoEntry: false });
    // Only a link that leads nowhere is still a link here.
    if (inside === undefined || isUnder('.git', inside) || stat?.isSymbolicLink()) {
      throw refuse('is a link to no file of the working tree. Replace it with a file.');
    }
    const { text, encode } = stat ? decodeForEditing(readSmallFile(file, limits.journalBytes, refuse), refuse) : {};
    const edited = edit(text, text?.includes('\r\n') ? '\r\n' : '\n');
    if (edited === text) return false;
    if (stat) fs.accessSync(file, fs.constants.W_OK);
    if (edited === undefined) fs.rmSync(file);
    else writeAtomically(file, encode?.(edited) ?? edited, stat?.mode);
    return true;
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw refuse(`could not be written (${messageOf(error)}). Check its permissions.`);
  }
}

/** What to put between a text and a paragraph that is added at its end. */
export function gapAfter(text: string, eol: string): string {
  if (text === '') return '';
  return text.endsWith('\n') ? eol : eol + eol;
}
