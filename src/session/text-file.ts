import { randomBytes } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { encodingOf } from '../workspace/text.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { limits } from './records.js';

/**
 * Replaces a file of the user's with `edit` of its text, and gives whether anything changed. Its encoding, byte order
 * mark and mode stay, and so do bytes that are not valid text. An absent file is `undefined`, in and out.
 */
export function editFile(
  root: string,
  name: string,
  edit: (text: string | undefined, eol: string) => string | undefined,
): boolean {
  try {
    const file = realPathOf(path.join(root, name));
    const inside = path.relative(root, file);
    if (/^(\.\.|\.git)([\\/]|$)/.test(inside) || path.isAbsolute(inside)) {
      throw new UserError(
        `${name} is a link to a place outside the working tree. Replace it with a file.`,
        'not-writable',
      );
    }
    const stat = statSync(file, { throwIfNoEntry: false });
    if (stat && (!stat.isFile() || stat.size > limits.journalBytes)) {
      throw new UserError(
        `${name} is not a text file of at most ${limits.journalBytes / 1024 / 1024} MB. Move it away.`,
        'not-writable',
      );
    }
    const { text, encode } = decode(stat && readFileSync(file));
    const edited = edit(text, text?.includes('\r\n') ? '\r\n' : '\n');
    if (edited === text) return false;
    if (stat) accessSync(file, constants.W_OK);
    if (edited === undefined) rmSync(file);
    else writeAtomically(file, encode(edited), stat?.mode);
    return true;
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`${name} could not be written (${messageOf(error)}). Check its permissions.`, 'not-writable');
  }
}

export function writeAtomically(file: string, content: string | Buffer, mode?: number): void {
  const part = `${file}.${randomBytes(4).toString('hex')}.part`;
  mkdirSync(path.dirname(file), { recursive: true });
  try {
    writeFileSync(part, content);
    if (mode !== undefined) chmodSync(part, mode);
    renameSync(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}

function realPathOf(file: string): string {
  const isThere = existsSync(file) || lstatSync(file, { throwIfNoEntry: false });
  return isThere ? realpathSync.native(file) : path.join(realPathOf(path.dirname(file)), path.basename(file));
}

function decode(bytes: Buffer | undefined): { text?: string; encode(text: string): Buffer } {
  if (!bytes) return { encode: (text) => Buffer.from(text) };
  const kind = encodingOf(bytes);
  const isUtf8 = Buffer.from(bytes.toString()).equals(bytes);
  const encoding = kind !== 'utf-8' && bytes.length % 2 === 0 ? 'utf16le' : isUtf8 ? 'utf8' : 'latin1';
  const inOrder = (buffer: Buffer): Buffer =>
    kind === 'utf-16be' && encoding === 'utf16le' ? Buffer.from(buffer).swap16() : buffer;
  const whole = inOrder(bytes).toString(encoding);
  const mark = whole.startsWith('\ufeff') ? '\ufeff' : '';
  const fitting = (text: string): string => (encoding === 'latin1' ? text.replace(/[\u0100-\uffff]+/g, '?') : text);
  return { text: whole.slice(mark.length), encode: (text) => inOrder(Buffer.from(mark + fitting(text), encoding)) };
}
