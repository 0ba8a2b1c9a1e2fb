import { constants } from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../workspace/folders.js';
import { findOnPath, type Folder, mayAccess, readIn } from '../folder.js';
import { isTestPath } from '../test-paths.js';
import { jvmSource } from './classes.js';

/** A build is over before the JVM's slower compiler pays. The tests' own JVMs keep it. */
export const quickStart = '-XX:TieredStopAtLevel=1';

/** A build tool, which a project may pin with a script that downloads one version of it. */
interface Tool {
  program: string;
  /** The script, and its name on Windows. */
  scripts: [string, string];
  /** The file that names the script's version, from the script's folder. */
  properties: string;
  /** The folder that holds `wrapper/dists`. */
  home: string;
}

export function hasJvmTests({ files }: Folder): boolean {
  return files.some((file) => jvmSource.test(file) && isTestPath(file));
}

/** The project's own script, unless it would have to download a tool that is installed anyway: runs have no network. */
export function launcherOf({ program, scripts, properties, home }: Tool, folder: Folder): string {
  const isWindows = process.platform === 'win32';
  const script = scripts[isWindows ? 1 : 0];
  if (!folder.files.includes(script)) return program;
  const version = /^distributionUrl\s*=.*\/(.+?)(-bin|-all)?\.(zip|tar\.gz)\s*$/m.exec(readIn(folder, properties))?.[1];
  const isDownloaded = namesIn(path.join(home, 'wrapper', 'dists')).some(
    (name) => name.replace(/-(bin|all)$/, '') === version,
  );
  if (version && !isDownloaded && findOnPath(program, process.env.PATH)) return program;
  if (isWindows) return script;
  // A script that was committed on Windows has no right to run.
  return mayAccess(path.join(folder.project.root, folder.path, script), constants.X_OK)
    ? `./${script}`
    : `sh ${script}`;
}

/** The program's word among the first of a command, which may give the script to a shell. */
export function programIn([first = '', second = '']: readonly string[]): string {
  return /^(ba)?sh$/.test(first) ? second : first;
}
