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
