import fs from 'node:fs';
import path from 'node:path';
import { executePlan, type TestChoice } from '../runners/execute/execute.js';
import type { Command } from '../runners/execute/launch.js';
import { mayAccess } from '../runners/folder.js';
import type { TestPlan } from '../runners/test-plan.js';
import type { Stop, TestRun } from '../runners/test-run.js';
import type { FileChange } from '../workspace/file-change.js';
import { statOf } from '../workspace/files.js';
import { namesIn } from '../workspace/folders.js';
import { within } from '../workspace/paths.js';
import type { ProcessOptions, ProcessResult } from '../workspace/process.js';
import { writeChanges } from './changes.js';
import type { Occasion } from './confine/confinement.js';
import { findEffect } from './confine/effects.js';
import type { GuardEntry } from './confine/runtime-guard.js';
import { commandInCopy } from './environment.js';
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
  /** Another plan for the same workspace, in the place of the sandbox's own. */
  plan?: TestPlan;
}

/** A run, with what only the sandbox itself adds to one. */
export interface Scene extends RunOptions {
  /** Puts things in for this run alone. */
  putIn?(): void;
  isWatched?: boolean;
}

/** The texts still hold the sandbox's paths, and are not masked. */
export interface RawRun {
  run: TestRun;
  isPatched: boolean;
  refusals: GuardEntry[];
}

type Execution = ProcessResult & { stopped?: Stop };

/** Does one run at a time: resets the copy, patches it, and starts the commands confined and bounded. */
export class Stage {
  private isClean = true;
  /** The change time of each root-relative file that the current patch wrote. */
  private patched = new Map<string, number | undefined>();

  constructor(
    private readonly prepared: Prepared,
    private readonly closing: AbortSignal,
  ) {}

  async test(scene: Scene): Promise<RawRun> {
    const { copy, folders, environment, confinement } = this.prepared;
    const { plan = this.prepared.plan, signal, coverage } = scene;
    const { occasion, stopped: refused } = await this.set(scene);
    if (refused) return { run: { ...notRun, stopped: refused }, isPatched: true, refusals: [] };

    let stopped: Stop | undefined;
    // A run can be several commands, such as a build and then the tests. They share its time limit.
    const deadline = Date.now() + scene.timeoutMs;
    const start = async (command: Command): Promise<ProcessResult> => {
      const result = await this.execute(command, { signal, timeoutMs: deadline - Date.now() }, occasion);
      stopped ??= result.stopped;
      return result;
    };
    const venue = { root: copy.copyRoot, scratch: folders.scratch, env: environment(), coverage, start };
    const run = await executePlan(plan, scene, venue);
    return { run: stopped ? { ...run, stopped } : run, isPatched: occasion.isPatched, refusals: confinement.refusals };
  }

  /** Runs one command that is no test. */
  async command(command: string, cwd: string, scene: Scene): Promise<ProcessResult> {
    const { occasion, stopped } = await this.set(scene);
    if (stopped) return { ...notRun, output: stopped.message };
    // npx would ask the registry about a tool that is not installed.
    const env = { ...this.prepared.environment(), npm_config_offline: 'true' };
    return this.execute({ command, cwd: path.join(this.prepared.copy.copyRoot, cwd), env }, scene, occasion);
  }

  /** Returns the copy to the snapshot, and empties the folders beside it. */
  async reset(): Promise<void> {
    const { copy, folders, furnishings } = this.prepared;
    this.closing.throwIfAborted();
    folders.reset();
    if (!this.isClean) await copy.tree.reset();
    this.isClean = false;
    for (const furnishing of furnishings.values()) furnishing.reset?.();
  }

  /** The regular files that the last run added or changed in the copy, beyond its patch, by root-relative path. */
  written(): string[] {
    return this.differences().filter((file) => {
      const stat = statOf(path.join(this.prepared.copy.copyRoot, file));
      return stat?.isFile() && stat.ctimeMs !== this.patched.get(file);
    });
  }

  private async set(scene: Scene): Promise<{ occasion: Occasion; stopped?: Stop }> {
    const { copy } = this.prepared;
    await this.reset();
    writeChanges(copy, scene.changes ?? []);
    await scene.edit?.(this.prepared);
    const files = scene.edit ? this.differences() : (scene.changes ?? []).map((change) => change.path);
    this.patched = new Map(files.map((file) => [file, statOf(path.join(copy.copyRoot, file))?.ctimeMs]));
    const stopped = await this.refuseUnconfined(files);
    scene.putIn?.();
    redirectManifests(copy, this.prepared.neighbours);
    copyOddNames(copy, this.prepared.oddNames);
    return { occasion: { isPatched: files.length > 0, isWatched: scene.isWatched ?? false }, stopped };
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

  private async execute(how: Command, { timeoutMs, signal }: RunLimits, occasion: Occasion): Promise<Execution> {
    const { copy, confinement, bounds } = this.prepared;
    const over = new AbortController();
    let stopped: Stop | undefined;
    const watch = async (pid: number): Promise<void> => {
      const hit = await bounds.watch(pid, occasion.isPatched, over.signal);
      if (!hit || over.signal.aborted) return;
      stopped = hit;
      over.abort();
    };
    const options: ProcessOptions = {
      ...how,
      command: commandInCopy(copy, how.command),
      timeoutMs: Math.max(timeoutMs, 1),
      signal: AbortSignal.any([this.closing, over.signal, ...(signal ? [signal] : [])]),
      onStart: (pid) => void watch(pid),
    };
    const result = await confinement.execute(options, occasion).finally(() => over.abort());
    const escape = confinement.refusals.find((entry) => entry.kind === 'escape');
    if (escape) stopped ??= unconfined(`Refused, as this system cannot confine it: ${escape.target}`);
    return stopped ? { ...result, ending: 'timed-out', stopped } : result;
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

function unconfined(message: string): Stop {
  return { kind: 'unconfined', message };
}
