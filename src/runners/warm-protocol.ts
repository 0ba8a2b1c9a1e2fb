/*
 * A warm process starts once, and then runs the same few tests for each candidate. It is told of a folder, in
 * CLOSED_LOOP_WARM, and the two sides talk through files there: unlike a pipe or a socket, these pass through every
 * wall and every wrapper, on every system. Each file is written under another name and renamed, so it is seen whole.
 *
 * The process waits for `request-1.json`, writes `reply-1.json`, waits for `request-2.json`, and so on until it is ended.
 * Between a reply and the next request it runs none of the project's code, as ordinary runs then use the copy.
 */

export const warmVariable = 'CLOSED_LOOP_WARM';

/** The copy on disk already holds the candidate, and nothing that an earlier test wrote. Paths are absolute. */
export interface WarmRequest {
  /** The files that may differ from what they were when the process started: changed, created or removed. */
  changed: string[];
  /** A new folder for the report. It holds a `request.json`, so an ordinary hook can be sent there. */
  folder: string;
  /** After this long the process should end the test and say so. If it does not, it is ended itself. */
  timeoutMs: number;
}

export interface WarmReply {
  /**
   * `ran`: the test was run on exactly the code on disk, from clean state, and the folder holds the hook's report.
   * `unknown`: anything of which the process is not sure. An ordinary run then decides.
   */
  outcome: 'ran' | 'timed-out' | 'unknown';
  /** The next request will take as long as the first, since a part of the process starts again. It gets that time too. */
  isCold?: boolean;
  /** For whoever tunes this: how the test was run, or why it was not. */
  note?: string;
}
