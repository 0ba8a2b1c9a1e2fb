import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';

/** A larger growth between two looks is read in parts. */
const mostBytes = 4_000_000;

/** Follows the files of a folder that running processes add lines to. */
export class GrowingFiles {
  private readonly offsets = new Map<string, number>();

  constructor(
    private readonly folder: string,
    private readonly ending: string,
  ) {}

  /** The whole lines that each file has gained since the last call, by its name. */
  newLines(): [name: string, lines: string[]][] {
    const names = namesIn(this.folder).filter((name) => name.endsWith(this.ending));
    return names.map((name) => [name, this.read(name).split('\n').slice(0, -1)]);
  }

  private read(name: string): string {
    const offset = this.offsets.get(name) ?? 0;
    const file = openSync(path.join(this.folder, name), 'r');
    try {
      const bytes = Buffer.alloc(Math.max(0, Math.min(mostBytes, fstatSync(file).size - offset)));
      const whole = bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset)).lastIndexOf('\n') + 1;
      this.offsets.set(name, offset + whole);
      return bytes.toString('utf8', 0, whole);
    } finally {
      closeSync(file);
    }
  }
}
