import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isGreen, type TestResult, type TestRun } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import type { RunLimits, Sandbox } from './sandbox.js';

export interface CanaryOptions extends RunLimits {
  changes?: readonly FileChange[];
  /** A run with the same changes, to compare with. */
  reference: TestRun;
  only?: TestResult[];
}

const word = 'closed-loop-canary';

/**
 * Runs the tests with a file that fails when it is loaded. The canary is valid syntax, since a syntax check may read a
 * file that no test loads. It leaves a mark first, since the code that loads it may swallow the error.
 */
export async function isLoaded(
  sandbox: Sandbox,
  file: string,
  { changes = [], reference, ...options }: CanaryOptions,
): Promise<'loaded' | 'not-loaded' | 'unknown'> {
  const before = (await sandbox.read(file)) ?? null;
  const change = changes.find((other) => other.path === file);
  const source = change ? change.after : before;
  if (!source || reference.ending !== 'exited') return 'unknown';

  const mark = path.join(sandbox.marks, `canary-${randomBytes(4).toString('hex')}`);
  const canary = { path: file, before, after: canaryFor(file, source, mark) };
  const run = await sandbox.run({ ...options, changes: [...changes.filter((other) => other !== change), canary] });
  if (fs.existsSync(mark)) return 'loaded';
  if (run.ending !== 'exited') return 'unknown';
  if (differs(reference, run)) return 'loaded';
  // Code that does not compile or link stops before any file runs, and an exit code cannot get redder.
  const couldHaveShown = isGreen(reference) || (reference.evidence === 'per-test' && reference.loadErrors.length === 0);
  return couldHaveShown || file.endsWith('.py') ? 'not-loaded' : 'unknown';
}

function canaryFor(file: string, source: Buffer, mark: string): Buffer {
  const quoted = JSON.stringify(mark);
  if (file.endsWith('.py')) return Buffer.from(`open(${quoted}, "w").close()\nraise RuntimeError("${word}")\n`);
  if (file.endsWith('.rs')) return Buffer.concat([source, Buffer.from(`\ncompile_error!("${word}");\n`)]);
  if (file.endsWith('.go')) return Buffer.concat([source, Buffer.from(`\nvar _ int = "${word}"\n`)]);
  if (!/\.[cm]?[jt]sx?$/.test(file)) return Buffer.from(`\0${word} ) ] }\n`);
  // The exports stay, so that the importers still pass a type check.
  const [, shebang = '', code] = /^(?:\xEF\xBB\xBF)?(#!.*\n)?([^]*)$/.exec(source.toString('latin1')) ?? [];
  const alarm =
    `// @ts-nocheck\nglobalThis.process?.getBuiltinModule?.("fs").writeFileSync(${quoted}, "");\n` +
    `if (Date.now()) throw new Error("${word}");\n`;
  return Buffer.concat([Buffer.from(shebang, 'latin1'), Buffer.from(alarm), Buffer.from(code ?? '', 'latin1')]);
}

/** Output differs from run to run for no reason, so only outcomes and the canary's own error count. */
function differs(reference: TestRun, run: TestRun): boolean {
  const statuses = new Map(reference.tests.map((test) => [test.id, test.status]));
  const texts = [run.output, ...run.loadErrors.map((error) => error.message), ...run.tests.map((t) => t.failure ?? '')];
  return (
    (isGreen(reference) && !isGreen(run)) ||
    run.loadErrors.length > reference.loadErrors.length ||
    run.tests.some((test) => (statuses.get(test.id) ?? test.status) !== test.status) ||
    texts.some((text) => text.includes(word))
  );
}
