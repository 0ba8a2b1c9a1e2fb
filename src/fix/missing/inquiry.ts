import { escapeRegExp } from '../../workspace/text.js';
import type { Codebase, SourceFile } from '../codebase.js';
import type { Complaint } from '../diagnose/errors/names/complaints.js';
import type { Project } from '../diagnose/errors/names/project.js';
import type { Failure } from '../failure.js';
import type { Missing } from './missing.js';

/** What the reader of one language works from. */
export interface Inquiry {
  codebase: Codebase;
  project: Project;
  failures: readonly Failure[];
  /** All that the failures say. */
  said: string;
  complaints: Complaint[];
  /** The red tests' files, and the new code in which they fail. */
  askers: SourceFile[];
  /** The files that the user pointed at. */
  pointed: readonly string[];
}

/** A missing thing as a reader finds it. */
export interface Need extends Omit<Missing, 'file' | 'isNewFile' | 'isSure' | 'uses'> {
  path: string;
  asker: SourceFile;
  /** What the asker calls it, if that is not its name. */
  alias?: string;
}

export type NeedReader = (inquiry: Inquiry) => Promise<Need[]>;

/** What a top-level name has to be, by how a file uses it. */
export function kindOf({ text, language }: SourceFile, name: string): Missing['kind'] {
  const word = escapeRegExp(name);
  const isCapitalised = /^\p{Lu}.*\p{Ll}/u.test(name);
  const asType = new RegExp(`\\b(new|extends|instanceof) ([\\w.]+\\.)?${word}\\b|\\b${word}(::[a-z_A-Z]|\\{)`);
  if (isCapitalised && asType.test(text)) return 'class';
  if (!isCalled(text, name)) return 'name';
  return isCapitalised && language?.family === 'python' ? 'class' : 'function';
}

export function memberKindOf({ text }: SourceFile, name: string): Missing['kind'] {
  return isCalled(text, name) && !new RegExp(`::(?=[A-Z])${escapeRegExp(name)}\\b`).test(text) ? 'method' : 'field';
}

function isCalled(text: string, name: string): boolean {
  return new RegExp(`(?<![\\w$])${escapeRegExp(name)}((::)?<[^()\\n]*>|\\[[^()\\n]*\\])?\\(`).test(text);
}
