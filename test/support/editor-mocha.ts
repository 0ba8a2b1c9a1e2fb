import fs from 'node:fs';
import { format } from 'node:util';
import { Mocha } from 'mocha';
import CountingReporter from '../../scripts/suites/reporter.cjs';

/** What VS Code calls in the extension host. The host's stdout goes nowhere, so the report goes to a file. */
export async function run() {
  const { SUITE_FILE, SUITE_REPORT, SUITE_GREP } = process.env;
  Mocha.reporters.Base.consoleLog = (...args) => fs.appendFileSync(SUITE_REPORT!, `${format(...args)}\n`);
  const mocha = new Mocha({
    timeout: 120_000,
    color: false,
    forbidOnly: true,
    reporter: CountingReporter,
    grep: SUITE_GREP || undefined,
  });
  mocha.addFile(SUITE_FILE!);
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} failed.`);
}
