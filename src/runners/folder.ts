import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../workspace/decode.js';
import { within } from '../workspace/paths.js';
import type { Interpreter } from './python/interpreter.js';

/** A folder of the workspace, as detection sees it. */
export interface Folder {
  root: string;
  /** Root-relative; `.` is the root. */
  path: string;
  /** The files in and below it that git does not ignore, relative to it. */
  files: readonly string[];
  interpreter(): Promise<Interpreter | undefined>;
}

/** The text of a file without its byte order mark; empty if it cannot be read. */
export function readText(...parts: string[]): string {
  try {
    return decodeText(readFileSync(path.join(...parts)));
  } catch {
    return '';
  }
}

export function readIn(folder: Folder, file: string): string {
  return readText(folder.root, folder.path, file);
}

/** A root-relative folder and those above it, nearest first, ending with `.`. */
export function upwards(folder: string): string[] {
  const parent = path.posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

/** The root-relative form of an absolute path, or nothing if it is outside the root. */
export function relativeTo(root: string, file: string): string | undefined {
  const relative = within(root, file);
  return relative === '' ? '.' : relative;
}

/** The root-relative form of a path that a report names, if the copy has such a file. */
export function existingFile({ root, cwd }: { root: string; cwd: string }, file: unknown): string | undefined {
  if (typeof file !== 'string' || !file) return undefined;
  const found = [cwd, root].map((base) => path.resolve(base, file)).find((one) => existsSync(one));
  return found && relativeTo(root, found);
}

export function findOnPath(program: string, searchPath = ''): string | undefined {
  const name = process.platform === 'win32' ? `${program}.exe` : program;
  const files = searchPath.split(path.delimiter).map((folder) => path.resolve(folder, name));
  return files.find((file) => existsSync(file));
}

/** The absolute paths of the regular files on disk below a folder, dependencies and git's data aside. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return /^(node_modules|\.git)$/.test(entry.name) ? [] : filesIn(file);
    return entry.isFile() ? [file] : [];
  });
}

export function filesBelow(folder: string, files: readonly string[]): readonly string[] {
  if (folder === '.') return files;
  return files.filter((file) => file.startsWith(`${folder}/`)).map((file) => file.slice(folder.length + 1));
}

export function isDependency(file: string): boolean {
  return /(^|[\\/])(node_modules|site-packages|dist-packages)[\\/]/.test(file);
}
