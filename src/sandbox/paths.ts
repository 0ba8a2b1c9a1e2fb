import { realpathSync } from 'node:fs';
import path from 'node:path';

/** The real path of as much of `file` as exists, followed by the rest. */
export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPathOf(parent), path.basename(file));
  }
}
