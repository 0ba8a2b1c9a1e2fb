import { markdownName } from '../workspace/config-layout.js';
import { FileFault } from '../workspace/user-error.js';
import { readFrontMatter } from './front-matter.js';
import { readBlob } from './history.js';
import type { Project } from './project.js';
import { baseName, filesUnder, isRecordName, limits, readRecord } from './records.js';
import type { FileLine } from './report.js';

export interface Task {
  /** As the file spells it. For broken front matter, what a `state:` line seems to say. */
  state?: string;
  /** The line of the state, or of the problem. */
  at: FileLine;
  recurs: boolean;
  untickedBoxes: number;
  problem?: string;
}

const spellings: Record<string, string> = {
  backlog: 'backlog|new|paused',
  todo: 'todo|to do|open|reopened',
  active: 'active|in progress|started|doing|wip',
  ready_for_review: 'ready for review|in review|review',
  waiting: 'waiting|blocked',
  someday: 'someday',
  done: 'done|completed|complete|finished|closed|resolved',
  cancelled: "cancelled|canceled|won't do|wont do|abandoned",
  expired: 'expired',
  draft: 'draft',
};

/** Any known state, as the source of a regular expression. */
export const anyState = Object.values(spellings).join('|').replaceAll(' ', '[ _-]').replace("'", "['’]");

/** The one name of a state that has several. An unknown state keeps its own, in lower case. */
export function canonicalState(state: string): string {
  const spaced = state.toLowerCase().replace('’', "'").replace(/[_-]/g, ' ');
  const words = spaced.replace(/^\W+|\W+$/g, '') || state;
  return Object.keys(spellings).find((name) => spellings[name]?.split('|').includes(words)) ?? words;
}

export function isKnownState(state: string): boolean {
  return Object.hasOwn(spellings, canonicalState(state));
}

export function listTaskFiles({ root, layout }: Project): string[] {
  return layout.taskFolders
    .flatMap((folder) => filesUnder(root, folder))
    .filter((path) => isRecordName(path) && path !== layout.handoff)
    .sort();
}

/** `tasks/<id>.md` or `<id> - Title.md`. */
export function taskIdOf(path: string): string {
  return baseName(path).replace(markdownName, '').split(' - ', 1)[0]?.trim().toLowerCase() ?? '';
}

/** As the workspace has it, or a commit. */
export async function readTask({ root, repository }: Project, path: string, commit?: string): Promise<Task> {
  let text = '';
  try {
    text = commit ? await readBlob(repository, `${commit}:${path}`) : readRecord(root, path, limits.taskBytes);
    const { values } = await readFrontMatter(text, path);
    const field = values.get('state') ?? values.get('status');
    const prose = text.split(/^ *(?:```|~~~).*/m).filter((_, index) => index % 2 === 0);
    return {
      state: field?.texts[0]?.trim(),
      at: { path, line: field?.line ?? 1 },
      recurs: !/^(|false|null|no|~)$/i.test(values.get('recur')?.texts[0] ?? ''),
      untickedBoxes: prose.join('').match(/^[ \t]*(?:[-*+]|\d+\.) \[ \]/gm)?.length ?? 0,
    };
  } catch (error) {
    if (!(error instanceof FileFault)) throw error;
    const state = /^(?:state|status): *["']?(.*?)["']? *$/im.exec(text)?.[1];
    const problem = error.at.line ? error.problem : `the file ${error.problem}`;
    return { state, at: { path, line: error.at.line ?? 1 }, recurs: false, untickedBoxes: 0, problem };
  }
}
