import { statfsSync } from 'node:fs';
import path from 'node:path';
import { ecosystems } from '../runners/ecosystems.js';
import { isDependency } from '../runners/folder.js';
import type { Furnishing, SandboxSite } from '../runners/furnishing.js';
import type { TestPlan } from '../runners/test-plan.js';
import type { ProjectConfig } from '../workspace/config.js';
import type { Copy } from '../workspace/copy/copy.js';
import type { Tree } from '../workspace/copy/tree.js';
import { unsavedOverlay, type Overlay } from '../workspace/file-change.js';
import type { FileEntry } from '../workspace/files.js';
import { installedPath } from '../workspace/installation.js';
import type { Mask } from '../workspace/mask.js';
import { loadMask } from '../workspace/secrets.js';
import { listSome } from '../workspace/wording.js';
import { Bounds } from './confine/bounds.js';
import { Confinement, findWall } from './confine/confinement.js';
import { PrivateTmp } from './confine/private-tmp.js';
import { credentialsAmong } from './credentials.js';
import { baseEnvironment, runEnvironment } from './environment.js';
import { type Inventory, takeInventory } from './inventory.js';
import { checkRoom } from './limits.js';
import { findNeighbours, linkNeighbours, type Neighbours } from './neighbours.js';
import { addRepository } from './own-repository.js';
import { type Permission, type PermissionFront, Permissions, storeOf } from './permission.js';
import { addPrivateHome } from './private-home.js';
import type { RunFolders } from './run-folders.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';

export interface SandboxOptions extends PermissionFront, Pick<Copy, 'signal' | 'onNotice'> {
  /** The real path of the repository's top folder. */
  root: string;
  config: ProjectConfig;
  plan: TestPlan;
  /** By a path that is absolute, or relative to the root. */
  unsaved?: Overlay;
}

/** A copy that is ready for tests, and all that a run in it needs. */
export interface Prepared extends SandboxSite {
  inventory: Inventory;
  snapshot: Snapshot;
  neighbours: Neighbours;
  folders: RunFolders;
  tmp: PrivateTmp;
  /** By the name of the ecosystem. */
  furnishings: Map<string, Furnishing>;
  confinement: Confinement;
  bounds: Bounds;
  permissions: Permissions;
  mask: Mask;
  /** A run's environment, which follows what the copy holds and what is allowed now. */
  environment(): NodeJS.ProcessEnv;
}

/** Enough names for a person to see which of their files is missing, in a notice that stays short. */
const mostNamedCredentials = 5;

export async function prepare(options: SandboxOptions, folders: RunFolders, tree: Tree): Promise<Prepared> {
  const { root, config, plan, signal, onNotice } = options;
  const inventory = await takeInventory(root, config);
  checkRoom([...inventory.working, ...inventory.ignored], path.dirname(folders.sandbox), statfsSync(folders.sandbox));
  const permissions = new Permissions(root, await storeOf(root), options);
  const ignored = await admitCredentials(inventory.ignored, permissions, options);

  const neighbours = findNeighbours(root, [...inventory.working, ...ignored]);
  const copyRoot = path.join(tree.top, path.relative(neighbours.ancestor, root));
  const copy: Copy = { root, copyRoot, tree, signal, onNotice };
  tree.addFolder(copyRoot);
  const snapshot = await takeSnapshot(copy, { ...inventory, ignored }, config, unsavedOverlay(root, options.unsaved));
  linkNeighbours(copy, neighbours);

  const env = baseEnvironment(config.testEnv);
  const home = await addPrivateHome(copy, env);
  const tmp = new PrivateTmp(tree, folders);
  const wall = await findWall(folders, tmp);
  const hasWall = wall !== undefined;
  const { sandbox: folder, rulesFile } = folders;
  const site = { copy, listing: inventory.listing, plan, env, home, folder, hasWall, rulesFile };
  const furnishings = new Map<string, Furnishing>();
  for (const { name, sandbox } of ecosystems) furnishings.set(name, (await sandbox?.furnish?.(site)) ?? {});
  const gather = (part: 'excluded' | 'writable' | 'readable'): string[] =>
    [...furnishings.values()].flatMap((furnishing) => furnishing[part] ?? []);
  const gitData = [await addRepository(copy, '', gather('excluded'))];
  for (const nested of inventory.nestedRepositories) gitData.push(await addRepository(copy, nested, []));

  // The copy is whole now, so its links say what else a run has to see.
  const writable = [folders.top, ...gather('writable')];
  tmp.show([
    root,
    home.real,
    folders.tempName,
    installedPath(),
    process.execPath,
    ...writable,
    ...gitData,
    ...tree.destinations(),
  ]);
  tmp.show([...gather('readable'), ...wordsNamed(env, plan)].filter((word) => path.isAbsolute(word)));
  const confinement = new Confinement({ folders, tmp, writable, guarded: [root, ...gitData], permissions }, wall);

  const environment = (): NodeJS.ProcessEnv => {
    const own = runEnvironment(site, folders.tempName);
    const isOffline = hasWall && !confinement.policy.hasNetwork;
    for (const furnishing of furnishings.values()) Object.assign(own, furnishing.variables?.(own, isOffline));
    return own;
  };
  const bounds = new Bounds(config.bounds, folders.sandbox, writable);
  const mask = await loadMask(root, { ...process.env, ...env }, plan.command);
  const parts = { inventory, snapshot, neighbours, folders, tmp, furnishings, confinement, bounds, permissions, mask };
  return { ...site, ...parts, environment };
}

/** What may be a path in the variables and in the commands. */
function wordsNamed(env: NodeJS.ProcessEnv, { steps }: TestPlan): string[] {
  return [
    ...Object.values(env).flatMap((value) => value?.split(path.delimiter) ?? []),
    ...steps.flatMap((step) => step.text.split(/[\s='"]/)),
  ];
}

/** The ignored files to copy: of those that hold credentials, only the ones that a person allows. */
async function admitCredentials(
  ignored: FileEntry[],
  permissions: Permissions,
  options: SandboxOptions,
): Promise<FileEntry[]> {
  const own = ignored.map((entry) => entry.path).filter((file) => !isDependency(file));
  const credentials = credentialsAmong(options.root, own);
  const reading = (target: string): Permission => ({ kind: 'read', target });
  const evidence = 'Git ignores what is named here, and it holds credentials or addresses.';
  await permissions.ask(credentials.map(reading), { evidence, isOptional: true });
  const unasked = credentials.filter((file) => permissions.answerTo(reading(file)) === undefined);
  if (unasked.length > 0) {
    const names = listSome(unasked, mostNamedCredentials);
    options.onNotice?.(`Left out of the sandbox, for holding credentials or addresses: ${names}.`, [
      { goal: 'To copy one', control: 'allow-read' },
    ]);
  }
  // A no also holds for a file that looks harmless to us.
  return ignored.filter((entry) => permissions.answerTo(reading(entry.path)) ?? !credentials.includes(entry.path));
}
