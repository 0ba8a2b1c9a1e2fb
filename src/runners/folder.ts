import { accessSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../workspace/decode.js';
import { within } from '../workspace/paths.js';

/** The workspace, as planning sees it. Paths are root-relative. */
export interface ProjectFiles {
  root: string;
  /** Those that git does not ignore, without installed packages. */
  files: readonly string[];
  /** The files that describe packages, such as `go.mod`. */
  manifests: string[];
  /** The interpreter selected in the editor. */
  python?: string;
}

/** A folder of the workspace, as detection sees it. */
export interface Folder {
  project: ProjectFiles;
  /** Root-relative; `.` is the root. */
  path: string;
  /** The project's files in and below it, relative to it. */
  files: readonly string[];
}

/** Empty if the file cannot be read. */
export function readText(...parts: string[]): string {
  try {
    return decodeText(readFileSync(path.join(...parts)));
  } catch {
    return '';
  }
}

/** Nothing for a text that is no JSON object, such as the half that a killed process leaves. Its shape is not checked. */
export function objectIn<Shape extends object>(text: string): Shape | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return typeof parsed === 'object' && parsed !== null ? (parsed as Shape) : undefined;
  } catch {
    return undefined;
  }
}

/** `mode` is as for `fs.access`. */
export function mayAccess(file: string, mode: number): boolean {
  try {
    accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}

export function readIn(folder: Folder, file: string): string {
  return readText(folder.project.root, folder.path, file);
}

/** A root-relative folder and those above it, nearest first, ending with `.`. */
export function upwards(folder: string): string[] {
  const parent = path.posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

/** Whether a root-relative folder, or one above it, has this file. */
export function hasAbove(root: string, folder: string, file: string): boolean {
  return upwards(folder).some((above) => existsSync(path.join(root, above, file)));
}

/** The folders of those root-relative files that have this name. */
export function foldersOf(name: string, files: readonly string[]): string[] {
  return files.filter((file) => path.posix.basename(file) === name).map((file) => path.posix.dirname(file));
}

/** The nearest `name` in a folder above the absolute `folder`. */
export function findAbove(folder: string, name: string): string | undefined {
  const parent = path.dirname(folder);
  if (parent === folder) return undefined;
  return existsSync(path.join(parent, name)) ? path.join(parent, name) : findAbove(parent, name);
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

export function findOnPath(program: string, folders = ''): string | undefined {
  const name = process.platform === 'win32' ? `${program}.exe` : program;
  const files = folders.split(path.delimiter).map((folder) => path.resolve(folder, name));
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

/** The value of a variable such as PATH, with these folders first. */
export function searchPath(...folders: (string | undefined)[]): string {
  return folders.filter(Boolean).join(path.delimiter);
}

export function isDependency(file: string): boolean {
  return /(^|[\\/])(node_modules|site-packages|dist-packages)[\\/]/.test(file);
}
