import fs from 'node:fs';
import os from 'node:os';
import { realPathOf, within } from '../workspace/paths.js';
import { runProcess } from '../workspace/process.js';

const probeTimeoutMs = 5000;

/** The words to put before a command so that it cannot write to `folders`. None where bubblewrap does not work. */
export async function readOnlyPrefix(folders: readonly string[], home: string): Promise<string[]> {
  if (process.platform !== 'linux' || process.env.CLOSED_LOOP_BUBBLEWRAP === '0') return [];
  // Toolchains keep their caches in the user's home folder, which some people keep in git.
  const mustStayWritable = [realPathOf(os.homedir()), home];
  const binds = [...new Set(folders.map(realPathOf))]
    .filter((folder) => fs.existsSync(folder) && mustStayWritable.every((kept) => within(folder, kept) === undefined))
    .flatMap((folder) => ['--ro-bind', folder, folder]);
  const prefix = ['bwrap', '--dev-bind', '/', '/', ...binds, '--'];
  const probe = await runProcess({
    command: [...prefix, 'true'],
    cwd: home,
    env: process.env,
    timeoutMs: probeTimeoutMs,
  });
  return probe.exitCode === 0 ? prefix : [];
}
