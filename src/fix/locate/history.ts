import { hunksBetween } from '../../patch/line-hunks.js';
import { decodeSource } from '../../patch/source-text.js';
import { git, runGit } from '../../workspace/git.js';
import type { SourceFile } from '../codebase.js';

/** What git knows of recent work. Where it cannot say, as before the first commit, nothing has changed. */
export class History {
  private readonly versions = new Map<string, Promise<string | undefined>>();

  constructor(private readonly root: string) {}

  /** The files that differ from a revision, whether staged or not. */
  async filesChangedSince(revision: string): Promise<string[]> {
    const listing = await git(this.root, ['diff-index', '--name-only', '--no-renames', '-z', revision, '--']).catch(
      () => '',
    );
    return listing.split('\0').filter(Boolean);
  }

  /** The rows of the file that differ from a revision. None for a file that the revision lacks. */
  async rowsChangedSince(revision: string, file: SourceFile): Promise<number[]> {
    const old = await this.textAt(revision, file.path);
    if (old === undefined) return [];
    return hunksBetween(old.split('\n'), file.lines).flatMap(({ newStart, newEnd }) =>
      newStart === newEnd
        ? [newStart - 1, newStart]
        : Array.from({ length: newEnd - newStart }, (_, index) => newStart + index),
    );
  }

  textAt(revision: string, path: string): Promise<string | undefined> {
    const name = `${revision}:${path}`;
    const text = this.versions.get(name) ?? this.read(name).catch(() => undefined);
    this.versions.set(name, text);
    return text;
  }

  private async read(name: string): Promise<string | undefined> {
    const { exitCode, stdout } = await runGit(this.root, ['cat-file', 'blob', name]);
    return exitCode === 0 ? decodeSource(name, stdout).text : undefined;
  }
}
