/** Keeps the start and the end of a text that may grow without limit. */
export class BoundedText {
  private head = '';
  private tail = '';
  private cut = false;

  constructor(private readonly limit: number) {}

  add(text: string): void {
    const room = Math.max(0, this.limit / 2 - this.head.length);
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > this.limit) {
      this.tail = this.tail.slice(-this.limit / 2);
      this.cut = true;
    }
  }

  toString(): string {
    const cut = this.cut || this.tail.length > this.limit / 2;
    return this.head + (cut ? '\n[…]\n' : '') + this.tail.slice(-this.limit / 2);
  }
}

export function bounded(text: string, limit: number): string {
  const kept = new BoundedText(limit);
  kept.add(text);
  return kept.toString();
}
