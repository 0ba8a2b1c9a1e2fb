import { statfsSync } from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../runners/plan.js';
import type { ProjectConfig } from '../workspace/config.js';
import type { Overlay } from '../workspace/file-change.js';
import { readOnlyPrefix } from './bubblewrap.js';
import { claimCargoTarget } from './cargo-cache.js';
import type { Copy } from './copy.js';
import { baseEnvironment, sandboxEnvironment } from './environment.js';
import { redirectGoWork } from './go.js';
import { takeInventory } from './inventory.js';
import { checkRoom } from './limits.js';
import { findNeighbours, linkNeighbours } from './neighbours.js';
import { addNodeModules } from './node-modules.js';
import { addRepository, describeRepository } from './own-repository.js';
import type { PermissionFront } from './permission.js';
import { Permissions } from './permissions.js';
import { addPythonOverlays } from './python.js';
import { selfWritingPackages } from './self-writing.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';
import type { Tree } from './tree.js';

export interface SandboxOptions extends PermissionFront {
  /** The real path of the repository's top folder. */
  root: string;
  config: ProjectConfig;
  plan: TestPlan;
  unsaved?: Overlay;
  signal?: AbortSignal;
  onNotice?(message: string): void;
}

/** A copy that is ready for tests, and all that a run in it needs. */
export interface Prepared {
  copy: Copy;
  snapshot: Snapshot;
  env: NodeJS.ProcessEnv;
  /** The tests' own temp folder. */
  temp: string;
  python?: string;
  cargoTarget?: string;
  /** Empty without bubblewrap. */
  commandPrefix: string[];
  linkedPackages: string[];
  ignoredFolders: string[];
}

const yarnStores = /(^|\/)\.yarn(\/(cache|unplugged|releases|plugins))?$/;

export async function prepare(options: SandboxOptions, home: string, tree: Tree): Promise<Prepared> {
  const { root, config, plan, signal, onNotice } = options;
  const [inventory, ownFacts] = await Promise.all([takeInventory(root, config), describeRepository(root, '')]);
  const entries = [...inventory.working, ...inventory.ignored];
  checkRoom(entries, path.dirname(home), statfsSync(home));
  const permissions = await Permissions.open(root, options);
  await permissions.ask(inventory.envFiles.map((file) => ({ kind: 'read', target: file.path })));
  inventory.ignored.push(
    ...inventory.envFiles.filter((file) => permissions.answerTo({ kind: 'read', target: file.path })),
  );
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
  const python = await addPythonOverlays(copy, inventory.virtualEnvironments, interpreter, base);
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

  const temp = path.join(home, 'tmp');
  const redirectsRequire = nodeModules.hasWorkspacePackages && nodeModules.linked.length > 0;
  const protectedFolders = [
    root,
    ownFacts.commonDirectory,
    ...neighbours.folders,
    ...inventory.nodeModules.map((folder) => path.join(root, folder)),
    ...(python?.realEnvironment ? [python.realEnvironment] : []),
  ];
  return {
    copy,
    snapshot,
    env: sandboxEnvironment(copy, base, { temp, python, redirectsRequire, goWork, cargoTarget }),
    temp,
    python: python?.python,
    cargoTarget,
    commandPrefix: await readOnlyPrefix(protectedFolders, home),
    linkedPackages: nodeModules.linked,
    ignoredFolders: inventory.ignoredFolders,
  };
}
