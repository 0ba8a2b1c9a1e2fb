import type { ErrorLeads, ErrorReader, Mend } from './mend.js';
import { readNames } from './names/read-names.js';
import { readSyntaxError } from './syntax/syntax.js';
import { readRustc } from './tools/rustc.js';
import { readTypeScript } from './tools/typescript.js';

/** Those that only read text come first. One that starts a tool is asked only if their mends do not help. */
export const readers: readonly ErrorReader[] = [readSyntaxError, readNames, readRustc, readTypeScript];

/** Each reader's mends in turn, its likeliest first. */
export async function* readErrors(leads: ErrorLeads): AsyncGenerator<Mend> {
  for (const read of readers) yield* (await read(leads)).sort((a, b) => a.cost - b.cost);
}
