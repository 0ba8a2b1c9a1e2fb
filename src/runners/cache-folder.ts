import os from 'node:os';
import path from 'node:path';

/** Where we keep what a tool needs from one sandbox to the next. The user may delete it at any time. */
export function cacheFolder(tool: string): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || usual, 'closed-loop', tool);
}
