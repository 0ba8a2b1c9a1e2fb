import { canUseApt, installFromApt } from './install.mjs';
import { findProgram } from './programs.mjs';
import { SetupError } from './report.mjs';

/** Chromium without a user interface of its own, which costs less to install, to start and to run. */
const headless = 'chromium-headless-shell';

export async function ensureChromium() {
  if (!findChromium() && canUseApt()) await installFromApt(headless, '100 MB');
  const chromium = findChromium();
  if (chromium) return chromium;
  throw new SetupError(
    'The editor suites drive code-server with Chromium or Chrome, and neither is on PATH. Install one, name it in ' +
      'CLOSED_LOOP_CHROMIUM, or set CLOSED_LOOP_EDITOR=desktop to download desktop VS Code instead.',
  );
}

export function findChromium() {
  const chosen = process.env.CLOSED_LOOP_CHROMIUM;
  if (chosen) return findProgram(chosen);
  const onMac = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  return findProgram(headless, 'chromium', 'chromium-browser', 'google-chrome', onMac);
}
