import type { Page } from 'playwright-core';
import { cachePath, root } from '../../scripts/lab/checkout.mjs';
import { editorKind } from '../../scripts/lab/vscode.mjs';
import { openDesktopWindow, openServerWindow, type EditorOptions } from './editor-window.js';

export type Editor = Awaited<ReturnType<typeof openEditor>>;

/** A real VS Code on a clean profile, with the built extension or a VSIX. It ends with this process at the latest. */
export async function openEditor(options: EditorOptions) {
  const open = editorKind() === 'desktop' ? openDesktopWindow : openServerWindow;
  const { page, profileFolder, close } = await open(options, options.vsix ? {} : { extensionDevelopmentPath: root });
  try {
    page.setDefaultTimeout(60_000);
    await page.locator('.monaco-workbench .part.statusbar .statusbar-item').first().waitFor({ timeout: 120_000 });
  } catch (error) {
    await close();
    throw error;
  }
  return {
    page,
    /** Holds the editor's logs under data/logs, and installed extensions under extensions. */
    profileFolder,
    /** Runs a command from the palette by its whole title, with or without its category. */
    runCommand: (title: string) => pick(page, `>${title}`, title),
    /** Opens a file of the workspace by its relative path. */
    async openFile(file: string) {
      const name = file.split('/').at(-1)!;
      await pick(page, file, name);
      await page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();
    },
    /** Gives the path of the picture, which is in .cache/screenshots. */
    async screenshot(name: string) {
      const file = cachePath('screenshots', `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    },
    close,
  };
}

/** Quick access lists what there was when it opened, so it is opened again until an extension's entry is there. */
async function pick(page: Page, query: string, label: string) {
  const widget = page.locator('.quick-input-widget');
  const whole = new RegExp(`(^|: )${label.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);
  const entry = widget.locator('.monaco-list-row .label-name').filter({ hasText: whole }).first();
  const deadline = Date.now() + 60_000;
  for (;;) {
    try {
      await page.keyboard.press('F1');
      await widget.locator('.quick-input-box input').fill(query, { timeout: 4000 });
      await entry.waitFor({ timeout: 4000 });
      break;
    } catch (cause) {
      if (Date.now() > deadline) throw new Error(`The palette does not offer "${label}".`, { cause });
      if (await widget.isVisible()) await page.keyboard.press('Escape');
    }
  }
  await entry.click();
}
