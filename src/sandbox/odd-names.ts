import fs from 'node:fs';
import { git } from '../workspace/git.js';
import type { Copy } from '../workspace/copy/copy.js';

/**
 * The files that git does not ignore and whose names are not UTF-8, as root-relative bytes. No string can spell them,
 * so the tree cannot hold them. Only Linux allows such names.
 */
export async function listOddNames(root: string): Promise<Buffer[]> {
  const listing = await git(root, ['-c', 'core.quotePath=true', 'ls-files', '-co', '--exclude-standard']);
  const escapes: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
  const unquote = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (escapes[code] ?? code);
  return [...listing.matchAll(/^"(.*)"$/gm)]
    .map(([, quoted = '']) => Buffer.from(quoted.replace(/\\(\d{3}|.)/g, unquote), 'latin1'))
    .filter((name) => !Buffer.from(name.toString()).equals(name));
}

/** A reset removes them, so each run gets them anew. */
export function copyOddNames({ root, copyRoot }: Copy, names: readonly Buffer[]): void {
  for (const name of names) {
    const [source, file] = [root, copyRoot].map((top) => Buffer.concat([Buffer.from(`${top}/`), name])) as [
      Buffer,
      Buffer,
    ];
    if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isFile()) continue;
    fs.mkdirSync(file.subarray(0, file.lastIndexOf('/')), { recursive: true });
    fs.copyFileSync(source, file);
  }
}
