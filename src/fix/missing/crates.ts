import { posix } from 'node:path';

type Exists = (path: string) => boolean;

/** The folder that holds the modules which a Rust file declares. */
export function folderOfModule(file: string): string {
  return /(^|\/)(lib|main|mod)\.rs$/.test(file) ? posix.dirname(file) : file.replace(/\.rs$/, '');
}

export function nameOfModule(file: string): string {
  return posix.basename(folderOfModule(file));
}

export function childModule(file: string, name: string, exists: Exists): string | undefined {
  return [`${name}.rs`, `${name}/mod.rs`].map((one) => posix.join(folderOfModule(file), one)).find(exists);
}

/** The file that declares this one, or should. Nothing for a crate's root. */
export function parentModule(file: string, exists: Exists): string | undefined {
  if (/(^|\/)(lib|main)\.rs$/.test(file)) return undefined;
  const folder = posix.dirname(folderOfModule(file));
  const found = ['lib.rs', 'main.rs', 'mod.rs'].map((one) => posix.join(folder, one)).find(exists);
  return found ?? (/(^|\/)src$|^\.$/.test(folder) ? posix.join(folder, 'lib.rs') : `${folder}.rs`);
}
