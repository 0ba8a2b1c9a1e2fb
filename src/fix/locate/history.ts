import { hunksBetween } from '../../patch/line-hunks.js';
import { decodeSource } from '../../patch/source-text.js';
import { git, missingObjectIn, runGit } from '../../workspace/git.js';
import type { SourceFile } from '../codebase.js';
import { rowsOf } from '../diagnose/work.js';

/** Each costs a call of git. */
const mostChangedFiles = 30;

/** What git knows of recent work. Where it cannot say, as before the first commit, nothing has changed. */
export class History {
  /** Whether a version was asked for that a partial clone lacks. It is never fetched. */
  hasMetGap = false;
  private readonly versions = new Map<string, Promise<string | undefined>>();

  constructor(private readonly root: string) {}

  /** The files that differ from a revision, whether staged or not. */
  async filesChangedSince(revision: string): Promise<string[]> {
    const args = ['diff-index', '--name-only', '--no-renames', '-z', revision, '--'];
    return (await git(this.root, args).catch(() => '')).split('\0').filter(Boolean);
  }

  /** The rows of each file that differ from a revision. None for a file that the revision lacks. */
  async rowsChangedSince(revision: string, files: SourceFile[]): Promise<Map<SourceFile, number[]>> {
    const paths = await this.filesChangedSince(revision);
    const changed = files.filter(({ path }) => paths.includes(path)).slice(0, mostChangedFiles);
    const olds = await Promise.all(changed.map(({ path }) => this.textAt(revision, path)));
    return new Map(changed.map((file, index) => [file, changedRows(olds[index] ?? file.text, file)]));
  }

  textAt(revision: string, path: string): Promise<string | undefined> {
    const name = `${revision}:${path}`;
    const text = this.versions.get(name) ?? this.read(name).catch(() => undefined);
    this.versions.set(name, text);
    return text;
  }

  private async read(name: string): Promise<string | undefined> {
    const { exitCode, stdout, stderr } = await runGit(this.root, ['cat-file', 'blob', name]);
    if (missingObjectIn(stderr)) this.hasMetGap = true;
    return exitCode === 0 ? decodeSource(name, stdout).text : undefined;
  }
}

function changedRows(old: string, { lines }: SourceFile): number[] {
  return hunksBetween(old.split('\n'), lines).flatMap(rowsOf);
}
