import fs from 'node:fs';
import { installedPath } from '../../workspace/installation.js';
import { statOf } from '../../workspace/files.js';
import { remove } from '../../workspace/copy/remove.js';
import type { RunFolders } from '../run-folders.js';
import type { RunPolicy } from './policy.js';

/** What runtime/sandbox/guard.cjs and closed_loop_guard.py are told. */
export interface GuardRules extends RunPolicy {
  /** Loopback ports and Windows' pipes that were in use before the run, and were not allowed. */
  closed: string[];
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

/** Gives the environment that loads the guards, which refuse and log inside Python and Node.js. No rules, no guards. */
export function armGuards(folders: RunFolders, env: NodeJS.ProcessEnv, rules?: GuardRules): NodeJS.ProcessEnv {
  const { rulesFile, log } = folders;
  remove(rulesFile);
  if (!rules) return env;
  fs.writeFileSync(rulesFile, JSON.stringify({ ...rules, log }));
  const preload = `--require ${JSON.stringify(installedPath('runtime', 'sandbox', 'guard.cjs'))}`;
  return { ...env, CLOSED_LOOP_RULES: rulesFile, NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ''}`.trim() };
}

/** What the guards have logged in this run. */
export function readGuardLog({ log }: RunFolders): GuardEntry[] {
  const stat = statOf(log);
  if (!stat?.isFile() || stat.size > mostLogBytes) return [];
  return [...new Set(fs.readFileSync(log, 'utf8').split('\n'))].flatMap((line) => {
    const [kind, ...target] = line.split(' ');
    return entryKinds.includes(kind) ? [{ kind, target: target.join(' ') } as GuardEntry] : [];
  });
}
