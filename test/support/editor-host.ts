// Runs one mocha file inside VS Code's extension host, with a new git repository as the open folder.
// Usage: node --import tsx test/support/editor-host.ts FILE [--grep PATTERN]
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { build, type Plugin } from 'esbuild';
import { root } from '../../scripts/lab/checkout.mjs';
import { makeTempFolder } from '../../scripts/lab/programs.mjs';
import { runScript, SetupError } from '../../scripts/lab/report.mjs';
import { editorEnv, editorKind, ensureDesktop, makeProfile } from '../../scripts/lab/vscode.mjs';
import { openServerWindow } from './editor-window.js';
import './environment.js';
import { makeRepository } from './repository.js';

const limitMs = 600_000;
/** The git extension would run git after each of the tests' writes. The session's suite has it on. */
const settings = { 'git.enabled': false };

/** The host cannot load TypeScript, and in a bundle every module would take the bundle's place for its own. */
const keepLocations: Plugin = {
  name: 'keep-locations',
  setup({ onLoad }) {
    onLoad({ filter: /\.(ts|mjs)$/ }, ({ path: file }) => ({
      contents: fs.readFileSync(file, 'utf8').replaceAll('import.meta.dirname', JSON.stringify(path.dirname(file))),
      loader: file.endsWith('.ts') ? 'ts' : 'js',
    }));
  },
};

await runScript(async () => {
  const { positionals, values } = parseArgs({ allowPositionals: true, options: { grep: { type: 'string' } } });
  if (positionals.length !== 1) throw new SetupError('Name one test file.');

  // VS Code gives a file the API object of the extension whose folder holds it.
  const bundles = makeTempFolder('suite', path.join(root, '.vscode-test'));
  await build({
    entryPoints: { suite: path.resolve(positionals[0]), main: path.join(import.meta.dirname, 'editor-mocha.ts') },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha'],
    plugins: [keepLocations],
    outdir: bundles,
    outExtension: { '.js': '.cjs' },
    logLevel: 'error',
  });

  const report = path.join(bundles, 'report.txt');
  const env = { SUITE_FILE: path.join(bundles, 'suite.cjs'), SUITE_REPORT: report, SUITE_GREP: values.grep ?? '' };
  const paths = { extensionDevelopmentPath: root, extensionTestsPath: path.join(bundles, 'main.cjs') };
  const run = editorKind() === 'desktop' ? runOnDesktop : runOnServer;
  try {
    return await run(makeRepository({}), env, paths);
  } finally {
    console.log(fs.existsSync(report) ? fs.readFileSync(report, 'utf8') : 'The suite did not start.');
  }
});

async function runOnServer(folder, env, paths) {
  let onExit;
  const exitCode = new Promise<number>((resolve) => (onExit = resolve));
  const log: string[] = [];
  const window = await openServerWindow({ folder, env, settings }, paths, async (page) => {
    await page.exposeFunction('codeAutomationExit', onExit);
    await page.exposeFunction('codeAutomationLog', (_type, args) => log.push(args.join(' ')));
    page.on('crash', () => onExit(1));
  });
  const ending = await Promise.race([exitCode, sleep(limitMs, 1, { ref: false })]);
  await window.close();
  if (ending !== 0) console.log(`The editor's console ends:\n${log.slice(-30).join('\n')}`);
  return ending;
}

async function runOnDesktop(folder, env, paths) {
  const { runTests } = await import('@vscode/test-electron');
  const launchArgs = [folder, ...makeProfile(settings).args];
  process.env = editorEnv(env);
  return runTests({ vscodeExecutablePath: await ensureDesktop(), launchArgs, ...paths });
}
