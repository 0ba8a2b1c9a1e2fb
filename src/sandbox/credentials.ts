import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../workspace/files.js';
import { holdsCredentials } from '../workspace/secrets.js';
import { megabyte } from './limits.js';

/** Anything larger is data, not settings. */
const mostBytes = megabyte;

/** Those of the files below `folder` that hold credentials or addresses. A link counts as the file that it leads to. */
export function credentialsAmong(folder: string, files: readonly string[]): string[] {
  return files.filter((file) => {
    try {
      const real = fs.realpathSync(path.join(folder, file));
      const stat = statOf(real);
      return stat?.isFile() && stat.size <= mostBytes && holdsCredentials(file, fs.readFileSync(real));
    } catch {
      // What we cannot read is not copied.
      return false;
    }
  });
}
