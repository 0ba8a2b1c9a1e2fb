import { statfsSync } from 'node:fs';
import path from 'node:path';
import { ecosystems } from '../runners/ecosystems.js';
import type { Furnishing, PrivateHome } from '../runners/furnishing.js';
import type { TestPlan } from '../runners/test-plan.js';
import type { ProjectConfig } from '../workspace/config.js';
import type { Copy } from '../workspace/copy/copy.js';
import type { Tree } from '../workspace/copy/tree.js';
import { unsavedOverlay, type Overlay } from '../workspace/file-change.js';
import type { FileEntry } from '../workspace/files.js';
import { installedPath } from '../workspace/installation.js';
import type { Remedy } from '../workspace/remedy.js';
import type { Mask } from '../workspace/mask.js';
import { loadMask } from '../workspace/secrets.js';
import { listSome } from '../workspace/wording.js';
import { Bounds } from './confine/bounds.js';
import { Confinement, findWall } from './confine/confinement.js';
import { PrivateTmp } from './confine/private-tmp.js';
import { baseEnvironment, runEnvironment } from './environment.js';
import { type Inventory, takeInventory } from './inventory.js';
import { checkRoom } from './limits.js';
import { findNeighbours, linkNeighbours, type Neighbours } from './neighbours.js';
import { listOddNames } from './odd-names.js';
import { addRepository } from './own-repository.js';
import type { Permission, PermissionFront } from './permission.js';
import { Permissions } from './permissions.js';
import { addPrivateHome } from './private-home.js';
import type { RunFolders } from './run-folders.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';

export interface SandboxOptions extends PermissionFront {
  /** The real path of the repository's top folder. */
  root: string;
  config: ProjectConfig;
  plan: TestPlan;
  /** By a path that is absolute, or relative to the root. */
  unsaved?: Overlay;
  /** For a caller that has already loaded the mask for this workspace and the plan's command. */
  mask?: Mask;
  signal?: AbortSignal;
  onNotice?(message: string, remedies?: Remedy[]): void;
}

/** A copy that is ready for tests, and all that a run in it needs. */
export interface Prepared {
  plan: TestPlan;
  copy: Copy;
  snapshot: Snapshot;
  neighbours: Neighbours;
  folders: RunFolders;
  home: PrivateHome;
  tmp: PrivateTmp;
  /** By the name of the ecosystem. */
  furnishings: Map<string, Furnishing>;
  confinement: Confinement;
  bounds: Bounds;
  permissions: Permissions;
  mask: Mask;
  /** The user's environment, with the project's additions. */
  baseEnv: NodeJS.ProcessEnv;
  /** A run's environment, which follows what the copy holds and what is allowed now. */
  environment(): NodeJS.ProcessEnv;
  oddNames: Buffer[];
  /** Whether a root-relative path was dealt with when the copy was made, so that its absence is meant. */
  isOwn(file: string): boolean;
}

/** Enough names for a person to see which of their files is missing, in a notice that stays short. */
const mostNamedCredentials = 5;

export async function prepare(options: SandboxOptions, folders: RunFolders, tree: Tree): Promise<Prepared> {
  const { root, config, plan, signal, onNotice } = options;
  const inventory = await takeInventory(root, config);
  const entries = [...inventory.working, ...inventory.ignored];
  checkRoom(entries, path.dirname(folders.sandbox), statfsSync(folders.sandbox));
  const permissions = await Permissions.open(root, options);
  const ignored = await admitCredentials(inventory, permissions, options);

  const neighbours = findNeighbours(root, entries);
  const copyRoot = path.join(tree.top, path.relative(neighbours.ancestor, root));
  const copy: Copy = { root, copyRoot, tree, signal, onNotice };
  tree.addFolder(copyRoot);
  const snapshot = await takeSnapshot(copy, { ...inventory, ignored }, config, unsavedOverlay(root, options.unsaved));
  linkNeighbours(copy, neighbours);

  const baseEnv = baseEnvironment(config.testEnv);
  const home = await addPrivateHome(copy, baseEnv);
  const tmp = new PrivateTmp(tree, folders);
  const wall = await findWall(folders, tmp);
  const hasWall = wall !== undefined;
  const { sandbox: folder, rulesFile } = folders;
  const site = { copy, listing: inventory.listing, plan, env: baseEnv, home, folder, hasWall, rulesFile };
  const furnishings = new Map<string, Furnishing>();
  for (const { name, sandbox } of ecosystems) furnishings.set(name, (await sandbox?.furnish?.(site)) ?? {});
  const gather = (part: 'excluded' | 'writable' | 'readable'): string[] =>
    [...furnishings.values()].flatMap((furnishing) => furnishing[part] ?? []);
  const gitData = [await addRepository(copy, '', gather('excluded'))];
  for (const nested of inventory.nestedRepositories) gitData.push(await addRepository(copy, nested, []));

  // The copy is whole now, so its links say what else a run has to see.
  const writable = [folders.top, ...gather('writable')];
  tmp.show([root, home.real, installedPath(), process.execPath, ...writable, ...gitData, ...tree.destinations()]);
  tmp.show([...gather('readable'), ...wordsNamed(baseEnv, plan)].filter((word) => path.isAbsolute(word)));
  const confinement = new Confinement({ folders, tmp, writable, guarded: [root, ...gitData], permissions }, wall);

  const working = new Set(inventory.working.map((entry) => entry.path));
  const parts = { copy, baseEnv, home, folders, furnishings };
  return {
    ...parts,
    plan,
    bounds: new Bounds(config.bounds, folders.sandbox, writable),
    snapshot,
    neighbours,
    tmp,
    confinement,
    permissions,
    mask: options.mask ?? (await loadMask(root, baseEnv, plan.command)),
    environment: () => runEnvironment(parts, hasWall && !confinement.policy.hasNetwork),
    oddNames: inventory.hasOddNames ? await listOddNames(root) : [],
    isOwn: (file) => working.has(file) || inventory.isStoodInFor(file) || file.includes('\uFFFD'),
  };
}

/** What may be a path in the variables and in the commands. */
function wordsNamed(env: NodeJS.ProcessEnv, { steps }: TestPlan): string[] {
  return [
    ...Object.values(env).flatMap((value) => value?.split(path.delimiter) ?? []),
    ...steps.flatMap((step) => step.text.split(/[\s='"]/)),
  ];
}

/** The ignored files to copy, with those of the credentials that a person allows. */
async function admitCredentials(
  { ignored, credentials }: Inventory,
  permissions: Permissions,
  { onNotice }: SandboxOptions,
): Promise<FileEntry[]> {
  const reading = (entry: FileEntry): Permission => ({ kind: 'read', target: entry.path });
  const answerFor = (entry: FileEntry): boolean | undefined => permissions.answerTo(reading(entry));
  const evidence = 'Git ignores what is named here, and it holds credentials or addresses.';
  await permissions.ask(credentials.map(reading), { evidence, isOptional: true });
  const unasked = credentials.filter((entry) => answerFor(entry) === undefined).map((entry) => entry.path);
  if (unasked.length > 0) {
    const names = listSome(unasked, mostNamedCredentials);
    onNotice?.(`Left out of the sandbox, for holding credentials or addresses: ${names}.`, [
      { goal: 'To copy one', control: 'allow-read' },
    ]);
  }
  // A no also holds for a file that looks harmless to us.
  return [...ignored.filter((entry) => answerFor(entry) !== false), ...credentials.filter(answerFor)];
}
