import { statfsSync } from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../runners/test-plan.js';
import type { ProjectConfig } from '../workspace/config.js';
import type { Overlay } from '../workspace/file-change.js';
import type { Remedy } from '../workspace/remedy.js';
import type { Mask } from '../workspace/mask.js';
import { loadMask } from '../workspace/secrets.js';
import { listSome } from '../workspace/wording.js';
import { claimCargoTarget } from '../runners/rust/cache.js';
import { rulesFileOf } from './confine/runtime-guard.js';
import type { Copy } from '../workspace/copy/copy.js';
import { baseEnvironment, sandboxEnvironment } from './environment.js';
import { redirectGoWork } from '../runners/go/go-work.js';
import { type Inventory, takeInventory } from './inventory.js';
import { checkRoom } from './limits.js';
import { findNeighbours, linkNeighbours } from './neighbours.js';
import { addNodeModules } from '../runners/node/node-modules.js';
import { listOddNames } from './odd-names.js';
import { addRepository, describeRepository } from './own-repository.js';
import type { Permission, PermissionFront } from './permission.js';
import { Permissions } from './permissions.js';
import { addPythonOverlays } from '../runners/python/overlay.js';
import type { RunFolders } from './run-folders.js';
import { selfWritingPackages } from '../runners/node/self-writing.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';
import { surround, type Surroundings } from './surroundings.js';
import type { Tree } from '../workspace/copy/tree.js';

export interface SandboxOptions extends PermissionFront {
  /** The real path of the repository's top folder. */
  root: string;
  config: ProjectConfig;
  plan: TestPlan;
  unsaved?: Overlay;
  signal?: AbortSignal;
  onNotice?(message: string, remedies?: Remedy[]): void;
}

/** A copy that is ready for tests, and all that a run in it needs. */
export interface Prepared extends Surroundings {
  copy: Copy;
  snapshot: Snapshot;
  /** The real folder that the top of the copy's tree stands for. */
  ancestor: string;
  permissions: Permissions;
  mask: Mask;
  /** The user's environment, with the project's additions. */
  baseEnv: NodeJS.ProcessEnv;
  /** A run's environment, which follows what the copy holds now. */
  environment(): NodeJS.ProcessEnv;
  python?: string;
  cargoTarget?: string;
  linkedPackages: string[];
  absoluteManifests: string[];
  oddNames: Buffer[];
  /** Whether a root-relative path was dealt with when the copy was made, so that its absence is meant. */
  isOwn(file: string): boolean;
}

const yarnStores = /(^|\/)\.yarn(\/(cache|unplugged|releases|plugins))?$/;

export async function prepare(options: SandboxOptions, folders: RunFolders, tree: Tree): Promise<Prepared> {
  const home = folders.sandbox;
  const { root, config, plan, signal, onNotice } = options;
  const [inventory, ownFacts] = await Promise.all([takeInventory(root, config), describeRepository(root, '')]);
  const entries = [...inventory.working, ...inventory.ignored];
  checkRoom(entries, path.dirname(home), statfsSync(home));
  const permissions = await Permissions.open(root, options);
  await admitCredentials(inventory, permissions, options);
  const repositories = [ownFacts];
  for (const nested of inventory.nestedRepositories) repositories.push(await describeRepository(root, nested));

  const neighbours = findNeighbours(root, entries);
  const copyRoot = path.join(tree.top, path.relative(neighbours.ancestor, root));
  const copy: Copy = { root, copyRoot, tree, signal, onNotice };
  tree.addFolder(copyRoot);
  const snapshot = await takeSnapshot(copy, inventory, config, options.unsaved ?? new Map());
  const has = (pattern: RegExp): boolean => snapshot.files.some((file) => pattern.test(file));
  const linkIfAbsent = (relative: string, target: string): string[] => {
    if (tree.kindOf(path.join(copyRoot, relative))) return [];
    tree.addLink(path.join(copyRoot, relative), target);
    return [relative];
  };

  const base = baseEnvironment(config.testEnv);
  const interpreter = has(/\.py$/) || inventory.virtualEnvironments.length > 0 ? plan.python : undefined;
  const python = await addPythonOverlays(copy, inventory.virtualEnvironments, interpreter, {
    ...base,
    CLOSED_LOOP_RULES: rulesFileOf(home),
  });
  const nodeModules = await addNodeModules(copy, inventory.nodeModules, selfWritingPackages(plan, snapshot.files));
  const goWork = has(/(^|\/)go\.mod$/) ? redirectGoWork(copy, plan.cwd, base.GOWORK) : undefined;
  const cargoTarget = has(/(^|\/)Cargo\.toml$/) ? claimCargoTarget(root, home) : undefined;
  linkNeighbours(copy, neighbours);
  // A rule such as `target/` ignores a folder, but not the link that stands for it here.
  const links = [
    ...inventory.ignoredFolders.filter((f) => yarnStores.test(f)).flatMap((f) => linkIfAbsent(f, path.join(root, f))),
    ...(cargoTarget && has(/^Cargo\.toml$/) ? linkIfAbsent('target', cargoTarget) : []),
  ];
  for (const facts of repositories) {
    addRepository(copy, facts, facts.folder ? [] : [...links, ...inventory.virtualEnvironments]);
  }

  const surroundings = await surround(copy, {
    folders,
    plan,
    baseEnv: base,
    permissions,
    gitData: repositories.map((facts) => facts.commonDirectory),
    hasGo: has(/(^|\/)go\.mod$|\.go$/),
    cargoTarget,
    pythonEnvironment: python?.realEnvironment,
  });
  const redirectsRequire = nodeModules.hasWorkspacePackages && nodeModules.linked.length > 0;
  const own = new Set([...inventory.working.map((entry) => entry.path), ...inventory.virtualEnvironments]);
  return {
    ...surroundings,
    copy,
    snapshot,
    ancestor: neighbours.ancestor,
    permissions,
    mask: await loadMask(root, base, plan.command),
    baseEnv: base,
    environment: () => sandboxEnvironment(copy, base, { surroundings, python, redirectsRequire, goWork, cargoTarget }),
    python: python?.python,
    cargoTarget,
    linkedPackages: nodeModules.linked,
    absoluteManifests: neighbours.absoluteManifests,
    oddNames: inventory.hasOddNames ? await listOddNames(root) : [],
    isOwn: (file) => own.has(file) || file.includes('\uFFFD'),
  };
}

/** Moves those that a person allows to the ignored files that are copied. */
async function admitCredentials(
  inventory: Inventory,
  permissions: Permissions,
  options: SandboxOptions,
): Promise<void> {
  const reading = (target: string): Permission => ({ kind: 'read', target });
  const files = inventory.credentials.map((entry) => entry.path);
  const evidence = 'Git ignores what is named here, and it holds credentials or addresses.';
  await permissions.ask(files.map(reading), { evidence, isOptional: true });
  // A no also holds for a file that looks harmless to us.
  inventory.ignored = [
    ...inventory.ignored.filter((entry) => permissions.answerTo(reading(entry.path)) !== false),
    ...inventory.credentials.filter((entry) => permissions.answerTo(reading(entry.path))),
  ];
  const unasked = files.filter((file) => permissions.answerTo(reading(file)) === undefined);
  if (unasked.length === 0) return;
  options.onNotice?.(`Left out of the sandbox, for holding credentials or addresses: ${listSome(unasked, 5)}.`, [
    { goal: 'To copy one', control: 'allow-read' },
  ]);
}
