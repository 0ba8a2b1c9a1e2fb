// Usage: npm start [-- --lab-model]
import path from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './lab/checkout.mjs';
import { chooseModel } from './lab/choose-model.mjs';
import { run } from './lab/programs.mjs';
import { buildProject } from './lab/project.mjs';
import { runScript, say } from './lab/report.mjs';
import { copySample, firstSample } from './lab/sample.mjs';

await runScript(async () => {
  const { values } = parseArgs({ options: { 'lab-model': { type: 'boolean' } } });
  await buildProject();
  const sample = await copySample();
  const { host, model } = await chooseModel({ labOnly: values['lab-model'] });

  say(`Repairing a copy of samples/${firstSample} with ${model}`);
  // The rules proposer needs no model, and this is to show the model at work.
  const flags = ['--host', host, '--model', model, '--proposers', 'rewrite,retype'];
  // Without a terminal on stdin, the command prints the patch and does not ask to apply it.
  const { exitCode } = await run([process.execPath, path.join(root, 'dist/cli.js'), 'fix', ...flags], {
    cwd: sample,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  if (exitCode === 0) say('That patch passed the tests in a sandbox. `npm run editor` shows the same in VS Code.');
  return exitCode;
});
