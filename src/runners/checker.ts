/** A program that checks types. Its errors are red like tests. */
export interface Checker {
  name: string;
  /** Matches a command from its program's name on. */
  command: RegExp;
  /** With any other code but 0 it has broken down, whatever it printed. */
  errorExitCodes: readonly number[];
  read(output: string): Complaint[];
  /** Whether a call, in this absolute folder, writes files that the tests may need. */
  emits?(words: readonly string[], cwd: string): boolean;
  /** Its errors read like those of a compiler, so only its command shows them to be its own. */
  isAnonymous?: boolean;
}

/** One error, as its checker tells it. */
export interface Complaint {
  /** Absolute, or relative to where the checker ran. */
  file: string;
  /** Both from 1. */
  line: number;
  column?: number;
  /** Its first line is the gist. */
  message: string;
  /** Other errors may come to light only once it is mended. */
  hidesOthers?: boolean;
}
