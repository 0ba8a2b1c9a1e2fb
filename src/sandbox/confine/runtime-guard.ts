import fs from 'node:fs';
import path from 'node:path';
import { installedPath } from '../../workspace/installation.js';
import { remove } from '../../workspace/copy/remove.js';
import type { RunFolders } from '../run-folders.js';
import type { Access } from './policy.js';

/** What runtime/sandbox/guard.cjs and closed_loop_guard.py are told. */
export interface GuardRules {
  access: Access[];
  hasNetwork: boolean;
  /** Loopback ports and Windows' pipes that were in use before the run, and were not allowed. */
  closed: string[];
  /** Sockets outside the sandbox that were allowed. */
  sockets: string[];
  /** What a run may do that no guard can follow, such as starting `git`. Absent, it may do all, and each is logged. */
  escapes?: string[];
}

/** A line of the log. An `escape` that the rules let through is logged as `learned`. */
export interface GuardEntry {
  kind: 'write' | 'service' | 'network' | 'escape' | 'learned';
  target: string;
}

const entryKinds: readonly unknown[] = ['write', 'service', 'network', 'escape', 'learned'];
/** A loop can log without end. */
const mostLogBytes = 1024 * 1024;

/** Refuses writes, removals and connections inside Python and Node.js, and logs each refusal. */
export class RuntimeGuard {
  readonly log: string;
  private readonly rulesFile: string;

  constructor(folders: RunFolders) {
    this.rulesFile = folders.rulesFile;
    this.log = path.join(folders.log, 'refusals');
  }

  /** Gives the environment that loads the guards. With no rules, they are off. */
  arm(rules: GuardRules | undefined, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    remove(this.rulesFile);
    if (!rules) return env;
    fs.writeFileSync(this.rulesFile, JSON.stringify({ ...rules, log: this.log }));
    const preload = `--require ${JSON.stringify(installedPath('runtime', 'sandbox', 'guard.cjs'))}`;
    return { ...env, CLOSED_LOOP_RULES: this.rulesFile, NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ''}`.trim() };
  }

  entries(): GuardEntry[] {
    const stat = fs.lstatSync(this.log, { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > mostLogBytes) return [];
    return [...new Set(fs.readFileSync(this.log, 'utf8').split('\n'))].flatMap((line) => {
      const [kind, ...target] = line.split(' ');
      return entryKinds.includes(kind) ? [{ kind, target: target.join(' ') } as GuardEntry] : [];
    });
  }
}
