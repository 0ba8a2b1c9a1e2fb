import { _electron, chromium, type Page } from 'playwright-core';
import { ensureChromium } from '../../scripts/lab/chromium.mjs';
import { removeFolder, runOrFail } from '../../scripts/lab/programs.mjs';
import { editorEnv, ensureDesktop, makeProfile, startCodeServer } from '../../scripts/lab/vscode.mjs';

export interface EditorOptions {
  folder?: string;
  workspaceFile?: string;
  settings?: Record<string, unknown>;
  /** Installed into the profile, and used in place of the checkout. */
  vsix?: string;
  env?: Record<string, string>;
}

type ExtensionPaths = { extensionDevelopmentPath?: string; extensionTestsPath?: string };

const viewport = { width: 1280, height: 800 };

/**
 * Stops what `route` does not see: the browser's own requests, and WebSockets. `routeWebSocket` is no option, as it
 * relays even the sockets that it does not match and can reorder their binary messages, which hangs VS Code.
 */
const loopbackOnly = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

/** What VS Code does by default for looks or for JavaScript, and no test needs. Each takes seconds of the processor. */
const thrifty = {
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'typescript.tsserver.useSyntaxServer': 'always',
  'workbench.reduceMotion': 'on',
};

/** With no GPU, a progress bar that moves keeps a core busy. */
function stopAnimations() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('* { animation: none !important; }');
  document.adoptedStyleSheets = [sheet];
}

/** code-server in headless Chromium, on a profile of its own. `prepare` runs before the workbench loads. */
export async function openServerWindow(
  options: EditorOptions,
  paths: ExtensionPaths,
  prepare?: (page: Page) => Promise<void>,
) {
  const executablePath = await ensureChromium();
  const profile = makeProfile({ ...thrifty, ...options.settings });
  const server = await startCodeServer({ profile, vsix: options.vsix, env: options.env });
  let browser;
  const close = async () => {
    await browser?.close();
    await server.stop();
    removeFolder(profile.folder);
  };
  try {
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', ...loopbackOnly] });
    const context = await browser.newContext({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
    await context.route(leavesMachine, (route) => route.abort());
    const page: Page = await context.newPage();
    await page.addInitScript(stopAnimations);
    await prepare?.(page);
    await page.goto(server.urlOf(options, paths), { timeout: 120_000 });
    return { page, profileFolder: profile.folder, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function openDesktopWindow(options: EditorOptions, paths: ExtensionPaths) {
  const executablePath = await ensureDesktop();
  const profile = makeProfile({ 'window.dialogStyle': 'custom', 'window.menuStyle': 'custom', ...options.settings });
  const env = editorEnv(options.env);
  if (options.vsix) {
    const { resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
    const cli = resolveCliPathFromVSCodeExecutablePath(executablePath);
    const install = [cli, ...profile.args, '--install-extension', options.vsix];
    await runOrFail(process.platform === 'win32' ? ['cmd.exe', '/d', '/c', ...install] : install, { env });
  }
  const flags = ['--disable-workspace-trust', '--skip-welcome', '--skip-release-notes', '--disable-updates'];
  const pathFlags = Object.entries(paths).map(([name, file]) => `--${name}=${file}`);
  const args = [...profile.args, ...flags, ...pathFlags, (options.workspaceFile ?? options.folder)!];
  const application = await _electron.launch({ executablePath, args, env });
  await application.context().route(leavesMachine, (route) => route.abort());
  return { page: await application.firstWindow(), profileFolder: profile.folder, close: () => application.close() };
}

function leavesMachine(url: URL) {
  return /^(http|ws)s?:$/.test(url.protocol) && url.hostname !== '127.0.0.1';
}
