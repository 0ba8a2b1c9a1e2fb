import { outline } from '../../patch/outline.js';
import type { Codebase } from '../codebase.js';
import { symbolOf, type Missing } from '../missing/missing.js';
import type { Context } from '../search/context.js';

/** The files of a candidate that is still being put together. */
export class Draft {
  readonly texts: Map<string, string>;
  readonly base: Codebase;

  constructor(
    private readonly context: Context,
    texts: ReadonlyMap<string, string>,
  ) {
    this.texts = new Map(texts);
    this.base = context.codebase;
  }

  get codebase(): Codebase {
    return this.base.keeping(new Map([...this.base.kept, ...this.texts]));
  }

  isNew(path: string): boolean {
    return !this.base.files.includes(path);
  }

  async text(path: string): Promise<string | undefined> {
    return this.texts.get(path) ?? this.base.text(path);
  }

  /** A file that is not there starts empty. One that is protected stays as it is. */
  async edit(path: string, change: (text: string) => string | Promise<string>): Promise<void> {
    const old = (await this.text(path)) ?? '';
    const text = this.context.protection.reasonFor(path) ? old : await change(old);
    if (text !== old) this.texts.set(path, text);
  }

  /** The file of the draft that defines what was missing. */
  async homeOf(missing: Missing): Promise<string | undefined> {
    for (const path of new Set([missing.file.path, ...this.texts.keys()])) {
      const text = this.texts.get(path);
      if (text && (await outline(path, text)).some(({ symbol }) => symbol === symbolOf(missing))) return path;
    }
    return missing.isDefault && this.texts.has(missing.file.path) ? missing.file.path : undefined;
  }
}
