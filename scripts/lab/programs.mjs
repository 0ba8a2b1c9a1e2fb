import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from './checkout.mjs';
import { SetupError } from './report.mjs';

/** The first of `names` that is installed. Each is a name to look for on PATH, or an absolute path. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const ending = process.platform === 'win32' ? '.exe' : '';
  return names
    .flatMap((name) => (path.isAbsolute(name) ? [name] : folders.map((folder) => path.join(folder, name))))
    .map((file) => file + ending)
    .find(isProgram);
}

/** Runs a program to its end. Its output is collected unless `stdio` sends it elsewhere. */
export function run([program, ...args], options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'], ...options });
    const stop = () => child.kill();
    process.setMaxListeners(process.getMaxListeners() + 1).on('exit', stop);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text) => (output += text));
    }
    child.on('error', (error) => reject(new SetupError(`Could not start ${program}: ${error.message}`)));
    child.on('close', (code) => {
      process.off('exit', stop).setMaxListeners(process.getMaxListeners() - 1);
      resolve({ exitCode: code ?? 1, output });
    });
  });
}

export async function runOrFail(command, options) {
  const { exitCode, output } = await run(command, options);
  if (exitCode === 0) return output;
  throw new SetupError(`${output.slice(-4000)}\nThis command failed with exit code ${exitCode}: ${command.join(' ')}`);
}

/** The command line of npm. On Windows `npm` is a batch file, which needs a shell. */
export function npm(...args) {
  const script = process.env.npm_execpath;
  if (script && path.basename(script) === 'npm-cli.js') return [process.execPath, script, ...args];
  return process.platform === 'win32' ? ['cmd.exe', '/d', '/c', 'npm', ...args] : ['npm', ...args];
}

/** A new folder that goes when this process ends. */
export function makeTempFolder(purpose, parent = os.tmpdir()) {
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(parent, `cl-${purpose}-`)));
  tempFolders.push(folder);
  return folder;
}

export function removeFolder(folder) {
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

const tempFolders = [];
process.on('exit', () => tempFolders.forEach(removeFolder));

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
