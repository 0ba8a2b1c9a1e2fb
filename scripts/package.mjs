// Usage: npm run package [-- --base-url URL]
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './lab/checkout.mjs';
import { buildProject, readManifest } from './lab/project.mjs';
import { runScript, SetupError } from './lab/report.mjs';

const limitBytes = 3_000_000;

await runScript(async () => {
  const baseUrl = parseArgs({ options: { 'base-url': { type: 'string' } } }).values['base-url'];
  await buildProject();
  const { name, version, repository } = readManifest();
  const vsix = path.join(root, `${name}-${version}.vsix`);

  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({
    cwd: root,
    packagePath: vsix,
    dependencies: false,
    allowMissingRepository: true,
    // With no address to point them at, the README's links and pictures stay relative, and ship beside it.
    rewriteRelativeLinks: Boolean(baseUrl ?? repository),
    baseContentUrl: baseUrl,
  }).catch((error) => {
    throw new SetupError(`vsce could not write the VSIX: ${error.message}`);
  });

  const { size } = fs.statSync(vsix);
  if (size >= limitBytes) {
    fs.rmSync(vsix);
    throw new SetupError(`The VSIX came to ${size} bytes, and must stay under ${limitBytes}. See the list above.`);
  }
  console.log(`Install it with: code --install-extension ${path.basename(vsix)}`);
});
