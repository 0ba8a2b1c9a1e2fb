import fs from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';

/** The editor loads an extension that appears in its profile. It is moved in whole, so it is never seen in part. */
export function addExtension(profileFolder: string, source: string) {
  const name = `fixture.${path.basename(source)}-1.0.0`;
  fs.cpSync(source, path.join(profileFolder, name), { recursive: true });
  fs.renameSync(path.join(profileFolder, name), path.join(profileFolder, 'extensions', name));
}

/** The parts of the workbench, found as a user or a screen reader would find them. */
export function partsOf(page: Page) {
  const toast = (text: string | RegExp) => page.locator('.notification-toast', { hasText: text }).first();
  const quickInput = page.locator('.quick-input-widget');
  const row = (name: string | RegExp) => page.locator('.part.sidebar').getByRole('treeitem', { name }).first();
  return {
    toast,
    row,
    press: (text: string | RegExp, name: string) => toast(text).getByRole('button', { name, exact: true }).click(),
    tab: (text: string | RegExp) => page.locator('.tab.active', { hasText: text }),
    headline: (text: string | RegExp) => page.locator('.part.sidebar .message', { hasText: text }).first(),
    // A button's label ends with its key, where it has one.
    titleButton: (name: string) =>
      page.locator('.editor-actions').getByRole('button', { name: new RegExp(`^${name}( \\(.*\\))?$`) }),
    choice: (text: string | RegExp) => quickInput.locator('.monaco-list-row', { hasText: text }).first(),
    line: (text: string) => page.locator('.editor-instance .view-line', { hasText: text }).last(),
    /** The text of the side bar's rows that end in an ellipsis. */
    cutRows: () =>
      page
        .locator('.part.sidebar .monaco-icon-label-container')
        .evaluateAll((labels) =>
          labels.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.textContent),
        ),

    /** A view has only the rows that are in sight. */
    async scrollTo(view: 'Run' | 'Review', name: string | RegExp) {
      const tree = page
        .locator('.part.sidebar')
        .getByRole('tree')
        .nth(view === 'Run' ? 0 : 1);
      for (let turn = 0; turn < 30 && (await row(name).count()) === 0; turn++) {
        await tree.hover();
        await page.mouse.wheel(0, 120);
        await page.waitForTimeout(100);
      }
      return row(name);
    },

    async answer(title: string, text: string) {
      await quickInput.getByText(title, { exact: true }).waitFor();
      await quickInput.locator('.quick-input-box input').fill(text);
      await page.keyboard.press('Enter');
    },

    /** The file dialog fills its input in its own time, and lists a folder after each change of it. */
    async answerWithPath(title: string, file: string) {
      await quickInput.getByText(title, { exact: true }).waitFor();
      const isIdle = () => quickInput.locator('.monaco-progress-container.active').waitFor({ state: 'detached' });
      await quickInput.locator('.monaco-list-row').first().waitFor();
      await isIdle();
      await quickInput.locator('.quick-input-box input').fill(file);
      await page.waitForTimeout(500);
      await isIdle();
      await page.keyboard.press('Enter');
    },

    /** A menu takes no click in its first moments. */
    async chooseFromMenu(name: string) {
      await page.getByRole('menuitem', { name }).click({ delay: 200 });
    },
  };
}
