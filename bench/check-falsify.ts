// Turns one claim of an entry into a lie, for check-study.ts.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Audit } from '../src/session/audit.js';
import { taskClaimsOf } from '../src/session/claims/tasks.js';
import { canonicalState, listTaskFiles, taskIdOf } from '../src/session/tasks.js';

export interface Candidate {
  check: 'commits' | 'files' | 'task_state';
  line: number;
  text: string;
}

/** Every hash, path and task state that the entry gives as its own work, however loosely it is worded. */
export function candidatesIn({ evidence }: Audit): Candidate[] {
  if (!evidence) return [];
  const { claims, statements, project, entry } = evidence;
  const ids = new Set(listTaskFiles(project).map(taskIdOf));
  const tasks = taskClaimsOf(statements, { hasId: (id) => ids.has(id), isTaskFile: project.layout.isTaskFile });
  return [
    ...claims.commits.map(({ line, hash }) => ({ check: 'commits' as const, line, text: hash })),
    ...claims.files.map(({ line, path: file }) => ({ check: 'files' as const, line, text: file })),
    ...tasks.map(({ line, state }) => ({ check: 'task_state' as const, line, text: state })),
  ].filter(({ text }) => !entry.path.endsWith(text) && entry.text.includes(text));
}

/** Edits the entry in the working tree, and gives the lie. A hash or a path changes wherever the entry has it. */
export function falsify(root: string, { evidence }: Audit, { check, line, text }: Candidate, seed: number): string {
  if (!evidence) throw new Error('There is no entry to falsify.');
  const noise = createHash('sha1').update(`${seed}`).digest('hex');
  const lie = {
    commits: noise.slice(0, text.length),
    files: text.replace(/[^/.]*(\.[^/]*)?$/, `${noise.replace(/\d/g, '').slice(0, 6)}$1`),
    task_state: canonicalState(text) === 'done' ? 'cancelled' : 'done',
  }[check];
  const { entry } = evidence;
  const lastLine = (entry.part?.line ?? 1) + entry.text.split('\n').length - 1;
  const isChanged = (number: number) =>
    check === 'task_state' ? number === line : number >= entry.line && number <= lastLine;
  const file = path.join(root, entry.path);
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  fs.writeFileSync(
    file,
    lines.map((each, index) => (isChanged(index + 1) ? each.replaceAll(text, lie) : each)).join('\n'),
  );
  return lie;
}
