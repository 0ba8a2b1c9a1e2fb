import type { Definition } from '../../patch/outline.js';
import type { SourceFile } from '../codebase.js';
import type { SuspectPlace } from '../result.js';

/** Where the user says that the fault is. Paths are root-relative, rows count from 0. */
export interface Pointers {
  files: string[];
  selection?: { path: string; startRow: number; endRow: number };
  hint: string;
}

export interface Place {
  file: SourceFile;
  definition: Definition;
}

export interface Suspect extends Place {
  score: number;
  reason: string;
  /** How suspect each row is. A row that is absent has nothing against it. */
  rows: Map<number, number>;
}

export function describeSuspect({ file, definition, reason }: Suspect): SuspectPlace {
  return { path: file.path, symbol: definition.symbol, line: definition.startRow + 1, reason };
}
