import { isInside, type Definition } from '../../patch/outline.js';
import { sourceOf, type SourceFile } from '../codebase.js';
import type { Place } from '../locate/suspect.js';
import type { Missing } from '../missing/missing.js';
import { namesBoundBy, type Piece } from './code-blocks.js';

/** What a prompt showed. A reply may add code anywhere, and may change or delete only this. */
export class Sight {
  private readonly text: string;

  /** `places` are those that the prompt asked about. It may quote others whole, as it does a constant or the test. */
  constructor(
    readonly places: readonly Place[],
    prompt = '',
    /** What it asked to have written. */
    readonly missing: readonly Missing[] = [],
  ) {
    this.text = asLines(prompt);
  }

  /** Those that the prompt asked about, and those that are to get something. */
  get files(): SourceFile[] {
    return [...new Set([...this.places, ...this.missing].map(({ file }) => file))];
  }

  /** The missing thing that a piece of a reply is. A method may come without its class. */
  wants(piece: Piece): Missing | undefined {
    const { kind, name, symbol, owner: around } = piece;
    const own = around ?? /(\w+)\.\w+$/.exec(symbol)?.[1];
    const names = namesBoundBy(piece);
    const named = this.missing.filter(
      (one) => one.name && names.includes(one.name) && !(kind === 'class' && one.owner === name),
    );
    return named.find(({ owner }) => owner === own) ?? (own ? undefined : named[0]);
  }

  asks(file: SourceFile, definition: Definition): boolean {
    return this.places.some((place) => place.file === file && isInside(definition, place.definition));
  }

  shows(file: SourceFile, definition: Definition): boolean {
    return this.asks(file, definition) || this.quotes(sourceOf(file, definition));
  }

  quotes(code: string): boolean {
    const lines = asLines(code);
    if (code.trim() === '' || !this.text.includes(lines)) return false;
    // A line of a function that was asked about may read just like a statement elsewhere.
    const asked = this.places.map(({ file, definition }) => asLines(sourceOf(file, definition)));
    const within = asked.filter((source) => source !== lines).join('');
    return this.text.split(lines).length > within.split(lines).length;
  }
}

/** Without indentation or blank lines, and with a line end on either side. */
function asLines(text: string): string {
  return `\n${text}\n`.replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : gap));
}
