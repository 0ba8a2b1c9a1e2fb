const headChars = 128 * 1024;
const tailChars = 320 * 1024;
const middleChars = 64 * 1024;
const passageChars = 2000;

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

  add(text: string): void {
    const room = headChars - this.head.length;
    if (room > 0) this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * tailChars) this.trim();
  }

  text(): string {
    this.trim();
    if (this.leftOut === 0) return this.head + this.middle + this.tail;
    return `${this.head}\n[${this.leftOut} characters left out]\n${this.middle}${this.tail}`;
  }

  private trim(): void {
    if (this.tail.length <= tailChars) return;
    const cut = this.tail.length - tailChars;
    const keptBefore = this.middle.length;
    failure.lastIndex = 0;
    while (this.middle.length < middleChars) {
      const at = failure.exec(this.tail)?.index ?? cut;
      if (at >= cut) break;
      failure.lastIndex = this.keepPassage(at);
    }
    this.leftOut += Math.max(1, cut - (this.middle.length - keptBefore));
    this.tail = this.tail.slice(cut);
  }

  /** Gives the place to search on from. A log that repeats one complaint gets one passage. */
  private keepPassage(at: number): number {
    const from = Math.max(0, at - 200);
    const around = this.tail.slice(from, at + passageChars);
    const passage = around.slice(around.lastIndexOf('\n', at - from) + 1);
    const line = passage.split('\n', 1)[0] ?? '';
    const kind = line.replace(/\d+/g, '');
    const start = from + around.length - passage.length;
    if (this.keptLines.has(kind)) return Math.max(at + 1, start + line.length);
    // A slice would keep the whole of the long string alive.
    this.keptLines.add(Buffer.from(kind).toString());
    const lines = passage.split('\n').slice(0, 15).join('\n');
    this.middle += `${Buffer.from(lines).toString()}\n[…]\n`;
    return Math.max(at + 1, start + lines.length);
  }
}
