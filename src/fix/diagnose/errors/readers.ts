import type { ErrorLeads, ErrorReader, Mend } from './mend.js';
import { readNames } from './names/read-names.js';
import { readSignatures } from './signatures.js';
import { readSyntaxError } from './syntax/syntax.js';
import { readJavac } from './tools/javac.js';
import { readRustc } from './tools/rustc.js';
import { readTypeScript } from './tools/typescript.js';

/** Those that only read text come first. One that starts a tool is asked only if their mends do not help. */
export const readers: readonly ErrorReader[] = [
  readSyntaxError,
  readSignatures,
  readNames,
  readJavac,
  readRustc,
  readTypeScript,
];

/** Each reader's mends in turn, its likeliest first, and each with that reader's next. */
export async function* readErrors(leads: ErrorLeads): AsyncGenerator<[Mend, Mend | undefined]> {
  for (const read of readers) {
    const mends = (await read(leads)).sort((a, b) => a.cost - b.cost);
    for (const [index, mend] of mends.entries()) yield [mend, mends[index + 1]];
  }
}
