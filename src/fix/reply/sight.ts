import { isInside, type Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Place } from '../locate/suspect.js';

/** What a prompt showed. A reply may add code anywhere, and may change or delete only this. */
export class Sight {
  private readonly text: string;
  private readonly lines: Set<string>;

  /** `places` are those that the prompt asked about. It may quote others whole, as it does a constant or the test. */
  constructor(
    readonly places: readonly Place[],
    prompt = '',
  ) {
    const lines = linesOf(prompt);
    this.text = `\n${lines.join('\n')}\n`;
    this.lines = new Set(lines);
  }

  asks(file: SourceFile, definition: Definition): boolean {
    return this.places.some((place) => place.file === file && isInside(definition, place.definition));
  }

  shows(file: SourceFile, definition: Definition): boolean {
    return this.asks(file, definition) || this.quotes(sourceOf(file, definition));
  }

  quotes(code: string): boolean {
    if (!this.lines.has(code.split('\n', 1)[0]?.trim() ?? '')) return false;
    return this.text.includes(`\n${linesOf(code).join('\n')}\n`);
  }
}

/** Whether `text` still holds, in order, all of the file but the definitions that may change. */
export function keepsTheRest(file: SourceFile, text: string, mayChange: (definition: Definition) => boolean): boolean {
  let [rest, from] = ['', 0];
  for (const definition of file.definitions) {
    if (definition.end <= from || !mayChange(definition)) continue;
    rest += `${file.text.slice(from, Math.max(from, definition.start))} `;
    from = definition.end;
  }
  return onlyAdds(rest + file.text.slice(from), text);
}

/** Whether every word and sign of `old` is in `code`, in order. */
export function onlyAdds(old: string, code: string): boolean {
  const token = /[\w$]+|\S/g;
  return holdsInOrder(code.match(token) ?? [], old.match(token) ?? []);
}

export function holdsInOrder(all: readonly string[], wanted: readonly string[]): boolean {
  let found = 0;
  for (const one of all) if (one === wanted[found]) found++;
  return found === wanted.length;
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
