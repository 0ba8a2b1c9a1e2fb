import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { languageOf, type Language } from '../patch/languages.js';
import { outline, readOutline, type Definition } from '../patch/outline.js';
import { decodeSource, type SourceText } from '../patch/source-text.js';
import { isDeeperThan, withTree } from '../patch/syntax.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import type { FileChange } from '../workspace/file-change.js';
import { UserError } from '../workspace/user-error.js';
import { WrittenSecrets } from '../workspace/written-secrets.js';

/** Whole new texts, by path. A path that the snapshot lacks is created, and `null` is an absent file. */
export type Texts = ReadonlyMap<string, string | null>;

export interface SourceFile {
  path: string;
  text: string;
  lines: string[];
  language?: Language;
  definitions: Definition[];
}

type SnapshotFiles = Pick<Sandbox, 'files' | 'read' | 'resolve'>;

/** A larger file is generated or data, and every candidate would copy and parse it. */
const maxSourceBytes = 2_000_000;
/** The parser finds a node's parent from the top, so each step in deeper code costs too much. A long sum is as deep. */
const maxDepth = 2_000;

/** The snapshot's source as text, with the edits that the search has kept on top. It is every candidate's base. */
export class Codebase {
  /** Why a file that was asked for cannot be patched, by path. */
  readonly unreadable = new Map<string, string>();
  private readonly parsed = new Map<string, Promise<SourceFile | undefined>>();

  constructor(
    readonly snapshot: SnapshotFiles,
    private readonly cancel: AbortSignal,
    readonly kept: Texts = new Map(),
    readonly secrets = new WrittenSecrets(),
  ) {}

  /** The same snapshot, with these edits kept instead. */
  keeping(texts: Texts): Codebase {
    return new Codebase(this.snapshot, this.cancel, texts, this.secrets);
  }

  /** The snapshot's paths, and those that the kept edits create. */
  get files(): readonly string[] {
    const { files } = this.snapshot;
    const created = [...this.kept].flatMap(([path, text]) => (text !== null && !files.includes(path) ? path : []));
    return created.length > 0 ? [...files, ...created] : files;
  }

  file(path: string): Promise<SourceFile | undefined> {
    const file = this.parsed.get(path) ?? this.parse(path);
    this.parsed.set(path, file);
    // A parse that the time limit stopped is still needed for the review.
    file.catch(() => this.parsed.delete(path));
    return file;
  }

  async text(path: string): Promise<string | undefined> {
    return this.kept.has(path) ? (this.kept.get(path) ?? undefined) : (await this.original(path))?.text;
  }

  /** The snapshot's own version, without kept edits. */
  async original(path: string): Promise<SourceText | undefined> {
    // Parsing a large project takes seconds and never waits, so this is where a cancel gets heard.
    await setImmediate();
    this.cancel.throwIfAborted();
    const bytes = await this.snapshot.read(path);
    if (!bytes) return undefined;
    if (bytes.length > maxSourceBytes) {
      this.unreadable.set(path, `${path} is over ${maxSourceBytes / 1e6} MB, which is too large to patch.`);
      return undefined;
    }
    try {
      const source = decodeSource(path, bytes);
      this.secrets.note(path, source.text);
      return source;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.unreadable.set(path, error.message);
      return undefined;
    }
  }

  /** The bytes that turn the snapshot into `texts`. */
  async changes(texts: Texts): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const [path, text] of [...texts].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const source = await this.original(path);
      if ((source?.text ?? null) === text) continue;
      const encode = source?.encode ?? (await this.encoderOfNew(path));
      changes.push({ path, before: source ? encode(source.text) : null, after: text === null ? null : encode(text) });
    }
    return changes;
  }

  /** A new file has the line ends of one beside it. */
  private async encoderOfNew(path: string): Promise<SourceText['encode']> {
    const { dir, ext } = posix.parse(path);
    const alike = this.snapshot.files.filter((file) => file.endsWith(ext));
    const model = alike.findLast((file) => posix.parse(file).dir === dir) ?? alike[0];
    const hasReturns = model !== undefined && (await this.snapshot.read(model))?.includes('\r\n');
    return (text) => Buffer.from(hasReturns ? text.replace(/\r?\n/g, '\r\n') : text);
  }

  private async parse(path: string): Promise<SourceFile | undefined> {
    const text = await this.text(path);
    if (text === undefined) return undefined;
    const language = languageOf(path);
    const definitions = language
      ? await withTree(language, text, (root) => (isDeeperThan(root, maxDepth) ? undefined : readOutline(root)))
      : await outline(path, text);
    if (definitions) return { path, text, lines: text.split('\n'), language, definitions };
    this.unreadable.set(
      path,
      `${path} nests code over ${maxDepth} levels deep, which is too deep to patch. Split its longest expression.`,
    );
    return undefined;
  }
}

export function sourceOf(file: SourceFile, definition: Definition): string {
  return file.text.slice(definition.start, definition.end);
}
