import fs from 'node:fs';
import path from 'node:path';
import { root } from './checkout.mjs';
import { findProgram, makeTempFolder, runOrFail } from './programs.mjs';
import { SetupError } from './report.mjs';

export const firstSample = '1-shipping-js';

/** A copy of the first sample, as a git repository with one commit. It goes with this process unless `parent` is given. */
export async function copySample(parent = makeTempFolder('sample')) {
  if (!findProgram('git')) throw new SetupError('git is not on PATH. Install it, then run this command again.');
  const folder = path.join(parent, firstSample);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.cpSync(path.join(root, 'samples', firstSample), folder, { recursive: true });
  // Inside a git hook, variables such as GIT_DIR would point these commands at the checkout.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
  const settings = ['user.name=Closed Loop', 'user.email=sample@example.com', 'commit.gpgsign=false'];
  const git = (...args) => runOrFail(['git', ...settings.flatMap((one) => ['-c', one]), ...args], { cwd: folder, env });
  await git('init');
  await git('add', '--all');
  await git('commit', '--no-verify', '--message', 'Add the sample');
  return folder;
}
