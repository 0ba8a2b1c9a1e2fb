const headChars = 128 * 1024;
const tailChars = 384 * 1024;

/** Keeps the start and the end of a text of any length: the first error and the summary stand there. */
export class BoundedOutput {
  private head = '';
  private tail: string[] = [];
  private tailLength = 0;
  private totalLength = 0;

  add(text: string): void {
    this.totalLength += text.length;
    const room = headChars - this.head.length;
    if (room > 0) this.head += text.slice(0, room);
    if (text.length <= room) return;
    this.tail.push(text.slice(room));
    this.tailLength += text.length - room;
    if (this.tailLength > 4 * tailChars) {
      this.tail = [this.tail.join('').slice(-tailChars)];
      this.tailLength = tailChars;
    }
  }

  text(): string {
    const tail = this.tail.join('').slice(-tailChars);
    const leftOut = this.totalLength - this.head.length - tail.length;
    return leftOut === 0 ? this.head + tail : `${this.head}\n[${leftOut} characters left out]\n${tail}`;
  }
}
