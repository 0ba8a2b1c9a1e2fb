import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { upwards } from '../../../../runners/folder.js';
import { installedPath } from '../../../../workspace/installation.js';
import { changedRows } from '../../work.js';
import type { ErrorReader } from '../mend.js';
import { mendsFrom } from './offers.js';
import { runTool } from '../../../run-tool.js';

const position = z.tuple([z.number(), z.number()]);
const offerShape = z.object({
  message: z.string(),
  at: z.object({ path: z.string(), row: z.number() }),
  fixes: z.array(z.array(z.object({ path: z.string(), start: position, end: position, text: z.string() }))),
});

/** What tsc says of types, or what such an error becomes where the runner only strips them. */
const typeError =
  /\bTS(?:[2-9]\d{3}|1308|1361|1\d{4})\b|\b(Reference|Type)Error\b|\bPromise\b|does not provide an export/;
/** Checking a file takes up to a second. */
const mostFiles = 8;

/** Takes the code fixes of the project's own TypeScript, for errors where the tests fail or the work has written. */
export const readTypeScript: ErrorReader = async (leads) => {
  const { failures, work, protection } = leads;
  const typed = failures.filter(({ text }) => typeError.test(text));
  if (typed.length === 0) return [];
  const frames = typed.flatMap((failure) => failure.frames);
  const files = [...new Set([...frames, ...work.filter(({ file }) => file)].map((place) => place.path))]
    .filter((file) => /\.([cm]?ts|tsx)$/.test(file) && !protection.reasonFor(file))
    .filter((file) => hasTypeScript(leads.repair.root, file))
    .slice(0, mostFiles);
  if (files.length === 0) return [];

  const words = ['node', installedPath('runtime', 'tools', 'typescript-fixes.cjs'), ...files];
  const offers = await runTool(leads, { words, cwd: '.' }, offerShape);
  // A project whose tests do not check types may have had other errors all along.
  const named = offers.filter(({ at }) => frames.some((frame) => frame.path === at.path && frame.row === at.row));
  const written = offers.filter(({ at }) => changedRows(work, at.path).has(at.row));
  const causes = new Set([...named, ...written].map(({ message }) => message));
  return mendsFrom([...new Set([...named, ...offers.filter(({ message }) => causes.has(message))])], leads);
};

function hasTypeScript(root: string, file: string): boolean {
  const folders = upwards(path.posix.dirname(file));
  return folders.some((folder) => existsSync(path.join(root, folder, 'node_modules', 'typescript')));
}
