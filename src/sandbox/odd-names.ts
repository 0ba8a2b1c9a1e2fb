import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import type { Copy } from '../workspace/copy/copy.js';
import { runGit, splitAtNul } from '../workspace/git.js';

/**
 * The files that git does not ignore and whose names are not UTF-8, as root-relative bytes. No string can spell them,
 * so the tree cannot hold them. Only Linux allows such names.
 */
export async function listOddNames(root: string): Promise<Buffer[]> {
  const { stdout } = await runGit(root, ['ls-files', '-z', '-co', '--exclude-standard']);
  return splitAtNul(stdout, 'latin1')
    .map((name) => Buffer.from(name, 'latin1'))
    .filter((name) => !isUtf8(name));
}

/** A reset removes them, so each run gets them anew. */
export function copyOddNames({ root, copyRoot }: Copy, names: readonly Buffer[]): void {
  for (const name of names) {
    const below = (top: string): Buffer => Buffer.concat([Buffer.from(`${top}/`), name]);
    const [source, file] = [below(root), below(copyRoot)];
    if (!fs.lstatSync(source, { throwIfNoEntry: false })?.isFile()) continue;
    fs.mkdirSync(file.subarray(0, file.lastIndexOf('/')), { recursive: true });
    fs.copyFileSync(source, file);
  }
}
