import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

const notText = 'is neither UTF-8 nor UTF-16 with a byte order mark. Save it as UTF-8.';

/** `utf-8`, `utf-16le` or `utf-16be`; null without a byte order mark. */
export const markedEncodingOf = getBOMEncoding;

/**
 * The one way from bytes to text. A byte order mark decides and is dropped; without one it is UTF-8, or what the
 * file's format lets it declare. A byte that does not fit becomes U+FFFD.
 */
export function decodeText(bytes: Buffer, declared = 'utf-8'): string {
  return legacyHookDecode(bytes, declared);
}

/** For a file that a person wrote for us. No such text has a NUL in its first line, so that is refused, not misread. */
export function decodeDocument(bytes: Buffer, refuse: (problem: string) => Error): string {
  const text = decodeText(bytes);
  if (/^\n*.*\0/.test(text)) throw refuse(notText);
  return text;
}

/** For a document that is written again. What an edit leaves alone keeps its bytes, even where they are not UTF-8. */
export function decodeForEditing(
  bytes: Buffer,
  refuse: (problem: string) => Error,
): { text: string; encode(text: string): Buffer } {
  const text = decodeDocument(bytes, refuse);
  if (encodeLike(bytes, text).equals(bytes)) return { text, encode: (edited) => encodeLike(bytes, edited) };
  if (markedEncodingOf(bytes)) throw refuse(notText);
  const encode = (edited: string): Buffer => Buffer.from(edited.replace(/[\u0100-\uffff]+/g, '?'), 'latin1');
  return { text: bytes.toString('latin1'), encode };
}

/** In the encoding of `original`, with its byte order mark. */
function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = markedEncodingOf(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
