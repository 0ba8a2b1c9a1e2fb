import type { TestRun } from '../runners/test-run.js';
import { writtenPackages } from './node-modules.js';
import type { Prepared } from './prepare.js';

/** A notice for a run that wrote, or tried to write, to the workspace through a link or an absolute path. */
export function describeLeak(prepared: Prepared, run: TestRun, startedAtMs: number): string | undefined {
  if (prepared.commandPrefix.length > 0) {
    const texts = [run.output, ...run.tests.map((test) => test.failure ?? '')];
    const refusal = texts.flatMap((text) => text.split('\n')).find((line) => /EROFS|read-only file system/i.test(line));
    return (
      refusal &&
      `The workspace is read-only to the tests, and they tried to write outside the sandbox: ${refusal.trim().slice(0, 300)}\n` +
        'For a package in node_modules, name its folder under "copyIgnored" in .closed-loop.json. ' +
        'To allow such writes, set CLOSED_LOOP_BUBBLEWRAP=0.'
    );
  }
  const written = writtenPackages(prepared.copy.root, prepared.linkedPackages, startedAtMs);
  if (written.length === 0) return undefined;
  return (
    `The tests wrote to the workspace's own ${written.slice(0, 5).join(', ')}, which the sandbox only links to. ` +
    `Add "copyIgnored": ${JSON.stringify(written.slice(0, 5))} to .closed-loop.json to give it a copy.`
  );
}
