import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { GitReader } from '../../workspace/git-reader.js';
import { writeAtomically } from '../../workspace/small-file.js';

/** One file in git's folder, in which the hooks keep something between runs. */
export class Memory {
  private readonly file: string;

  constructor({ gitDirectory }: GitReader, name: string) {
    this.file = path.join(gitDirectory, 'closed-loop', `${name}.json`);
  }

  /** A file that is absent or damaged holds nothing. */
  read(): Record<string, unknown> {
    try {
      return Object(JSON.parse(readFileSync(this.file, 'utf8'))) as Record<string, unknown>;
    } catch {
      return {};
    }
  }

  /** An agent's settings may hold keys, so only the owner may read it. */
  keep(content: object): void {
    writeAtomically(this.file, JSON.stringify({ version: 1, ...content }), 0o600);
  }

  forget(): void {
    rmSync(this.file, { force: true });
  }
}

export function digestOf(text = ''): string {
  return createHash('sha256').update(text).digest('hex');
}
