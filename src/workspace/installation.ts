import { existsSync } from 'node:fs';
import path from 'node:path';

/** The path of a file that ships with Closed Loop, from the sources and from the bundle alike. */
export function installedPath(...parts: string[]): string {
  let folder = import.meta.dirname;
  while (!existsSync(path.join(folder, 'package.json')) && folder !== path.dirname(folder)) {
    folder = path.dirname(folder);
  }
  return path.join(folder, ...parts);
}
