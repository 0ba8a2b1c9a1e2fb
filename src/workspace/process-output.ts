/** Of the text kept, the part for the start and the part for the middle. The end, where runners report, has the rest. */
const shares = { head: 1 / 4, middle: 1 / 8 };
/** Room for the whole output of nearly any suite, at no cost in memory that matters. */
const usualMaxChars = 512 * 1024;
/** A passage is a failing line, found by looking this far back for its start, and about one stack trace after it. */
const passage = { charsBefore: 200, charsAfter: 2000, lines: 15 };

const failure = /assert|error\b|exception\b|\bfail|\bexpected\b|\bpanic|traceback|^not ok/gim;

/**
 * Keeps the start and the end of a text of any length, where the first error and the summary stand,
 * and of the middle the passages that look like a failure.
 */
export class BoundedOutput {
  private head = '';
  private tail = '';
  private middle = '';
  private leftOut = 0;
  private readonly keptLines = new Set<string>();
  private readonly headChars: number;
  private readonly middleChars: number;
  private readonly tailChars: number;

  constructor(maxChars = usualMaxChars) {
    this.headChars = Math.floor(maxChars * shares.head);
    this.middleChars = Math.floor(maxChars * shares.middle);
    this.tailChars = maxChars - this.headChars - this.middleChars;
  }

  add(text: string): void {
    const room = this.headChars - this.head.length;
    if (room > 0) this.head += text.slice(0, room);
    this.tail += text.slice(room);
    // Trimming copies the tail, so it waits until there is as much again to cut.
    if (this.tail.length > 2 * this.tailChars) this.trim();
  }

  text(): string {
    this.trim();
    if (this.leftOut === 0) return this.head + this.middle + this.tail;
    return `${this.head}\n[${this.leftOut} characters left out]\n${this.middle}${this.tail}`;
  }

  private trim(): void {
    if (this.tail.length <= this.tailChars) return;
    const cut = this.tail.length - this.tailChars;
    const keptBefore = this.middle.length;
    failure.lastIndex = 0;
    while (this.middle.length < this.middleChars) {
      const at = failure.exec(this.tail)?.index ?? cut;
      if (at >= cut) break;
      failure.lastIndex = this.keepPassage(at);
    }
    this.leftOut += Math.max(1, cut - (this.middle.length - keptBefore));
    this.tail = this.tail.slice(cut);
  }

  /** Gives the place to search on from. A log that repeats one complaint gets one passage. */
  private keepPassage(at: number): number {
    const from = Math.max(0, at - passage.charsBefore);
    const around = this.tail.slice(from, at + passage.charsAfter);
    const fromLine = around.slice(around.lastIndexOf('\n', at - from) + 1);
    const line = fromLine.split('\n', 1)[0] ?? '';
    const kind = line.replace(/\d+/g, '');
    const start = from + around.length - fromLine.length;
    if (this.keptLines.has(kind)) return Math.max(at + 1, start + line.length);
    // A slice would keep the whole of the long string alive.
    this.keptLines.add(Buffer.from(kind).toString());
    const lines = fromLine.split('\n').slice(0, passage.lines).join('\n');
    this.middle += `${Buffer.from(lines).toString()}\n[…]\n`;
    return Math.max(at + 1, start + lines.length);
  }
}
