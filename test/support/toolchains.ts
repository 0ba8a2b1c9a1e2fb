import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { registryTrust } from './environment.js';

const cache = path.resolve(import.meta.dirname, '../../.cache/toolchains');

/** A folder under `.cache` that `install` fills once. Parallel suites may both install; the first to finish wins. */
export function cached(key: string[], install: (folder: string) => void) {
  const name = `${key[0].replace(/\W+/g, '-')}-${createHash('sha256').update(key.join()).digest('hex').slice(0, 8)}`;
  const folder = path.join(cache, name);
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(cache, { recursive: true });
    const unfinished = fs.mkdtempSync(`${folder}-unfinished-`);
    try {
      install(unfinished);
      if (!fs.existsSync(folder)) fs.renameSync(unfinished, folder);
    } finally {
      fs.rmSync(unfinished, { recursive: true, force: true });
    }
  }
  return fs.realpathSync(folder);
}

/** Gives `root` a real `node_modules` folder with `specs` installed. */
export function installNodePackages(root: string, ...specs: string[]) {
  // Hard links are many times quicker than copies. They fail across file systems.
  const source = `${nodePackages(...specs)}/.`;
  const target = path.join(root, 'node_modules');
  fs.mkdirSync(target, { recursive: true });
  const canLink = process.platform === 'linux' && fs.statSync(source).dev === fs.statSync(target).dev;
  if (canLink) execFileSync('cp', ['-al', source, target]);
  else fs.cpSync(source, target, { recursive: true, verbatimSymlinks: true });
}

/** A folder with `specs` installed by pip, for a `.pth` file or PYTHONPATH. Programs are in its `bin`. */
export function pythonPackages(...specs: string[]) {
  const version = execFileSync('python3', ['-V'], { encoding: 'utf8' });
  return cached([...specs, version], (unfinished) => {
    execFileSync('python3', ['-m', 'pip', 'install', '--quiet', '--target', unfinished, ...specs], { stdio: 'pipe' });
  });
}

/** The folder to put on PATH for `uv` or `pnpm`. */
export function toolFolder(tool: 'uv' | 'pnpm') {
  return tool === 'uv' ? path.join(pythonPackages('uv'), 'bin') : path.join(nodePackages('pnpm@10'), '.bin');
}

/** The `node_modules` of a real `npm install` of `specs`, such as `jest@30`. */
function nodePackages(...specs: string[]) {
  const folder = cached(specs, (unfinished) => {
    fs.writeFileSync(path.join(unfinished, 'package.json'), '{}');
    execFileSync('npm', ['install', '--silent', '--no-audit', '--no-fund', '--no-package-lock', ...specs], {
      cwd: unfinished,
      env: { ...process.env, ...registryTrust },
    });
  });
  return path.join(folder, 'node_modules');
}
