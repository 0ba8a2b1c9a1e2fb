import path from 'node:path';
import { readText, relativeTo } from '../folder.js';
import { isTestPath } from '../test-paths.js';
import type { LoadError } from '../test-run.js';

interface CompileError {
  file: string;
  line: number;
  /** With its column, where that is given. */
  place: string;
  message: string;
  details: Set<string>;
}

/** As Maven words an error, and as javac does, which Gradle passes on. */
const openings = [
  /^\[ERROR\] (.+?\.java):\[(\d+)(?:,(\d+))?\] (?:error: )?(.*)/,
  /^\s*(.+?\.java):(\d+)(): error: (.*)/,
];
const detail =
  /^(?:\[ERROR\])?\s+((?:symbol|location|required|found|reason)\s*:.*|(?:method|constructor) .* is not applicable)/;
/** What ends an error: another message of the compiler or of the build tool. */
const closing = /\.java:\S+ (warning|Note)|^\[(INFO|WARNING)\]|^\s*\d+ (error|warning)s?$|^> Task /;
/** Later ones mostly follow from the first. */
const mostErrors = 30;

/** Gathers javac's errors from a build tool's output, which tells each of them twice. */
export class CompileErrors {
  private readonly errors = new Map<string, CompileError>();
  private open: CompileError | undefined;

  constructor(private readonly site: { root: string; cwd: string }) {}

  add(text: string): void {
    const [, named, line, column, message = ''] = openings.map((one) => one.exec(text)).find(Boolean) ?? [];
    if (!named) {
      if (closing.test(text)) this.open = undefined;
      const found = detail.exec(text)?.[1];
      if (found) this.open?.details.add(found.replace(/\s+/g, ' '));
      return;
    }
    // On Windows, Maven puts a slash before the drive.
    const file = relativeTo(this.site.root, path.resolve(this.site.cwd, named.replace(/^\/(?=[A-Z]:)/, '')));
    const place = [file, line, column].filter(Boolean).join(':');
    const key = `${place} ${message}`;
    if (file && !this.errors.has(key) && this.errors.size < mostErrors)
      this.errors.set(key, { file, line: Number(line), place, message, details: new Set() });
    this.open = this.errors.get(key);
  }

  /** One for each test file, and one for all other source: the tests that it stops are not that file's alone. */
  loadErrors(): LoadError[] {
    const byTest = new Map<string | undefined, string[]>();
    for (const { file, line, place, message, details } of this.errors.values()) {
      const code = readText(this.site.root, file).split('\n')[line - 1]?.trim() ?? '';
      const test = isTestPath(file) ? file : undefined;
      // javac says on a later line which name it cannot find, and a line of code may have several.
      const symbols = [...details].filter((one) => one.startsWith('symbol:'));
      const heads = symbols.length > 0 ? symbols.map((one) => one.replace('symbol', message)) : [message];
      const rest = [...[...details].filter((one) => !symbols.includes(one)), `| ${code}`];
      const text = [heads.map((head) => `${place}: error: ${head}`).join('\n'), ...rest].join('\n  ');
      byTest.set(test, [...(byTest.get(test) ?? []), text]);
    }
    return [...byTest].map(([file, texts]) => ({ file, message: texts.join('\n') }));
  }
}
