import fs from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../runners/plan.js';
import { runTests } from '../runners/run-tests.js';
import { isGreen, type TestResult, type TestRun } from '../runners/test-run.js';
import { type FileChange, overlayOf } from '../workspace/file-change.js';
import { statOf } from '../workspace/files.js';
import { realPathOf, within } from '../workspace/paths.js';
import { type ProcessOptions, type ProcessResult, runProcess } from '../workspace/process.js';
import { codeOf } from '../workspace/user-error.js';
import { keepOnlyBuilds, pruneCargoTargets } from './cargo-cache.js';
import { writeChanges } from './changes.js';
import { walk } from './copy.js';
import { commandInCopy } from './environment.js';
import { claimHome, type Home, sweepHomes } from './home.js';
import { describeLeak } from './leaks.js';
import { diskFull } from './limits.js';
import { prepare, type Prepared, type SandboxOptions } from './prepare.js';
import { relativeRun, relativeText } from './relative-paths.js';
import { remove } from './remove.js';
import { Tree } from './tree.js';
import { findWorkspaceOnlyPath } from './workspace-only-path.js';

export type { SandboxOptions };

export interface RunLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface RunOptions extends RunLimits {
  changes?: readonly FileChange[];
  only?: TestResult[];
  packagesOf?: TestResult[];
  coverage?: boolean;
  /** Another plan for the same workspace, in the place of the sandbox's own. */
  plan?: TestPlan;
}

// These caches are keyed by content, so they carry no verdict from run to run, only compiled code.
const contentCaches = /^(jest(_\w+)?|tsx-\w+|node-compile-cache|closed-loop-bytecode)$/;

/** A private copy of the workspace. Each run starts from the snapshot, plus exactly the changes that it is given. */
export class Sandbox {
  /** The snapshot's regular files that are not git-ignored: the only ones that may enter a prompt or a patch. */
  readonly files: readonly string[];
  private readonly members: ReadonlySet<string>;
  private readonly closing = new AbortController();
  private queue: Promise<unknown> = Promise.resolve();
  private isClean = true;
  private runCount = 0;
  /** The change time of each path that the current patch touched, or 0 where it removed one. */
  private patched = new Map<string, number>();

  private constructor(
    private readonly options: SandboxOptions,
    private readonly home: Home,
    private readonly prepared: Prepared,
  ) {
    this.files = prepared.snapshot.files;
    this.members = new Set(this.files);
  }

  /** Rejects with the signal's reason when cancelled, and leaves nothing behind. */
  static async create(options: SandboxOptions): Promise<Sandbox> {
    sweepHomes();
    const home = claimHome(options.root);
    let tree: Tree | undefined;
    try {
      tree = new Tree(path.join(home.folder, 'copy'), home.folder);
      const prepared = await prepare(options, home.folder, tree);
      await tree.seal();
      return new Sandbox(options, home, prepared);
    } catch (error) {
      tree?.close();
      home.release();
      const isFull = codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
      throw isFull ? diskFull(path.dirname(home.folder), 'it filled up during the copy') : error;
    }
  }

  /** A private folder beside the copy that no run empties. */
  get folder(): string {
    return this.home.folder;
  }

  /** A folder beside the copy that tests can write in. It is emptied before each run. */
  get marks(): string {
    return path.join(this.home.folder, 'marks');
  }

  /** How runs are confined, in a line. */
  get confinement(): string {
    return this.prepared.commandPrefix.length > 0 ? 'The workspace was read-only to the tests.' : 'Not confined.';
  }

  /** The root-relative files in the copy that the last run added, changed or removed, beyond its patch. */
  written(): string[] {
    const { tree, copyRoot } = this.prepared.copy;
    const isByRun = (target: string): boolean => (statOf(target)?.ctimeMs ?? 0) !== this.patched.get(target);
    return tree
      .differences()
      .filter(isByRun)
      .flatMap((target) => {
        const top = within(copyRoot, target);
        if (!top) return [];
        return statOf(target)?.isDirectory() ? [...walk(copyRoot, top)].map((entry) => entry.path) : [top];
      });
  }

  /** A regular file of the copy, as the last run left it. */
  readWritten(file: string): Buffer | undefined {
    const target = path.join(this.prepared.copy.copyRoot, file);
    return statOf(target)?.isFile() ? fs.readFileSync(target) : undefined;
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
    const { root } = this.options;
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
    return this.withChanges(options.changes, () => this.test(options));
  }

  /** Runs one of the plan's lint or type steps. */
  runCheck(
    step: { command: string; cwd: string },
    options: RunLimits & { changes?: readonly FileChange[] },
  ): Promise<ProcessResult> {
    const { copy, env } = this.prepared;
    return this.withChanges(options.changes, async () => {
      // npx would ask the registry about a tool that is not installed.
      const offline = { ...env, npm_config_offline: 'true' };
      const result = await this.execute(
        { command: step.command, cwd: path.join(copy.copyRoot, step.cwd), env: offline },
        options,
      );
      return { ...result, output: relativeText(copy.copyRoot, result.output) };
    });
  }

  /** Runs the tests after `edit` has changed the clean copy in ways of its own. */
  runEdited(edit: (prepared: Prepared) => Promise<void>, options: Omit<RunOptions, 'changes'>): Promise<TestRun> {
    return this.withChanges([], async () => {
      await edit(this.prepared);
      return this.test(options);
    });
  }

  /** Ends any run, and removes the sandbox. */
  async dispose(): Promise<void> {
    if (this.closing.signal.aborted) return;
    this.closing.abort(new Error('The sandbox was removed.'));
    await this.queue;
    this.prepared.copy.tree.close();
    this.home.release();
    if (this.prepared.cargoTarget) pruneCargoTargets();
  }

  /** There is one copy, so runs take turns. */
  private withChanges<T>(changes: readonly FileChange[] | undefined, work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      this.closing.signal.throwIfAborted();
      await this.reset();
      writeChanges(this.prepared.copy, changes ?? []);
      return work();
    });
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  private async reset(): Promise<void> {
    const { copy, temp, cargoTarget } = this.prepared;
    if (!this.isClean) await copy.tree.reset();
    this.isClean = false;
    // A link in its place would have us empty some other folder.
    if (!statOf(temp)?.isDirectory()) remove(temp);
    fs.mkdirSync(temp, { recursive: true });
    for (const name of fs.readdirSync(temp)) if (!contentCaches.test(name)) remove(path.join(temp, name));
    remove(this.marks);
    fs.mkdirSync(this.marks);
    if (cargoTarget) keepOnlyBuilds(cargoTarget);
  }

  private async test(options: RunOptions): Promise<TestRun> {
    const { onNotice } = this.options;
    const plan = options.plan ?? this.options.plan;
    const { copy, env, python } = this.prepared;
    this.patched = new Map(copy.tree.differences().map((target) => [target, statOf(target)?.ctimeMs ?? 0]));
    const scratch = path.join(this.home.folder, 'scratch');
    remove(scratch);
    fs.mkdirSync(scratch);
    const startedAtMs = Date.now();
    // A run can be several commands, such as a build and then the tests. They share its time limit.
    const remaining = (): RunLimits => ({ ...options, timeoutMs: startedAtMs + options.timeoutMs - Date.now() });
    const raw = await runTests(plan, {
      root: copy.copyRoot,
      scratch,
      env,
      python,
      execute: (command, how) => this.execute({ command, ...how }, remaining()),
      only: options.only,
      packagesOf: options.packagesOf,
      coverage: options.coverage,
    });

    const run = relativeRun(copy.copyRoot, raw);
    if (run.ending !== 'exited') return run;
    const leak = this.runCount++ === 0 ? describeLeak(this.prepared, run, startedAtMs) : undefined;
    if (leak) onNotice?.(leak);
    // What a candidate fails to find is the candidate's own fault.
    if (isGreen(run) || options.changes?.length) return run;
    return { ...run, problem: findWorkspaceOnlyPath(this.prepared, plan.cwd, run) ?? run.problem };
  }

  private execute(
    how: Pick<ProcessOptions, 'command' | 'cwd' | 'env' | 'onOutput'>,
    { timeoutMs, signal }: RunLimits,
  ): Promise<ProcessResult> {
    const { commandPrefix, copy } = this.prepared;
    const command = commandInCopy(copy, how.command);
    const words = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
    return runProcess({
      ...how,
      command: commandPrefix.length > 0 ? [...commandPrefix, ...words] : command,
      timeoutMs: Math.max(timeoutMs, 1),
      signal: AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]),
    });
  }
}
