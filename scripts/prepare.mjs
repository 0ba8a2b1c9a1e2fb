// npm runs this after `npm install`, before `npm pack`, and in its own clone when it installs from a git URL.
// With --global that clone has no packages yet.
import fs from 'node:fs';
import path from 'node:path';
import { root } from './lab/checkout.mjs';
import { buildProject, readManifest } from './lab/project.mjs';
import { runScript } from './lab/report.mjs';

await runScript(async () => {
  await buildProject();
  undoLinkToClone();
});

/**
 * `npm install --global GIT_URL` prepares its clone with a second `npm install`, which inherits --global and so links
 * the clone in as the package. The first would then unpack through that link, and delete the clone.
 */
function undoLinkToClone() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: inSecondInstall } = process.env;
  if (!prefix || inSecondInstall || !path.basename(root).startsWith('git-clone')) return;
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', readManifest().name);
  const isLink = fs.lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || !fs.existsSync(installed) || fs.realpathSync(installed) !== fs.realpathSync(root)) return;
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}
