// Runs before F5: builds the extension, and lays out a fresh sample where .vscode/launch.json opens it.
import { cachePath } from './lab/checkout.mjs';
import { buildProject } from './lab/project.mjs';
import { runScript } from './lab/report.mjs';
import { copySample } from './lab/sample.mjs';

await runScript(async () => {
  await buildProject();
  await copySample(cachePath('debug'));
});
