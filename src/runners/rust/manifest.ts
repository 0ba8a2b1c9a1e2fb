import path from 'node:path';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { foldersOf, readText, upwards } from '../folder.js';
import type { Launch } from '../runner.js';

export interface CargoPackage {
  /** As it stands in the names of built files. */
  crate: string;
  /** Root-relative. */
  folder: string;
  renamesTests: boolean;
}

interface Manifest {
  package?: { name?: unknown };
  lib?: { name?: unknown };
  profile?: { dev?: { debug?: unknown } };
  test?: { path?: unknown }[];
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
      return name ? { crate: String(name).replaceAll('-', '_'), folder, renamesTests } : [];
    })
    .sort((a, b) => b.folder.length - a.folder.length);
}

/** The top of the cargo workspace, where the compiler's paths start. */
export function workspaceFolder({ root, step }: Launch): string {
  const nearestWith = (table: keyof Manifest): string | undefined =>
    upwards(step.cwd).find((folder) => readManifest(root, folder)[table]);
  return path.join(root, nearestWith('workspace') ?? nearestWith('package') ?? '.');
}
