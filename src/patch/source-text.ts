import { isUtf8 } from 'node:buffer';
import { UserError } from '../workspace/user-error.js';
import { hunksBetween, splitKeepingEnds } from './line-hunks.js';

export interface SourceText {
  /** With LF line ends and no byte order mark. */
  text: string;
  /** The bytes of an edited `text`. Each line that is unchanged keeps its own bytes. */
  encode(text: string): Buffer;
}

/** Anything that is not UTF-8 is read as Latin-1, which maps each byte to a character and back. */
export function decodeSource(path: string, bytes: Buffer): SourceText {
  const unsafe = unsafeEncodingOf(bytes);
  if (unsafe) {
    throw new UserError(`${path} is ${unsafe}, which cannot be patched safely. Save it as UTF-8.`, 'unsafe-encoding');
  }
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const whole = bytes.toString(encoding);
  const mark = /^(?:\uFEFF|ï»¿)/.exec(whole)?.[0] ?? '';
  const raw = splitKeepingEnds(whole.slice(mark.length));
  const plain = raw.map((line) => line.replace(/\r\n$/, '\n'));
  const text = plain.join('');

  function encode(edited: string): Buffer {
    if (edited === text) return bytes;
    if (encoding === 'latin1' && /[\u0100-\uffff]/.test(edited)) {
      throw new UserError(`${path} is not UTF-8, and the edit has a character that it cannot hold.`, 'unsafe-encoding');
    }
    const lines = splitKeepingEnds(edited);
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

function unsafeEncodingOf(bytes: Buffer): string | undefined {
  const head = bytes.subarray(0, 4).toString('hex');
  if (head === 'fffe0000' || head === '0000feff') return 'UTF-32';
  if (/^(fffe|feff)/.test(head) || /^(?:(?!00)..00){2}$|^(?:00(?!00)..){2}$/.test(head)) return 'UTF-16';
  return undefined;
}
