import fs from 'node:fs';
import { cachePath } from './checkout.mjs';
import { findProgram, removeFolder, runOrFail } from './programs.mjs';
import { say } from './report.mjs';

export function findConda() {
  return findProgram('micromamba', 'mamba', 'conda');
}

/** The program `name` of the conda-forge package that was installed to the end under that name, if any. */
export function findCached(name) {
  return fs.existsSync(unfinishedMark(name)) ? undefined : findProgram(cachePath(name, 'bin', name));
}

/** Conda writes the folder's path into what it installs, so a mark stands in for an atomic rename. */
export async function installFromConda(name, spec, size, flags = []) {
  say(`Installing ${name} from conda-forge into .cache/${name} (a download of about ${size})`);
  fs.mkdirSync(cachePath(), { recursive: true });
  fs.writeFileSync(unfinishedMark(name), '');
  removeFolder(cachePath(name));
  await runOrFail([findConda(), 'create', '-y', '-p', cachePath(name), '-c', 'conda-forge', ...flags, spec]);
  fs.rmSync(unfinishedMark(name));
  return findCached(name);
}

/** System packages are installed only by root, as in a container: the scripts never ask for a password. */
export function canUseApt() {
  return process.getuid?.() === 0 && findProgram('apt-get') !== undefined;
}

export function installFromApt(name, size) {
  const install = async () => {
    say(`Installing ${name} with apt-get (a download of about ${size})`);
    const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
    await (aptUpdate ??= runOrFail(['apt-get', 'update'], options));
    await runOrFail(['apt-get', 'install', '-y', '--no-install-recommends', name], options);
  };
  // dpkg holds one lock for the whole system.
  return (aptQueue = aptQueue.then(install, install));
}

let aptUpdate;
let aptQueue = Promise.resolve();

function unfinishedMark(name) {
  return cachePath(`${name}.unfinished`);
}
