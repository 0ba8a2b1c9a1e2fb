import { realpathSync } from 'node:fs';
import path from 'node:path';

/** `file` relative to `folder` with forward slashes: empty for the folder itself, undefined when outside it. */
export function within(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file);
  const outside = relative === '..' || relative.startsWith(`..${path.sep}`) || path.isAbsolute(relative);
  return outside ? undefined : relative.split(path.sep).join('/');
}

/** Whether a root-relative path is `folder` or lies below it. */
export function isUnder(folder: string, file: string): boolean {
  return file.startsWith(folder) && (file.length === folder.length || file[folder.length] === '/');
}

/** Whether no link stands on the way to `file`, so that a write to it lands where the path says. */
export function isDirect(file: string): boolean {
  return realPathOf(path.dirname(file)) === path.dirname(file);
}

/** The real path of as much of `file` as exists, followed by the rest. */
export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPathOf(parent), path.basename(file));
  }
}
