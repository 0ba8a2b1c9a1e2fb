import { readText } from '../folder.js';
import type { TestPlan } from '../test-plan.js';

const settingsFile = /(^|\/)(package\.json|vite(st)?\.([\w-]+\.)*[cm]?[jt]s)$/;

/** The installed packages that these tests make write in their own folder, which a link would not allow. */
export function selfWritingPackages(plan: TestPlan, files: readonly string[]): string[] {
  const settings = files.filter((file) => settingsFile.test(file)).map((file) => readText(plan.root, file));
  const texts = [...plan.steps.map((step) => step.text), ...settings];
  // vitest's type check keeps tsc's build state beside vitest's own code.
  return texts.some((text) => /--typecheck|vitest typecheck|\btypecheck\s*:\s*\{/.test(text)) ? ['vitest'] : [];
}
