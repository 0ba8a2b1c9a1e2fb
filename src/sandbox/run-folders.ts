import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../workspace/files.js';
import { isLock, remove } from '../workspace/copy/remove.js';
import { shortNameOf } from './short-temp.js';

// These caches are keyed by content, or by when we last wrote the source, so they carry no verdict from run to run, only compiled code.
const contentCaches = /^(jest(_\w+)?|tsx-\w+|node-compile-cache|closed-loop-bytecode|babel-register\.json)$/;

/** The folders that a run can write in. */
export class RunFolders {
  /** Holds the others. It is mounted as one, since a file cannot be renamed from one mount to another. */
  readonly top: string;
  /** The top of the copy's tree, which resets it. */
  readonly copy: string;
  readonly temp: string;
  /** The same folder, as tests are told of it. */
  readonly tempName: string;
  readonly sharedMemory: string;
  /** For the runners' reports. */
  readonly scratch: string;
  /** For what a warm process is told and says. Other runs leave it alone. */
  readonly warm: string;
  /** The file in which the guards log. */
  readonly log: string;
  /** For marks that instrumented code leaves. Whoever asks for a run empties it. */
  readonly marks: string;
  /** Where the guards look for their rules. The sandbox's Python has this path built in. */
  readonly rulesFile: string;

  /** `sandbox` holds all of one sandbox. Runs cannot write in it. */
  constructor(readonly sandbox: string) {
    this.top = path.join(sandbox, 'run');
    this.copy = path.join(this.top, 'copy');
    this.temp = path.join(this.top, 'tmp');
    this.tempName = shortNameOf(this.temp, sandbox);
    this.sharedMemory = path.join(this.top, 'shm');
    this.scratch = path.join(this.top, 'scratch');
    this.warm = path.join(this.top, 'warm');
    this.log = path.join(this.top, 'refusals');
    this.marks = path.join(this.top, 'marks');
    this.rulesFile = path.join(sandbox, 'rules.json');
    this.reset();
    this.emptyMarks();
  }

  reset(): void {
    empty(this.top, /^(copy|tmp|shm|scratch|marks|warm)$/);
    // What stays locked there is in no test's way, as tests choose new names.
    empty(this.temp, contentCaches, removeUnlessLocked);
    for (const folder of [this.sharedMemory, this.scratch]) empty(folder);
  }

  emptyMarks(): void {
    empty(this.marks);
  }
}

export function empty(folder: string, kept?: RegExp, removeEntry = remove): void {
  // A link in its place would have us empty some other folder.
  if (!statOf(folder)?.isDirectory()) remove(folder);
  fs.mkdirSync(folder, { recursive: true });
  fs.chmodSync(folder, 0o700);
  for (const name of fs.readdirSync(folder)) if (!kept?.test(name)) removeEntry(path.join(folder, name));
}

function removeUnlessLocked(target: string): void {
  try {
    remove(target);
  } catch (error) {
    if (!isLock(error)) throw error;
  }
}
