// Usage: npm run editor [-- --lab-model | --no-model]
import { randomBytes } from 'node:crypto';
import { parseArgs } from 'node:util';
import { root } from './lab/checkout.mjs';
import { chooseModel } from './lab/choose-model.mjs';
import { findProgram, run } from './lab/programs.mjs';
import { buildProject } from './lab/project.mjs';
import { runScript, say, SetupError } from './lab/report.mjs';
import { copySample } from './lab/sample.mjs';
import { editorEnv, editorKind, ensureDesktop, makeProfile, startCodeServer } from './lab/vscode.mjs';

const nextStep = 'Press F1 there, and run "Closed Loop: Fix with local model".';

await runScript(async () => {
  const { values } = parseArgs({ options: { 'lab-model': { type: 'boolean' }, 'no-model': { type: 'boolean' } } });
  await buildProject();
  const folder = await copySample();
  const profile = makeProfile(values['no-model'] ? {} : await modelSettings(values['lab-model']));
  return editorKind() === 'desktop' ? openDesktop(folder, profile) : openServer(folder, profile);
});

async function modelSettings(labOnly) {
  try {
    const { host, model } = await chooseModel({ labOnly });
    say(`The editor will use ${model}`);
    return { 'closedLoop.host': host, 'closedLoop.model': model };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(`${error.message}\n    Opening the editor without a model.`);
    return {};
  }
}

async function openDesktop(folder, profile) {
  const flags = [...profile.args, '--disable-workspace-trust', `--extensionDevelopmentPath=${root}`];
  const command = [await ensureDesktop(), ...flags, folder];
  say(`Opening VS Code. ${nextStep}`);
  return (await run(command, { env: editorEnv(), stdio: 'ignore' })).exitCode;
}

async function openServer(folder, profile) {
  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer({ profile, password });
  const url = server.urlOf({ folder }, { extensionDevelopmentPath: root });
  say('VS Code is running. Ctrl+C stops it, and removes the copy of the sample.');
  console.log(`\nOpen:      ${url}\nPassword:  ${password}\n\n${nextStep}`);
  const opener = process.platform === 'darwin' ? 'open' : process.env.DISPLAY && findProgram('xdg-open');
  if (opener && process.stdout.isTTY) void run([opener, url], { stdio: 'ignore' });
  await server.ended();
  throw new SetupError('code-server has stopped.');
}
