import type * as z from 'zod/mini';
import { objectIn } from '../runners/folder.js';
import { joinWords, withEnv } from '../runners/shell.js';
import type { Codebase } from './codebase.js';
import type { Repair } from './repair.js';

/** Runs a tool of the project on the codebase, confined, and gives each line that it prints as JSON of this shape. */
export async function runTool<Line>(
  { repair, codebase, signal }: { repair: Repair; codebase: Codebase; signal: AbortSignal },
  step: { words: readonly string[]; cwd: string; env?: Record<string, string> },
  shape: z.ZodMiniType<Line>,
): Promise<Line[]> {
  const { words, cwd, env = {} } = step;
  const command = withEnv({ text: joinWords(words), env: process.platform === 'win32' ? {} : env, cwd, globs: [] });
  const changes = await codebase.changes(codebase.kept);
  const { output } = await repair.sandbox.runCheck(
    { command, cwd },
    { changes, timeoutMs: repair.testTimeoutMs, signal },
  );
  signal.throwIfAborted();
  return output.split('\n').flatMap((line) => shape.safeParse(objectIn(line)).data ?? []);
}
