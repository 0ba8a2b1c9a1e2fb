import fs from 'node:fs';
import path from 'node:path';
import { cachePath } from './checkout.mjs';
import { findCached, findConda, installFromConda } from './install.mjs';
import { findProgram, makeTempFolder, runOrFail } from './programs.mjs';
import { SetupError } from './report.mjs';
import { freePort, startServer } from './server.mjs';

/** code-server where it is installed or conda can install it, else desktop VS Code, which needs the internet. */
export function editorKind() {
  const chosen = process.env.CLOSED_LOOP_EDITOR;
  if (chosen === 'desktop' || chosen === 'code-server') return chosen;
  if (chosen) throw new SetupError(`CLOSED_LOOP_EDITOR is "${chosen}". Set it to "desktop" or "code-server".`);
  return process.platform !== 'win32' && (findCodeServer() || findConda()) ? 'code-server' : 'desktop';
}

/** The command line of code-server. */
export async function ensureCodeServer() {
  if (!findCodeServer() && findConda()) await installFromConda('code-server', 'code-server', '95 MB');
  const command = findCodeServer();
  if (command) return command;
  throw new SetupError('code-server is not installed. Install it or micromamba, or set CLOSED_LOOP_EDITOR=desktop.');
}

/** The path of desktop VS Code's executable. */
export async function ensureDesktop() {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  return downloadAndUnzipVSCode({ cachePath: cachePath('vscode') });
}

/** An empty editor profile in a temp folder. `args` makes either kind of VS Code use it. */
export function makeProfile(settings) {
  const folder = makeTempFolder('editor');
  // A remote window reads machine-scoped settings from a file of their own.
  for (const scope of ['User', 'Machine']) {
    fs.mkdirSync(path.join(folder, 'data', scope), { recursive: true });
    fs.writeFileSync(path.join(folder, 'data', scope, 'settings.json'), JSON.stringify({ ...quiet, ...settings }));
  }
  const args = ['--user-data-dir', path.join(folder, 'data'), '--extensions-dir', path.join(folder, 'extensions')];
  return { folder, args };
}

/** Starts code-server on loopback. Without a `password` anyone on this machine can use it, which suits tests only. */
export async function startCodeServer({ profile, vsix, password, env: extraEnv }) {
  const address = `127.0.0.1:${await freePort()}`;
  const config = path.join(profile.folder, 'config.yaml');
  const auth = password ? { auth: 'password', password } : { auth: 'none' };
  fs.writeFileSync(config, JSON.stringify({ 'bind-addr': address, ...auth }), { mode: 0o600 });

  const command = [...(await ensureCodeServer()), '--config', config, ...profile.args];
  // An empty gallery stops marketplace look-ups.
  const env = { ...editorEnv(extraEnv), EXTENSIONS_GALLERY: '{}' };
  if (vsix) await runOrFail([...command, '--install-extension', vsix], { env });
  const flags = ['telemetry', 'update-check', 'workspace-trust', 'getting-started-override', 'proxy'];
  const server = await startServer({
    name: 'code-server',
    command: [...command, '--bind-addr', address, ...flags.map((flag) => `--disable-${flag}`)],
    env,
    logFile: path.join(profile.folder, 'code-server.log'),
    readyUrl: `http://${address}/healthz`,
  });

  /** `paths` may hold `extensionDevelopmentPath` and `extensionTestsPath`. */
  const urlOf = ({ folder, workspaceFile }, paths = {}) => {
    const payload = Object.entries(paths).map(([key, file]) => [key, `vscode-remote://${address}${encodeURI(file)}`]);
    const query = { ...(workspaceFile ? { workspace: workspaceFile } : { folder }), payload: JSON.stringify(payload) };
    const pairs = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
    return `http://${address}/?${pairs.join('&')}`;
  };
  return { urlOf, ...server };
}

/** The environment for a new VS Code, less what would hand it over to the VS Code whose terminal we may be in. */
export function editorEnv(extraEnv) {
  const inherited = /^(VSCODE_|CODE_SERVER_|ELECTRON_RUN_AS_NODE$|(HASHED_)?PASSWORD$|PORT$)/;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))), ...extraEnv };
}

const quiet = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'files.autoSave': 'off',
};

function findCodeServer() {
  // Conda's launcher splits arguments at spaces and takes whichever node is on PATH.
  const entry = cachePath('code-server', 'share/code-server/out/node/entry.js');
  if (findCached('code-server')) return [cachePath('code-server', 'bin/node'), entry];
  const installed = findProgram('code-server');
  return installed && [installed];
}
