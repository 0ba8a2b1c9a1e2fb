import { existsSync } from 'node:fs';
import path from 'node:path';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { foldersOf, readText, upwards } from '../folder.js';
import type { Launch } from '../runner.js';

export interface CargoPackage {
  name: string;
  /** As it stands in the names of built files. */
  crate: string;
  /** Root-relative. */
  folder: string;
  renamesTests: boolean;
}

interface Target {
  name?: unknown;
  path?: unknown;
}

interface Manifest {
  [kind: string]: unknown;
  package?: { name?: unknown };
  lib?: Target;
  profile?: { dev?: { debug?: unknown } };
  test?: Target[];
  workspace?: { members?: unknown; 'default-members'?: unknown };
}

/** Empty where it is absent or broken, which cargo itself reports. */
export function readManifest(root: string, folder: string): Manifest {
  try {
    return getStaticTOMLValue(parseTOML(readText(root, folder, 'Cargo.toml'))) as Manifest;
  } catch {
    return {};
  }
}

/** The workspace's packages, deepest first. */
export function cargoPackages({ root, plan }: Pick<Launch, 'root' | 'plan'>): CargoPackage[] {
  return foldersOf('Cargo.toml', plan.manifests)
    .flatMap((folder) => {
      const manifest = readManifest(root, folder);
      const name = manifest.lib?.name ?? manifest.package?.name;
      const renamesTests = Array.isArray(manifest.test) && manifest.test.some((test) => test.path);
      const crate = String(name).replaceAll('-', '_');
      return name ? { name: String(manifest.package?.name), crate, folder, renamesTests } : [];
    })
    .sort((a, b) => b.folder.length - a.folder.length);
}

/** The entry file of a package's `lib`, or of a named `bin`, `test`, `example` or `bench`, from the package's folder. */
export function entryOf(root: string, folder: string, kind: string, name?: string): string {
  const targets = [readManifest(root, folder)[kind] ?? []].flat() as Target[];
  const declared = targets.find((target) => !name || target.name === name)?.path;
  if (typeof declared === 'string') return declared;
  if (!name) return 'src/lib.rs';
  const home = { bin: 'src/bin', bench: 'benches' }[kind] ?? `${kind}s`;
  const usual = [`${home}/${name}.rs`, `${home}/${name}/main.rs`];
  return usual.find((file) => existsSync(path.join(root, folder, file))) ?? 'src/main.rs';
}

/** The top of the cargo workspace, where the compiler's paths start. */
export function workspaceFolder({ root, step }: Launch): string {
  const nearestWith = (table: keyof Manifest): string | undefined =>
    upwards(step.cwd).find((folder) => readManifest(root, folder)[table]);
  return path.join(root, nearestWith('workspace') ?? nearestWith('package') ?? '.');
}
