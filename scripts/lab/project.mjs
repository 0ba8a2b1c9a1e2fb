import fs from 'node:fs';
import path from 'node:path';
import { root } from './checkout.mjs';
import { npm, runOrFail } from './programs.mjs';
import { say, SetupError } from './report.mjs';

/** Installs the npm packages unless they are there, and builds dist/. Until then, a script may import only Node. */
export async function buildProject() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    throw new SetupError(`This is Node ${process.versions.node}. Install Node 20.19 or later.`);
  }
  if (!hasLockedPackages()) {
    say('Installing the npm packages with npm ci (a download of about 50 MB)');
    // `npm install --global` and `npm pack --dry-run` hand their flags down through the environment.
    const here = ['--global=false', '--location=project', '--dry-run=false', '--prefix', root];
    const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
    await runOrFail(npm('ci', ...here, ...flags), toStderr);
  }
  say('Building dist/');
  await runOrFail([process.execPath, 'esbuild.config.mjs'], toStderr);
}

/** Imports a module of the product from its TypeScript source. */
export async function importSource(file) {
  await import('tsx');
  return import(`../../src/${file}`);
}

export function readManifest(folder = '.') {
  return JSON.parse(fs.readFileSync(path.join(root, folder, 'package.json'), 'utf8'));
}

const toStderr = { stdio: ['ignore', 2, 2] };

function hasLockedPackages() {
  // npm writes this file last, so an interrupted install lacks it.
  if (!fs.existsSync(path.join(root, 'node_modules/.package-lock.json'))) return false;
  const { packages } = JSON.parse(fs.readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    if (folder === '' || optional) return true;
    return fs.existsSync(path.join(root, folder, 'package.json')) && readManifest(folder).version === version;
  });
}
