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
