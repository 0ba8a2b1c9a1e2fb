import fs from 'node:fs';
import path from 'node:path';
import { executePlan, type TestChoice } from '../runners/execute/execute.js';
import type { Command, Venue } from '../runners/execute/launch.js';
import { mayAccess } from '../runners/folder.js';
import type { Watch } from '../runners/stall.js';
import type { TestPlan } from '../runners/test-plan.js';
import type { Stop, TestResult, TestRun } from '../runners/test-run.js';
import { isLock } from '../workspace/copy/remove.js';
import type { FileChange } from '../workspace/file-change.js';
import { statOf } from '../workspace/files.js';
import { namesIn } from '../workspace/folders.js';
import { within } from '../workspace/paths.js';
import type { ProcessOptions, ProcessResult } from '../workspace/process.js';
import { messageOf, UserError } from '../workspace/user-error.js';
import { writeChanges } from './changes.js';
import type { Occasion } from './confine/confinement.js';
import { findEffect } from './confine/effects.js';
import { processesOf } from './confine/processes.js';
import { type GuardEntry, readGuardLog } from './confine/runtime-guard.js';
import { commandInCopy } from './environment.js';
import { megabyte } from './limits.js';
import { redirectManifests } from './neighbours.js';
import { copyOddNames } from './odd-names.js';
import type { Prepared } from './prepare.js';

export interface RunLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface RunOptions extends RunLimits, TestChoice {
  changes?: readonly FileChange[];
  /** Patches the clean copy in ways of its own. It is called again for each rerun that explains a failure. */
  edit?(prepared: Prepared): Promise<void>;
  coverage?: boolean;
  watch?: Watch;
  /** Whether a red test is taken as red without the runs that look for what it lacks. */
  isTakenAsRed?(test: TestResult): boolean;
  /** Another plan for the same workspace, in the place of the sandbox's own. */
  plan?: TestPlan;
}

/** A run, with what only the sandbox itself adds to one. */
export interface Scene extends RunOptions {
  plan: TestPlan;
  /** Puts things in for this run alone. */
  putIn?(): void;
  isWatched?: boolean;
}

/** The texts still hold the sandbox's paths, and are not masked. */
export interface RawRun {
  run: TestRun;
  isPatched: boolean;
  /** The root-relative folder that it ran in. */
  cwd: string;
  log: GuardEntry[];
}

/** What a run wrote is kept while the copy is used for trials. Callers want snapshots and tests, which are small. */
const mostKept = { files: 2000, bytesOfFile: megabyte };

/** Does one run at a time: resets the copy, patches it, and starts the commands confined and bounded. */
export class Stage {
  private isClean = true;
  /** The change time of each root-relative file that the current patch wrote. */
  private patched = new Map<string, number | undefined>();
  /** Why the current run was refused, or ended early. */
  private stopped: Stop | undefined;
  private kept: Map<string, Buffer> | undefined;
  private readonly triedUnpatched = new Set<string>();

  constructor(
    private readonly prepared: Prepared,
    private readonly closing: AbortSignal,
  ) {}

  async test(scene: Scene): Promise<RawRun> {
    const { copy, folders, environment } = this.prepared;
    const { plan, coverage, watch } = scene;
    await this.set(scene);
    // A run can be several commands, such as a build and then the tests. They share its time limit.
    const deadline = Date.now() + scene.timeoutMs;
    const start: Venue['start'] = (how) => this.execute(how, { ...scene, timeoutMs: deadline - Date.now() });
    const venue = { root: copy.copyRoot, scratch: folders.scratch, env: environment(), coverage, watch, start };
    const ended = this.stopped ? notRun : await executePlan(plan, scene, venue);
    const run = this.stopped ? { ...ended, stopped: this.stopped } : ended;
    return { run, isPatched: this.patched.size > 0, cwd: plan.cwd, log: readGuardLog(folders) };
  }

  /** Runs one command that is no test. With no wall, it may start only the programs that it started unpatched. */
  async command(step: { command: string; cwd: string }, scene: Scene): Promise<ProcessResult> {
    const { copy, confinement, environment } = this.prepared;
    const isUnknown = !confinement.wall && !this.triedUnpatched.has(step.command);
    if (isUnknown && scene.changes?.length) await this.command(step, { ...scene, changes: [] });
    this.triedUnpatched.add(step.command);
    await this.set(scene);
    if (this.stopped) return { ...notRun, output: this.stopped.message };
    // npx would ask the registry about a tool that is not installed.
    const env = { ...environment(), npm_config_offline: 'true' };
    return this.execute({ command: step.command, cwd: path.join(copy.copyRoot, step.cwd), env }, scene);
  }

  /** Readies the copy for a warm process. Says whether a patched run would have been started on it. */
  async lay(scene: Scene): Promise<boolean> {
    await this.set(scene);
    return !this.stopped;
  }

  /** Starts a command, confined and bounded, on the copy as it is. `hit` is the bound that ended it. */
  async start(
    { watching, ...how }: Command,
    { timeoutMs, signal }: RunLimits,
    occasion: Occasion,
  ): Promise<ProcessResult & { hit: Stop | null }> {
    const { copy, confinement, bounds } = this.prepared;
    // It ends with the bound that the command hit, or with null when the command is done.
    const over = new AbortController();
    const options: ProcessOptions = {
      ...how,
      command: commandInCopy(copy, how.command),
      timeoutMs: Math.max(timeoutMs, 1),
      signal: AbortSignal.any([this.closing, over.signal, ...[signal, watching?.signal].flatMap((one) => one ?? [])]),
      onStart: (pid) => {
        void bounds.watch(pid, occasion.isPatched, over);
        watching?.follow(processesOf(pid));
      },
    };
    const forgetUse = bounds.checkpoint();
    const result = await confinement.execute(options, occasion).finally(() => over.abort(null));
    // What an endless loop has taken is no measure for a patch.
    if (watching?.signal.aborted) forgetUse();
    return { ...result, hit: over.signal.reason as Stop | null };
  }

  /** Returns the copy to the snapshot, and empties the folders beside it. */
  async reset(): Promise<void> {
    const { copy, folders, furnishings } = this.prepared;
    this.closing.throwIfAborted();
    try {
      folders.reset();
      if (!this.isClean) await copy.tree.reset();
    } catch (error) {
      throw isLock(error) ? locked(error) : error;
    }
    this.isClean = false;
    for (const furnishing of furnishings.values()) furnishing.reset?.();
  }

  readWritten(isWanted: (file: string) => boolean): Map<string, Buffer> {
    if (this.kept) return new Map([...this.kept].filter(([file]) => isWanted(file)));
    const inCopy = (file: string): string => path.join(this.prepared.copy.copyRoot, file);
    const files = this.differences().filter((file) => {
      const stat = isWanted(file) ? statOf(inCopy(file)) : undefined;
      return stat?.isFile() && stat.ctimeMs !== this.patched.get(file) && stat.size <= mostKept.bytesOfFile;
    });
    return new Map(files.slice(0, mostKept.files).map((file) => [file, fs.readFileSync(inCopy(file))]));
  }

  /** For runs that explain the last one. Afterwards `readWritten` still tells of that. */
  aside<T>(runs: () => Promise<T>): Promise<T> {
    const kept = this.readWritten(() => true);
    return runs().finally(() => (this.kept = kept));
  }

  private async set(scene: Scene): Promise<void> {
    const { copy } = this.prepared;
    this.kept = undefined;
    await this.reset();
    writeChanges(copy, scene.changes ?? []);
    await scene.edit?.(this.prepared);
    const files = scene.edit ? this.differences() : (scene.changes ?? []).map((change) => change.path);
    this.patched = new Map(files.map((file) => [file, statOf(path.join(copy.copyRoot, file))?.ctimeMs]));
    this.stopped = await this.refuseUnconfined(files);
    scene.putIn?.();
    redirectManifests(copy, this.prepared.neighbours);
    copyOddNames(copy, this.prepared.inventory.oddNames);
  }

  private async refuseUnconfined(patched: readonly string[]): Promise<Stop | undefined> {
    const { copy, confinement, permissions, snapshot, furnishings } = this.prepared;
    if (confinement.wall || permissions.answerTo({ kind: 'unconfined' })) return undefined;
    const inCopy = (file: string): string => path.join(copy.copyRoot, file);
    const read = (file: string): Buffer | undefined => copy.tree.read(inCopy(file));
    const changes = patched.map((file) => {
      const after = statOf(inCopy(file))?.isFile() ? fs.readFileSync(inCopy(file)) : null;
      return { path: file, before: read(file) ?? null, after };
    });
    const guarded = [...furnishings].filter(([, { isGuarded }]) => isGuarded).map(([name]) => name);
    const effect = await findEffect(changes, { files: snapshot.files, read }, guarded);
    return effect ? unconfined(`Not run: this system cannot confine it, and ${effect}`) : undefined;
  }

  private async execute(how: Command, { timeoutMs, signal, isWatched = false }: Scene): Promise<ProcessResult> {
    const { hit, ...result } = await this.start(
      how,
      { timeoutMs, signal },
      { isPatched: this.patched.size > 0, isWatched },
    );
    const escape = readGuardLog(this.prepared.folders).find((entry) => entry.kind === 'escape');
    const stopped = hit ?? (escape && unconfined(`Refused, as this system cannot confine it: ${escape.target}`));
    this.stopped ??= stopped;
    return stopped ? { ...result, ending: 'timed-out' } : result;
  }

  private differences(): string[] {
    const { tree, copyRoot } = this.prepared.copy;
    return tree.differences().flatMap((target) => {
      const top = within(copyRoot, target);
      return top ? readableAt(copyRoot, top) : [];
    });
  }
}

/** The path itself, or the files below it. Tests of errors leave files and folders that their owner may not open. */
function readableAt(root: string, relative: string): string[] {
  const target = path.join(root, relative);
  const stat = statOf(target);
  if (!stat || stat.isSymbolicLink()) return [relative];
  if (!mayAccess(target, fs.constants.R_OK | (stat.isDirectory() ? fs.constants.X_OK : 0))) return [];
  return stat.isDirectory() ? namesIn(target).flatMap((name) => readableAt(root, `${relative}/${name}`)) : [relative];
}

const notRun: TestRun = {
  ending: 'timed-out',
  exitCode: null,
  evidence: 'exit-code',
  tests: [],
  loadErrors: [],
  output: '',
  durationMs: 0,
};

function locked(error: unknown): UserError {
  return new UserError(
    [
      `A program keeps a file of the temp copy open, so the next run cannot start clean (${messageOf(error)}).`,
      'Have the tests end what they start, or exclude the temp folder from the virus scanner.',
    ],
    'temp-unusable',
  );
}

function unconfined(message: string): Stop {
  return { kind: 'unconfined', message };
}
