import { markdownName } from '../workspace/config-layout.js';
import { FileFault } from '../workspace/user-error.js';
import { readFrontMatter } from './front-matter.js';
import type { Project } from './project.js';
import { baseName, filesUnder, isGuide, isTemplate, limits, readRecord } from './records.js';

export interface Task {
  /** As the file spells it. For broken front matter, what a `state:` line seems to say. */
  state?: string;
  /** The line of the state, or of the problem. */
  line: number;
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
  const words =
    state
      .toLowerCase()
      .replace('’', "'")
      .replace(/[_-]/g, ' ')
      .replace(/^\W+|\W+$/g, '') || state;
  return Object.keys(spellings).find((name) => spellings[name]?.split('|').includes(words)) ?? words;
}

export function isKnownState(state: string): boolean {
  return Object.hasOwn(spellings, canonicalState(state));
}

export function listTaskFiles({ root, layout }: Project): string[] {
  return layout.taskFolders
    .flatMap((folder) => filesUnder(root, folder))
    .filter((path) => isTaskName(path) && path !== layout.handoff)
    .sort();
}

export function isTaskName(path: string): boolean {
  return markdownName.test(path) && !isGuide(path) && !isTemplate(path);
}

/** `tasks/<id>.md` or `<id> - Title.md`. */
export function taskIdOf(path: string): string {
  return baseName(path).replace(markdownName, '').split(' - ', 1)[0]?.trim().toLowerCase() ?? '';
}

export async function readTask(root: string, path: string): Promise<Task> {
  try {
    return await parseTask(readRecord(root, path, limits.taskBytes));
  } catch (error) {
    if (!(error instanceof FileFault)) throw error;
    return { line: 1, recurs: false, untickedBoxes: 0, problem: `the file ${error.problem}` };
  }
}

export async function parseTask(text: string): Promise<Task> {
  const { values, problem } = await readFrontMatter(text);
  const field = values.get('state') ?? values.get('status');
  const state = problem ? /^(?:state|status): *["']?(.*?)["']? *$/im.exec(text)?.[1] : field?.texts[0]?.trim();
  const prose = text.split(/^ *(?:```|~~~).*/m).filter((_, index) => index % 2 === 0);
  return {
    state: state || undefined,
    line: problem?.line ?? field?.line ?? 1,
    recurs: !/^(|false|null|no|~)$/i.test(values.get('recur')?.texts[0] ?? ''),
    untickedBoxes: prose.join('').match(/^[ \t]*(?:[-*+]|\d+\.) \[ \]/gm)?.length ?? 0,
    problem: problem?.message,
  };
}
