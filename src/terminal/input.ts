import { createReadStream } from 'node:fs';
import { codeOf, messageOf, UserError, type ErrorCode } from '../workspace/user-error.js';

/** `given` is a path, or `-`. It stops reading just past `maxBytes`, which the caller sees from the length. */
export async function readFileOrStdin(given: string, maxBytes: number, noun: string, code: ErrorCode): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    const source: AsyncIterable<Buffer> = given === '-' ? process.stdin : createReadStream(given);
    for await (const chunk of source) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
  } catch (error) {
    const cause =
      { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? ''] ?? messageOf(error);
    throw new UserError(`${noun} ${given} cannot be read: ${cause}. Name a file, or "-" for stdin.`, code);
  }
  return Buffer.concat(chunks);
}
