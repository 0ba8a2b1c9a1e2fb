import { isUtf8 } from 'node:buffer';
import { markedEncodingOf } from '../workspace/decode.js';
import { UserError } from '../workspace/user-error.js';
import { hunksBetween, splitKeepingEnds } from './line-hunks.js';

export interface SourceText {
  /** With LF line ends and no byte order mark. */
  text: string;
  /** The bytes of an edited `text`. Each line that is unchanged keeps its own bytes. */
  encode(text: string): Buffer;
}

/** How a string holds a file's bytes without loss. With `latin1`, each character stands for one byte. */
export type PatchEncoding = 'utf8' | 'latin1';

/** What is not valid UTF-8 is patched byte for byte. */
export function patchEncodingOf(...contents: Buffer[]): PatchEncoding {
  return contents.every((bytes) => isUtf8(bytes)) ? 'utf8' : 'latin1';
}

export function decodeSource(path: string, bytes: Buffer): SourceText {
  const marked = markedEncodingOf(bytes);
  // git takes such a file for binary, so no patch could show the change. UTF-32 LE starts with the mark of UTF-16 LE.
  if (marked && marked !== 'utf-8') {
    const cause = `${path} is UTF-16 or UTF-32, which cannot be patched safely.`;
    throw new UserError(`${cause} Save it as UTF-8.`, 'unsafe-encoding');
  }
  const encoding = patchEncodingOf(bytes);
  const whole = bytes.toString(encoding);
  const mark = marked ? Buffer.from('\uFEFF').toString(encoding) : '';
  const text = whole.slice(mark.length).replaceAll('\r\n', '\n');

  function encode(edited: string): Buffer {
    if (edited === text) return bytes;
    if (encoding === 'latin1' && /[\u0100-\uffff]/.test(edited)) {
      throw new UserError(`${path} is not UTF-8, and the edit has a character that it cannot hold.`, 'unsafe-encoding');
    }
    if (!whole.includes('\r\n')) return Buffer.from(mark + edited.replaceAll('\r\n', '\n'), encoding);
    const raw = splitKeepingEnds(whole.slice(mark.length));
    const [plain, lines] = [splitKeepingEnds(text), splitKeepingEnds(edited)];
    const result = [...raw];
    for (const { start, end, newStart, newEnd } of hunksBetween(plain, lines).reverse()) {
      const added = lines
        .slice(newStart, newEnd)
        .map((line, offset) => line.replace(/\r?\n$/, lineEndNear(raw, Math.min(start + offset, end - 1))));
      result.splice(start, end - start, ...added);
    }
    return Buffer.from(mark + result.join(''), encoding);
  }
  return { text, encode };
}

function lineEndNear(lines: string[], index: number): string {
  const near = [lines[index], lines[index - 1], lines[index + 1]].find((line) => line?.endsWith('\n'));
  return near?.endsWith('\r\n') ? '\r\n' : '\n';
}
