import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lab/checkout.mjs';
import { git, makeFolder } from './repository.js';

/** What a clone of the working tree would hold. A script that rebuilds dist/ runs there, as other suites are using ours. */
export function copyCheckout({ withPackages }: { withPackages: boolean }) {
  const copy = makeFolder();
  for (const file of git(root, 'ls-files', '-co', '--exclude-standard', '-z').split('\0')) {
    if (file && fs.existsSync(path.join(root, file))) fs.cpSync(path.join(root, file), path.join(copy, file));
  }
  if (withPackages) fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  return copy;
}
