import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pythonPackages } from './toolchains.js';

/**
 * A real `.venv` in `root` that has pytest, without the seconds that pip takes. Each root-relative folder of
 * `editable`, such as `src`, is installed as an editable install does it: by a `.pth` file with its absolute path.
 */
export function makeVenv(root: string, { editable = [] }: { editable?: string[] } = {}) {
  const venv = path.join(root, '.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  const [version] = fs.readdirSync(path.join(venv, 'lib'));
  const sitePackages = path.join(venv, 'lib', version, 'site-packages');
  const python = path.join(venv, 'bin', 'python');
  fs.writeFileSync(path.join(sitePackages, 'pytest.pth'), `${pythonPackages('pytest')}\n`);
  const script = `#!${python}\nimport sys\nfrom pytest import console_main\nsys.exit(console_main())\n`;
  fs.writeFileSync(path.join(venv, 'bin', 'pytest'), script, { mode: 0o755 });
  editable.forEach((folder, index) => {
    fs.writeFileSync(path.join(sitePackages, `__editable__.project${index}.pth`), `${path.join(root, folder)}\n`);
  });
  return { python, sitePackages };
}

/** A real `pip install` into the `.venv` of `makeVenv`, built by setuptools without the network. */
export function pipInstall(root: string, ...args: string[]) {
  const flags = ['--quiet', '--no-build-isolation', '--no-deps', '--no-index', '--no-compile'];
  execFileSync(path.join(root, '.venv', 'bin', 'python'), ['-m', 'pip', 'install', ...flags, ...args], {
    cwd: root,
    env: { ...process.env, PYTHONPATH: pythonPackages('pip', 'setuptools') },
    stdio: 'pipe',
  });
}
