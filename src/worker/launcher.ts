import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { filesIn } from '../runners/folder.js';
import { launcherNote, quoteWord } from '../session/own-command.js';
import { installedPath } from '../workspace/installation.js';
import { writeAtomically } from '../workspace/small-file.js';

export interface LauncherPlace {
  storage: string;
  runtime: string;
}

/**
 * Puts the command at a path that outlives updates of the extension, whose own folder is named for its version, and
 * gives that path. It runs on the editor's `runtime`, so it needs no Node, and on Node once an editor update has moved that.
 */
export function writeLauncher({ storage, runtime }: LauncherPlace): string {
  const isWindows = process.platform === 'win32';
  const launcher = path.join(storage, isWindows ? 'closed-loop.cmd' : 'closed-loop');
  const copy = copyCommand(storage, launcher);
  const script = path.join(copy, 'dist', 'cli.js');
  const forCmd = (file: string): string => `"${file.replaceAll('%', '%%')}"`;
  const lines = isWindows
    ? [
        '@echo off',
        'setlocal',
        // The hook's input is not for chcp to read.
        'chcp 65001 >nul <nul',
        'set ELECTRON_RUN_AS_NODE=1',
        `set runtime=${forCmd(runtime)}`,
        'if not exist %runtime% set runtime=node',
        `%runtime% ${forCmd(script)} %*`,
      ]
    : [
        '#!/bin/sh',
        `runtime=${quoteWord(runtime)}`,
        '[ -x "$runtime" ] || runtime=node',
        `ELECTRON_RUN_AS_NODE=1 exec "$runtime" ${quoteWord(script)} "$@"`,
      ];
  writeAtomically(launcher, [...lines, ''].join(isWindows ? '\r\n' : '\n'), 0o755);
  for (const name of readdirSync(storage)) {
    if (name.startsWith('build-') && name !== path.basename(copy))
      rmSync(path.join(storage, name), { recursive: true, force: true });
  }
  return launcher;
}

/** The entry point names its chunks by their content, so it and the runtime's files name the build. */
function copyCommand(storage: string, launcher: string): string {
  const build = createHash('sha256');
  for (const file of [installedPath('dist', 'cli.js'), ...filesIn(installedPath('runtime')).sort()])
    build.update(readFileSync(file));
  const copy = path.join(storage, `build-${build.digest('hex').slice(0, 12)}`);
  if (existsSync(copy)) return copy;
  mkdirSync(storage, { recursive: true });
  const part = mkdtempSync(path.join(storage, 'part-'));
  try {
    writeFileSync(path.join(part, 'package.json'), '{ "type": "module" }\n');
    writeFileSync(path.join(part, launcherNote), launcher);
    for (const folder of ['dist', 'runtime'])
      cpSync(installedPath(folder), path.join(part, folder), { recursive: true });
    renameSync(part, copy);
  } catch (error) {
    // Another window may have made the same copy meanwhile.
    if (!existsSync(copy)) throw error;
  } finally {
    rmSync(part, { recursive: true, force: true });
  }
  return copy;
}
