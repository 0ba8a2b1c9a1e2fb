import fs from 'node:fs';
import { applyPatch } from 'diff';
import { makeRepository } from '../../test/support/repository.js';
import type { Problem } from '../fix-rate/humanevalfix.js';
import { assertFinished, runCommand, type FixReport } from '../fix-rate/measure.js';
import { javascript } from './javascript.js';
import { cutDown, type Language } from './language.js';
import { python } from './python.js';

export interface Settings {
  cli: string;
  proposers: string;
  timeLimit: number;
  model?: string;
  host?: string;
  undocumented?: boolean;
}

/** What one run of `closed-loop fix` put first. */
export interface Offer {
  id: string;
  /** As the command gave it, or `left-out`. */
  outcome: string;
  seconds?: number;
  patch?: string;
  /** Only a fix has a label. */
  label?: 'right' | 'wrong';
  notes: FixReport['notes'];
}

export const languages: Record<string, Language> = { Python: python, JavaScript: javascript };

export async function offerFor(problem: Problem, settings: Settings): Promise<Offer> {
  const { cli, proposers, timeLimit, model, host, undocumented } = settings;
  const { task_id: id, prompt, buggy_solution: solution } = problem;
  const language = languages[id.split('/')[0]];
  const source = ((undocumented ? prompt.replace(language.documentation, '') : prompt) + solution).trimStart();
  const assertions = cutDown(await language.assertions(problem, source));
  if (!assertions) return { id, outcome: 'left-out', notes: [] };

  const files = language.project(problem, source, assertions);
  const root = makeRepository(files);
  const flags = { proposers, model, host, 'time-limit': timeLimit, seed: 1 };
  const { report, seconds } = await runCommand<FixReport>(cli, 'fix', flags, root).finally(() =>
    fs.rmSync(root, { recursive: true, force: true }),
  );
  assertFinished(id, report, true);
  const { outcome, patch, notes } = report;
  if (outcome !== 'fixed' || !patch) return { id, outcome, seconds, notes: [] };
  const patched = applyPatch(files[language.path], patch);
  if (patched === false) throw new Error(`The patch for ${id} does not apply to ${language.path}.`);
  return { id, outcome, seconds, patch, label: (await language.isRight(problem, patched)) ? 'right' : 'wrong', notes };
}
