import path from 'node:path';
import { isHarmless } from '../workspace/secret-values.js';
import { holdsCredentials } from '../workspace/secrets.js';
import { kindOfFile, settingsIn } from '../workspace/settings-files.js';
import { readSmallFile } from '../workspace/small-file.js';
import { decodeText } from '../workspace/decode.js';
import { megabyte } from './limits.js';

/** Anything larger is data, not settings. */
const mostBytes = megabyte;

/** Those of the files below `folder` that hold credentials or addresses. A link counts as the file that it leads to. */
export function credentialsAmong(folder: string, files: readonly string[]): string[] {
  return files.filter((file) => {
    try {
      return holdsCredentials(file, readSmallFile(path.join(folder, file), mostBytes, Error));
    } catch {
      // It is too large to be settings, or we cannot read it and so it is not copied.
      return false;
    }
  });
}

/** An `.env` file keeps its names and its harmless values. Any other file becomes text that no reader can parse. */
export function standInFor(file: string, bytes: Buffer): string {
  if (kindOfFile(file) !== 'env') return '} left out\n';

  return settingsIn(file, decodeText(bytes))
    .map((setting) => `${setting.name}=${isHarmless(setting) ? setting.value : 'left-out'}\n`)
    .join('');
}
