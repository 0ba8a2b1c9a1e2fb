import fs from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../runners/test-plan.js';
import { installedPath } from '../workspace/installation.js';
import { Confinement } from './confine/confinement.js';
import { PrivateTmp } from './confine/private-tmp.js';
import type { Copy } from '../workspace/copy/copy.js';
import { borrowGoCache, goPlaces } from '../runners/go/cache.js';
import type { Permissions } from './permissions.js';
import { addPrivateHome, type PrivateHome } from './private-home.js';
import type { RunFolders } from './run-folders.js';

/** What a run has around the copy, and what keeps it there. */
export interface Surroundings {
  folders: RunFolders;
  home: PrivateHome;
  tmp: PrivateTmp;
  /** The sandbox's own folders that a run writes in. */
  writable: string[];
  confinement: Confinement;
  /** The private home's variables, and those that lead toolchains to their own places. */
  places: NodeJS.ProcessEnv;
}

export interface SurroundingsRequest {
  folders: RunFolders;
  plan: TestPlan;
  baseEnv: NodeJS.ProcessEnv;
  permissions: Permissions;
  /** The folders of git's data that the copy's repositories borrow from. */
  gitData: string[];
  hasGo: boolean;
  cargoTarget?: string;
  pythonEnvironment?: string;
}

/** The copy must be whole, as its links say what else a run has to see. */
export async function surround(copy: Copy, request: SurroundingsRequest): Promise<Surroundings> {
  const { root, tree } = copy;
  const { folders, plan, baseEnv, permissions, gitData, cargoTarget, pythonEnvironment } = request;
  const { sandbox } = folders;
  const home = await addPrivateHome(copy, baseEnv);
  const go = request.hasGo ? await goPlaces(copy, home, baseEnv) : {};
  // Cargo builds each dependency again when its path changes, and may have no folder yet that a link could lead to.
  const cargo = cargoTarget && !baseEnv.CARGO_HOME ? { CARGO_HOME: path.join(home.real, '.cargo') } : {};
  const goCache = path.join(sandbox, 'go-build');
  fs.mkdirSync(goCache);
  const writable = [folders.top, goCache, ...(cargoTarget ? [cargoTarget] : [])];

  const tmp = new PrivateTmp(tree, sandbox);
  const variables = [...Object.values(baseEnv), ...Object.values(go), pythonEnvironment];
  const named = [
    ...variables.flatMap((value) => value?.split(path.delimiter) ?? []),
    ...plan.steps.flatMap((step) => step.text.split(/[\s='"]/)),
  ];
  tmp.show([root, home.real, installedPath(), process.execPath, ...writable, ...gitData, ...tree.destinations()]);
  tmp.show(named.filter((word) => path.isAbsolute(word)));

  const confinement = await Confinement.create({ folders, tmp, writable, guarded: [root, ...gitData], permissions });
  if (go.GOCACHE && confinement.wall) go.GOCACHE = borrowGoCache(go.GOCACHE, goCache);
  return { folders, home, tmp, writable, confinement, places: { ...home.env, ...go, ...cargo } };
}
