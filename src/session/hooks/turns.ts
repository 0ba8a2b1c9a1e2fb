import type { GitReader } from '../../workspace/git-reader.js';
import { digestOf, Memory } from './memory.js';

interface Stop {
  agent?: string;
  sessionId?: string;
  wasSentBack?: boolean;
}

/** Each stop adds a few keys, so this reaches back over many sessions and keeps the file small. */
const maxSeen = 400;
/** Stored keys have this length. */
const keyDigits = 24;

/**
 * Lets each entry and message send the agent back once. A host may run several agents' hooks at one stop and obey only
 * its own, so within a session each hook may repeat the turn that another has just taken.
 */
export class Turns {
  readonly hasMemory: boolean;
  private readonly memory: Memory;
  private readonly seen: unknown[];
  private readonly lastSentBack: boolean;

  constructor(
    repository: GitReader,
    private readonly stop: Stop,
  ) {
    this.memory = new Memory(repository, 'hook');
    const { seen, sentBack } = this.memory.read();
    this.hasMemory = Array.isArray(seen);
    this.seen = Array.isArray(seen) ? seen : [];
    this.lastSentBack = sentBack === true;
  }

  static keyOf(...parts: unknown[]): string {
    return digestOf(JSON.stringify(parts)).slice(0, keyDigits);
  }

  isOpen(key: string): boolean {
    return !this.seen.includes(key) || this.mayRepeat(key);
  }

  /** Whether the agent goes back for what is `due`. That, and all that was `read`, has then had its turn. */
  take(due: string[], read: string[]): boolean {
    const wasSentBack = this.stop.wasSentBack ?? (this.lastSentBack && !due.some((key) => this.mayRepeat(key)));
    const sentBack = due.length > 0 && !wasSentBack;
    const marks = sentBack ? due.flatMap((key) => Object.values(this.marksOf(key))) : [];
    // Hooks may run side by side, and the tests may have taken minutes.
    const seen = [this.memory.read().seen ?? [], read, due, marks].flat();
    this.memory.keep({ seen: [...new Set(seen)].slice(-maxSeen), sentBack });
    return sentBack;
  }

  private mayRepeat(key: string): boolean {
    const { ofSession, ofHook } = this.marksOf(key);
    return this.seen.includes(ofSession) && !this.seen.includes(ofHook);
  }

  private marksOf(key: string): { ofSession: string; ofHook: string } {
    const { sessionId, agent = '' } = this.stop;
    return { ofSession: Turns.keyOf(key, sessionId), ofHook: Turns.keyOf(key, sessionId, agent) };
  }
}
