import { tokensOf } from '../words.js';

/** A file that a patch changes, and neither creates nor removes. */
export interface Rewrite {
  path: string;
  old: string;
  text: string;
}

/** Also within strings and comments. */
export function occurrences(name: string, text: string): number {
  return tokensOf(text).filter((token) => token === name).length;
}
