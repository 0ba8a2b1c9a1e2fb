import fs from 'node:fs';
import path from 'node:path';
import { ecosystems } from '../runners/ecosystems.js';
import type { TestRun } from '../runners/test-run.js';
import { type FileChange, overlayOf } from '../workspace/file-change.js';
import { realPathOf, within } from '../workspace/paths.js';
import type { ProcessResult } from '../workspace/process.js';
import type { Mask } from '../workspace/mask.js';
import { codeOf } from '../workspace/user-error.js';
import { claimSandboxFolder, type SandboxFolder, sweepSandboxes } from './sandbox-folder.js';
import type { Confinement } from './confine/confinement.js';
import { Vetting } from './lacks/vetting.js';
import { supplyAllowed } from './lacks/supply.js';
import { diskFull } from './limits.js';
import { prepare, type Prepared, type SandboxOptions } from './prepare.js';
import { presentRun, presentText } from './present.js';
import { RunFolders } from './run-folders.js';
import { type RunLimits, type RunOptions, type Scene, Stage } from './stage.js';
import { type WarmOptions, type WarmRun, Warmth } from './warm/warmth.js';
import { Tree } from '../workspace/copy/tree.js';

export type { RunLimits, RunOptions, SandboxOptions };

/** A private copy of the workspace. Each run starts from the snapshot, plus exactly the changes that it is given. */
export class Sandbox {
  /** The snapshot's regular files that are not git-ignored: the only ones that may enter a prompt or a patch. */
  readonly files: readonly string[];
  /** Hides the secrets of the environment and of ignored files. All that a run gives has been through it. */
  readonly mask: Mask;
  /** The folder that holds all of the sandbox. Tests cannot write in it. */
  readonly folder: string;
  /** A folder beside the copy that tests can write in. It is emptied before each run. */
  readonly marks: string;
  readonly confinement: Pick<Confinement, 'line' | 'wall' | 'isSealed'>;
  private readonly members: ReadonlySet<string>;
  private readonly closing = new AbortController();
  private readonly stage: Stage;
  private readonly vetting: Vetting;
  private readonly warmth: Warmth;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly claimed: SandboxFolder,
    private readonly prepared: Prepared,
  ) {
    this.files = prepared.snapshot.files;
    this.mask = prepared.mask;
    this.folder = claimed.folder;
    this.marks = prepared.folders.marks;
    this.confinement = prepared.confinement;
    this.members = new Set(this.files);
    this.stage = new Stage(prepared, this.closing.signal);
    this.vetting = new Vetting(prepared, this.stage);
    this.warmth = new Warmth(prepared, this.stage, this.vetting.lacks);
  }

  /** Rejects with the signal's reason when cancelled, and leaves nothing behind. */
  static async create(options: SandboxOptions): Promise<Sandbox> {
    sweepSandboxes();
    const claimed = claimSandboxFolder(options.root);
    let tree: Tree | undefined;
    try {
      const folders = new RunFolders(claimed.folder);
      tree = new Tree(folders.copy, claimed.folder);
      const prepared = await prepare(options, folders, tree);
      supplyAllowed(prepared);
      await tree.seal();
      return new Sandbox(claimed, prepared);
    } catch (error) {
      tree?.close();
      claimed.release();
      const isFull = codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
      throw isFull ? diskFull(path.dirname(claimed.folder), 'it filled up during the copy') : error;
    }
  }

  /** Whether a wall or a runtime's guards hold every command of the plan, or a person has said that none need. */
  get holdsEveryStep(): boolean {
    const { confinement, permissions, furnishings, plan } = this.prepared;
    const guarded = ecosystems.filter(({ name }) => furnishings.get(name)?.isGuarded).flatMap(({ runners }) => runners);
    const areGuarded = plan.steps.every((step) => guarded.some(({ name }) => name === step.runner));
    return confinement.wall !== undefined || areGuarded || permissions.answerTo({ kind: 'unconfined' }) === true;
  }

  /** The wanted files that the last run added or changed in the copy, beyond its patch, by root-relative path. */
  readWritten(isWanted: (file: string) => boolean): Map<string, Buffer> {
    return this.stage.readWritten(isWanted);
  }

  /** The snapshot's bytes of one of `files`. */
  async read(file: string): Promise<Buffer | undefined> {
    const { tree, copyRoot } = this.prepared.copy;
    return this.members.has(file) ? tree.read(path.join(copyRoot, file)) : undefined;
  }

  /** The member of `files` that a path really means, through `..`, symbolic links and letter case. */
  async resolve(name: string): Promise<string | undefined> {
    if (this.members.has(name)) return name;
    if (name.includes('\0')) return undefined;
    const { root } = this.prepared.copy;
    const file = within(root, realPathOf(path.resolve(root, name.replaceAll('\\', '/'))));
    if (file === undefined || this.members.has(file)) return file;
    if (fs.existsSync(path.join(root, file))) return undefined;
    const alike = this.files.filter((member) => member.toLowerCase() === file.toLowerCase());
    return alike.length === 1 ? alike[0] : undefined;
  }

  fingerprint(changes: readonly FileChange[] = []): Promise<string> {
    return this.prepared.snapshot.fingerprint(overlayOf(changes));
  }

  run(options: RunOptions): Promise<TestRun> {
    return this.inTurn(options, async (scene) => presentRun(this.prepared, await this.vetting.test(scene)));
  }

  /** Runs tests for the marks that they leave. A failure is not looked into, so it asks for no permission. */
  async runForMarks(options: RunOptions): Promise<void> {
    await this.inTurn(options, (scene) => this.stage.test(scene));
  }

  /** Runs a few red tests on a patch in a process that is kept for the next. It can show a failure, and never a pass. */
  runWarm(options: WarmOptions): Promise<WarmRun> {
    return this.queued(() => this.warmth.run(options));
  }

  /** Runs one of the plan's lint or type steps. */
  runCheck(step: { command: string; cwd: string }, options: RunOptions): Promise<ProcessResult> {
    return this.inTurn(options, async (scene) => {
      const result = await this.stage.command(step, scene);
      return { ...result, output: presentText(this.prepared, result.output) };
    });
  }

  /** Ends any run, and removes the sandbox. */
  async dispose(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Error('The sandbox was removed.'));
    await this.queue;
    await this.warmth.end();
    this.prepared.confinement.close();
    this.prepared.copy.tree.close();
    this.claimed.release();
    for (const furnishing of this.prepared.furnishings.values()) furnishing.close?.();
  }

  private inTurn<T>(options: RunOptions, work: (scene: Scene) => Promise<T>): Promise<T> {
    return this.queued(async () => {
      await this.warmth.standAside();
      this.prepared.folders.emptyMarks();
      return work({ ...options, plan: options.plan ?? this.prepared.plan });
    });
  }

  /** There is one copy, so runs take turns. */
  private queued<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(() => {
      this.closing.signal.throwIfAborted();
      return work();
    });
    this.queue = turn.catch(() => undefined);
    return turn;
  }
}
