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

/** Turns chunks of output into lines, each stream by itself. An endless line loses its end. */
export function splitLines(onLine: (line: string) => void): { write(text: string, stream: string): void; end(): void } {
  const pending = new Map<string, string>();
  return {
    write(text, stream) {
      let rest = pending.get(stream) ?? '';
      let start = 0;
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
        const line = rest + text.slice(start, end);
        onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
        rest = '';
        start = end + 1;
      }
      pending.set(stream, rest.length < longestLine ? rest + text.slice(start) : rest);
    },
    end() {
      for (const rest of pending.values()) if (rest) onLine(rest);
    },
  };
}

const longestLine = 32_768;
