import path from 'node:path';
import type { Ecosystem } from '../ecosystem.js';
import { ecosystems } from '../ecosystems.js';
import { filesBelow, type Folder, type ProjectFiles, upwards } from '../folder.js';
import { makeTestCommand } from './makefile.js';

export interface Detected {
  command: string;
  /** Root-relative. */
  cwd: string;
}

const notOwn = /(^|\/)(examples?|samples?|fixtures?|testdata|templates?|vendor|third[_-]party|node_modules)(\/|$)/;

/**
 * The nearest package with tests at or above the files `near` and the folder `start`; failing that, every package
 * below; failing that, the nearest Makefile with a test target. Paths are root-relative.
 */
export async function detectCommands(
  project: ProjectFiles,
  start: string,
  near: readonly string[],
): Promise<Detected[]> {
  const folderAt = (cwd: string): Folder => ({ project, path: cwd, files: filesBelow(cwd, project.files) });
  const packages = new Set(['.', ...project.manifests.map((file) => path.posix.dirname(file))]);
  const shared = upwards(near[0] ?? start).filter((folder) => near.every((file) => upwards(file).includes(folder)));
  const above = new Set([...shared, ...upwards(start)]);
  for (const cwd of above) {
    const command = packages.has(cwd) && (await detectIn(folderAt(cwd), near));
    if (command) return [{ command, cwd }];
  }

  const below: Detected[] = [];
  for (const cwd of [...packages].sort()) {
    const relative = path.posix.relative(start, cwd);
    if (!relative || relative.startsWith('..') || notOwn.test(relative)) continue;
    if (below.some((found) => cwd.startsWith(`${found.cwd}/`))) continue;
    const command = await detectIn(folderAt(cwd), near);
    if (command) below.push({ command, cwd });
  }
  if (below.length > 0) return below;

  for (const cwd of above) {
    const command = makeTestCommand(project, cwd);
    if (command) return [{ command, cwd }];
  }
  return [];
}

async function detectIn(folder: Folder, near: readonly string[]): Promise<string | undefined> {
  const count = (files: readonly string[], { sources }: Ecosystem): number =>
    files.filter((file) => sources.test(file)).length;
  const likeliestFirst = [...ecosystems].sort(
    (a, b) => count(near, b) - count(near, a) || count(folder.files, b) - count(folder.files, a),
  );
  for (const detector of likeliestFirst.flatMap((ecosystem) => [ecosystem, ...ecosystem.runners])) {
    const command = await detector.detect?.(folder);
    if (command) return command;
  }
  return undefined;
}
