import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { realPathOf } from '../../workspace/paths.js';
import { type ProcessOptions, type ProcessResult, runProcess } from '../../workspace/process.js';
import { UserError } from '../../workspace/user-error.js';
import { actionOf, isPort, type Permissions } from '../permission.js';
import type { RunFolders } from '../run-folders.js';
import { Bridge } from './bridge.js';
import { linuxWalls } from './linux.js';
import { accessOf, type RunPolicy, type Wall } from './policy.js';
import { type PrivateTmp, systemTmp } from './private-tmp.js';
import { armGuards, type GuardRules, readGuardLog } from './runtime-guard.js';
import { seatbelt } from './seatbelt.js';
import { listeningPorts, listeningSockets } from './services.js';

interface ConfinementParts {
  folders: RunFolders;
  tmp: PrivateTmp;
  /** The sandbox's own folders that a run writes in. */
  writable: string[];
  /** The workspace and its git data. They stay read-only inside a folder that was allowed. */
  guarded: string[];
  permissions: Permissions;
}

/** What kind of run a command belongs to. */
export interface Occasion {
  isPatched: boolean;
  /** Whether to log what is refused, which slows the tests. */
  isWatched: boolean;
}

/** A wall that works starts in milliseconds. This leaves room for a busy machine. */
const probeTimeoutMs = 10_000;
/** A mount fails when a socket that it was to hide has just gone, which on a busy machine can happen several times in a row. */
const wallTries = 10;
const wallFault = /^(bwrap|unshare|closed-loop-mounts): .*/;
const pipes = '\\\\.\\pipe\\';

/** The first wall that really works here. */
export async function findWall(folders: RunFolders, tmp: PrivateTmp): Promise<Wall | undefined> {
  const walls = process.platform === 'linux' ? linuxWalls(folders, tmp) : [];
  if (process.platform === 'darwin') walls.push(seatbelt);
  const probe = { command: ['true'], cwd: folders.sandbox, env: process.env, timeoutMs: probeTimeoutMs };
  const policy = { access: accessOf([folders.top], []), hasNetwork: false, services: [] };
  for (const wall of walls) if ((await runWalled(wall, policy, probe)).exitCode === 0) return wall;
  return undefined;
}

/** Decides how every command in one sandbox is confined. docs/sandbox.md lists the layers. */
export class Confinement {
  private readonly bridge: Bridge;
  /** What unpatched runs did that no guard can follow. A patched run may do the same, and no more. */
  private readonly knownEscapes = new Set<string>();

  constructor(
    private readonly parts: ConfinementParts,
    readonly wall: Wall | undefined,
  ) {
    this.bridge = new Bridge(parts.folders.sandbox);
  }

  /** How runs are confined, in a line. */
  get line(): string {
    const given = new Set(this.parts.permissions.all.map(actionOf));
    const allowed = given.size > 0 ? ` You let the tests ${[...given].join('; ')}.` : '';
    const network = this.policy.hasNetwork ? '' : ', no network';
    const layers = this.wall
      ? `by ${this.wall.name}: a private home, all else read-only${network}`
      : `inside Python and Node.js alone, as this system offers no sandbox: a private home, writes refused${network}`;
    return `Confined ${layers}.${allowed}`;
  }

  /** Whether nothing that a run does can outlast it. */
  get isSealed(): boolean {
    const opensWall = this.parts.permissions.all.some(({ kind }) => kind !== 'read' && kind !== 'unconfined');
    return this.wall !== undefined && !opensWall;
  }

  get policy(): RunPolicy {
    const { writable, guarded, permissions } = this.parts;
    const allowed = permissions.targetsOf('folder').filter((folder) => fs.existsSync(folder));
    return {
      access: accessOf([...writable, ...allowed.map(realPathOf)], guarded),
      hasNetwork: permissions.answerTo({ kind: 'network' }) === true,
      services: permissions.targetsOf('service'),
    };
  }

  /** The services that a command is kept from, if it starts now. Where it has its own loopback, these are no ports. */
  async closed(): Promise<string[]> {
    const { wall, policy } = this;
    if (policy.hasNetwork) return [];
    return wall?.hasNamespaces ? listeningSockets() : closedServices(policy);
  }

  async execute(options: ProcessOptions, occasion: Occasion): Promise<ProcessResult> {
    const { wall, policy } = this;
    const { folders } = this.parts;
    const isGuarded = !wall || occasion.isWatched;
    const closed = isGuarded && !policy.hasNetwork ? await closedServices(policy) : [];
    const env = armGuards(folders, options.env, isGuarded ? this.rules(policy, closed, occasion) : undefined);
    if (!wall) {
      const result = await runProcess({ ...options, env });
      if (!occasion.isPatched) this.learnEscapes();
      return result;
    }

    const words = typeof options.command === 'string' ? ['/bin/sh', '-c', options.command] : options.command;
    const ports = policy.services.filter(isPort);
    const hasOwnLoopback = wall.hasNamespaces && !policy.hasNetwork;
    const bridge = hasOwnLoopback ? await this.bridge.prefix(ports, closed, folders.log) : [];
    // A shell reports a missing program in the words that the runners know.
    const command = [...bridge, '/bin/sh', '-c', 'exec "$@"', 'sh', ...words];
    const result = await runWalled(wall, policy, { ...options, env, command });
    const fault = faultOf(result);
    if (!fault) return result;
    throw new UserError(`The tests could not be confined, so they did not run (${fault}). Try again.`, 'not-confined');
  }

  close(): void {
    this.bridge.close();
  }

  private rules(policy: RunPolicy, closed: string[], { isPatched }: Occasion): GuardRules {
    const { tmp, permissions } = this.parts;
    const isFree = this.wall || !isPatched || permissions.answerTo({ kind: 'unconfined' });
    const rules = { ...policy, closed, escapes: isFree ? undefined : [...this.knownEscapes] };
    if (!this.wall?.hasNamespaces) return rules;
    const own = [systemTmp, '/dev/shm'].map((folder) => ({ path: folder, isWritable: true }));
    const shown = [...tmp.shown].map((folder) => ({ path: folder, isWritable: false }));
    // The bridge tells a service from a test's own server, which a port's number cannot.
    return { ...rules, closed: [], access: [...own, ...shown, ...policy.access] };
  }

  private learnEscapes(): void {
    for (const { kind, target } of readGuardLog(this.parts.folders)) {
      // That the user's code loads a database's client says nothing of what a patch would send through it.
      if (kind === 'learned' && !target.startsWith('client ')) this.knownEscapes.add(target);
    }
  }
}

async function closedServices({ services }: RunPolicy): Promise<string[]> {
  const named = process.platform === 'win32' ? namesIn(pipes).map((name) => path.win32.join(pipes, name)) : [];
  return [...(await listeningPorts()), ...named].filter((service) => !services.includes(service));
}

async function runWalled(
  wall: Wall,
  policy: RunPolicy,
  options: ProcessOptions & { command: string[] },
): Promise<ProcessResult> {
  for (let tries = 1; ; tries++) {
    const command = [...(await wall.prefix(policy, options.cwd)), ...options.command];
    const result = await runProcess({ ...options, command });
    if (tries === wallTries || !faultOf(result)) return result;
  }
}

/** The wall's own complaint, where it is all that a failed command printed. */
function faultOf({ exitCode, output }: ProcessResult): string | undefined {
  const complaint = exitCode ? wallFault.exec(output)?.[0] : undefined;
  return complaint === output.trim() ? complaint : undefined;
}
