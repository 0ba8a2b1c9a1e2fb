import { taskOf, type CommitTask } from '../commits/task.js';
import { readList } from '../lists.js';

/** Half of a real commit: its source for a change that was `meant`, or its tests where those came `first`. */
export interface Day extends CommitTask {
  language: string;
  /** For `first`: `function`, `method`, `class` or `file`. */
  adds: string;
}

export function readDays(list: string): Day[] {
  return readList(list).map((row) => ({ ...taskOf(row), language: row.language, adds: row.adds ?? '' }));
}
