import assert from 'node:assert/strict';
import { findChromium } from '../../scripts/lab/chromium.mjs';
import { installNodePackages } from '../support/toolchains.js';
import { closeProjects, openProject, packageJson, statuses } from './project.js';

describe("vitest's browser mode", () => {
  after(closeProjects);

  it('gives each result, and the lines that ran in the page', async function () {
    const executablePath = findChromium();
    if (!executablePath) this.skip();
    const files = {
      'package.json': packageJson({ test: 'vitest' }, { type: 'module' }),
      'vitest.config.js': `import { playwright } from '@vitest/browser-playwright';
const provider = playwright({ launchOptions: ${JSON.stringify({ executablePath })} });
const instances = [{ browser: 'chromium' }];
export default { test: { browser: { enabled: true, headless: true, screenshotFailures: false, provider, instances } } };
`,
      'src/fee.ts': `export function fee(n: number): number {
  return n - 2;
}
export function unused(): string {
  return document.title;
}
`,
      'fee.test.ts': `import { expect, test } from 'vitest';
import { fee } from './src/fee';
test('adds', () => expect(fee(3)).toBe(5));
test('has a page', () => expect(document.body).toBeTruthy());
`,
    };
    const install = (root) => installNodePackages(root, 'vitest@4', '@vitest/browser-playwright@4', 'playwright');
    const run = await (await openProject(files, { install })).run({ coverage: true });
    assert.deepEqual([Object.values(statuses(run)), run.loadErrors], [['failed', 'passed'], []], run.output);
    const lines = run.executed?.all.get('src/fee.ts');
    assert.deepEqual([lines?.has(2), lines?.has(5)], [true, false], run.output);
  });
});
