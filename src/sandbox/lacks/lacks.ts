import fs from 'node:fs';
import path from 'node:path';
import type { TestPlan } from '../../runners/plan.js';
import { isGreen, type RunProblem, type TestRun } from '../../runners/test-run.js';
import { within } from '../../workspace/paths.js';
import { listSome } from '../../workspace/wording.js';
import { flagOf, type Permission } from '../permission.js';
import type { Prepared } from '../prepare.js';
import type { Outcome, Scene, Stage } from '../stage.js';
import { findCulprits } from './culprits.js';
import { download, downloaderFor } from './downloads.js';
import { complaintsOf, differs, missingLines, redOf, signatureOf } from './failures.js';
import { holds, isNamed, isPrivate, isSmall, type LeftOut, linkIn, listLeftOut, putIn } from './left-out.js';
import { type Need, needFor, unmet } from './needs.js';
import { type Refusal, refusalsIn } from './refusals.js';
import { supply, supplyAllowed } from './supply.js';

/** `mended` means that the sandbox has changed, and the run has to be made again. */
export type Finding = { kind: 'truly-red' | 'mended' } | { kind: 'stop'; problem: RunProblem };

/** Runs the red tests again, watched, with these things put in. */
type Trial = (items: readonly LeftOut[], put?: typeof putIn) => Promise<Outcome>;

/** The guards slow a run down, and what is put in may let a test run further. */
const patience = { times: 4, leastMs: 15_000 };
/** A flaky test can imitate a lack, so a culprit has to show this often in a row, and its absence too. */
const confirmations = 2;

/**
 * Learns whether tests are red only in the sandbox. They run again with all that was left out, which the wall keeps
 * read-only. If that changes how they fall, what matters is narrowed down, and supplied or asked for.
 */
export class Lacks {
  /** How often the sandbox has been changed. */
  refits = 0;
  private leftOut: LeftOut[] | undefined;
  /** What has been tried once, and is not worth a second try: places, and commands that download. */
  private readonly spent = new Set<string>();

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
    private readonly plan: TestPlan,
  ) {}

  /** For a red run of the user's own code. */
  async examine(scene: Scene, { run }: Outcome): Promise<Finding> {
    const { cwd } = scene.plan ?? this.plan;
    const downloaded = await this.download(run, cwd, scene.signal);
    if (downloaded) return downloaded;

    const trial = this.trialOf(scene, run);
    const { tried, untried } = this.choose(run);
    const full = await trial(tried, this.prepared.confinement.wall ? linkIn : putIn);
    const isSame = !differs(signatureOf(full.run, redOf(run)), signatureOf(run, redOf(run)));
    const hadRefusals = (await refusalsIn(this.prepared, full, cwd)).length > 0;
    if (isSame && !hadRefusals) return this.askForNamed(untried, run);

    const bare = tried.length > 0 ? await trial([]) : full;
    const refusals = await refusalsIn(this.prepared, bare, cwd);
    const written = refusals.flatMap((refusal) => this.holderOf(refusal) ?? []);
    const culprits = written.length > 0 ? written : await this.culprits(tried, trial, run, { full, bare });
    if (culprits.length > 0) return this.supply([...new Map(culprits.map((one) => [one.place, one])).values()]);
    const refusal = refusals.find(({ target }) => target) ?? refusals[0];
    return refusal ? this.ask(needFor(refusal, this.prepared)) : this.askForNamed(untried, run);
  }

  /**
   * A patch can take a test further than the baseline got, to something else that was left out. What needs no yes is
   * supplied. Nobody is asked on behalf of a patch, as it may be the patch that is wrong.
   */
  async examinePatched(scene: Scene, outcome: Outcome, beforeTrials: () => void): Promise<Finding> {
    const { run } = outcome;
    const missing = missingLines(run);
    const isLikely = (item: LeftOut): boolean =>
      isNamed(item, missing) || (scene.edit !== undefined && item.origin === 'workspace');
    const items = this.items().filter(
      (item) => isLikely(item) && !this.needOf(item) && !this.spent.has(`patched ${item.place}`),
    );
    for (const { place } of items) this.spent.add(`patched ${place}`);
    if (items.length > 0) {
      beforeTrials();
      const trial = this.trialOf(scene, run);
      const full = await trial(items, this.prepared.confinement.wall ? linkIn : putIn);
      const culprits = await this.culprits(items, trial, run, { full, bare: outcome });
      if (culprits.length > 0) return this.supply(culprits);
    }
    await this.tellOfRefusals(scene, outcome);
    return { kind: 'truly-red' };
  }

  private async tellOfRefusals(scene: Scene, outcome: Outcome): Promise<void> {
    for (const refusal of await refusalsIn(this.prepared, outcome, (scene.plan ?? this.plan).cwd)) {
      const need = needFor(refusal, this.prepared);
      // A search makes many edits that write where they should not.
      if (!('permission' in need) || (refusal.kind === 'write' && !scene.edit)) continue;
      const flag = flagOf(need.permission);
      if (!this.spent.has(flag))
        this.prepared.copy.onNotice?.(`With a patch: ${need.evidence} If they need that, pass ${flag}.`);
      this.spent.add(flag);
    }
  }

  private async download(run: TestRun, cwd: string, signal?: AbortSignal): Promise<Finding | undefined> {
    const command = this.prepared.confinement.wall && downloaderFor(run);
    if (!command || this.spent.has(command.join(' '))) return undefined;
    this.spent.add(command.join(' '));
    await this.stage.reset();
    const fault = await download(this.prepared, command, cwd, signal);
    this.refits++;
    if (fault === undefined) return { kind: 'mended' };
    const message = `Missing dependency: "${command.join(' ')}" failed. Make it work, then try again.\n${fault}`;
    return { kind: 'stop', problem: { kind: 'missing-dependency', message } };
  }

  private trialOf(scene: Scene, run: TestRun): Trial {
    const red = redOf(run);
    const only = red.length > 0 && run.loadErrors.length === 0 && run.ending === 'exited' ? red : scene.only;
    // A run that timed out may have been waiting for a service, and its first seconds show that.
    const expectedMs = run.ending === 'exited' ? patience.times * run.durationMs : 0;
    const timeoutMs = Math.min(scene.timeoutMs, Math.max(patience.leastMs, expectedMs));
    return async (items, put = linkIn) => {
      const furnish = (): void => items.forEach((item) => put(this.prepared, item));
      const outcome = await this.stage.test({ ...scene, only, timeoutMs, furnish, coverage: false, isWatched: true });
      scene.signal?.throwIfAborted();
      // One that does not end says nothing of how the tests fall.
      return outcome.run.ending === 'exited' ? outcome : { ...outcome, run };
    };
  }

  /** Likely ones first. Unless the sandbox is sealed, a trial gets only what is named or nearby, and needs no yes. */
  private choose(run: TestRun): { tried: LeftOut[]; untried: LeftOut[] } {
    const missing = missingLines(run);
    const named = this.items().filter((item) => isNamed(item, missing));
    const all = [...new Set([...named, ...this.items()])];
    if (this.prepared.confinement.isSealed) return { tried: all, untried: [] };
    const near = all.filter((item) => named.includes(item) || (item.origin === 'workspace' && isSmall(item)));
    const untried = near.filter((item) => this.needOf(item));
    return { tried: near.filter((item) => !untried.includes(item)), untried };
  }

  private async culprits(
    items: readonly LeftOut[],
    trial: Trial,
    run: TestRun,
    { full, bare }: { full: Outcome; bare: Outcome },
  ): Promise<LeftOut[]> {
    const signature = (outcome: Outcome): ReturnType<typeof signatureOf> => signatureOf(outcome.run, redOf(run));
    if (!differs(signature(full), signature(bare))) return [];
    const repeat = await trial([]);
    const matters = (outcome: Outcome): boolean => differs(signature(outcome), signature(bare), signature(repeat));
    if (!matters(full)) return [];
    const put = this.prepared.confinement.wall ? linkIn : putIn;
    const found = await findCulprits(items, async (some) => matters(await trial(some, put)));

    for (const some of [found, []]) {
      for (let round = 0; round < confirmations; round++) {
        const outcome = await trial(some, putIn);
        if ((matters(outcome) && !(await this.isOnlyReadOnly(some, outcome))) === (some === found)) continue;
        // It was chance, or it was the read-only link that mattered. That may hide something that really does.
        const others = items.filter((item) => !found.includes(item));
        return some === found ? this.culprits(others, trial, run, { full: await trial(others, put), bare }) : [];
      }
    }
    return found;
  }

  /** A tool's large cache can only be linked. That the tool then cannot write in it shows no need of it. */
  private async isOnlyReadOnly(items: readonly LeftOut[], outcome: Outcome): Promise<boolean> {
    const outside = items.filter((item) => item.origin !== 'workspace');
    if (outside.length === 0 || isGreen(outcome.run)) return false;
    const refusals = await refusalsIn(this.prepared, outcome, this.plan.cwd);
    return refusals.some(
      ({ kind, target }) => kind === 'write' && (!target || outside.some((item) => holds(item, target))),
    );
  }

  /** What a write went to, where a copy of it would take that write. */
  private holderOf({ kind, target }: Refusal): LeftOut | undefined {
    const { copy, linkedPackages } = this.prepared;
    const packages = linkedPackages.map((folder): LeftOut => {
      return { origin: 'package', real: path.join(copy.root, folder), place: path.join(copy.copyRoot, folder) };
    });
    const near = [...packages, ...this.items().filter((item) => item.origin === 'workspace')];
    return kind === 'write' && target
      ? near.find((item) => !this.spent.has(item.place) && holds(item, target))
      : undefined;
  }

  private async supply(items: LeftOut[]): Promise<Finding> {
    const { copy, permissions } = this.prepared;
    for (const need of items.flatMap((item) => this.needOf(item) ?? [])) {
      if (!(await permissions.ask([need.permission], need.evidence))) return this.stop(need);
    }
    await this.refit(() => items.forEach((item) => supply(this.prepared, item)));
    for (const { place } of items) this.spent.add(place);
    const names = items.map(({ real }) => within(copy.root, real) ?? real);
    copy.onNotice?.(
      `The tests need ${listSome(names)}, which git does not track here, so the sandbox now has that too.`,
    );
    return { kind: 'mended' };
  }

  /** For what no trial may have without a yes: a failure that names the file, or one of the variables that it sets. */
  private async askForNamed(untried: LeftOut[], run: TestRun): Promise<Finding> {
    const missing = missingLines(run);
    const words = new Set(complaintsOf(run).flatMap(({ text }) => text.match(/\w+/g) ?? []));
    const variablesOf = ({ real }: LeftOut): string[] =>
      fs.statSync(real).isFile() ? (fs.readFileSync(real, 'utf8').match(/\b[A-Z][A-Z\d_]{2,}(?= *=)/g) ?? []) : [];
    const named = untried.filter((one) => isNamed(one, missing) || variablesOf(one).some((name) => words.has(name)));
    return named.length > 0 ? this.supply(named) : { kind: 'truly-red' };
  }

  private async ask(need: Need | RunProblem): Promise<Finding> {
    if (!('permission' in need)) return { kind: 'stop', problem: need };
    if (!(await this.prepared.permissions.ask([need.permission], need.evidence))) return this.stop(need);
    await this.refit(() => supplyAllowed(this.prepared));
    return { kind: 'mended' };
  }

  private stop(need: Need): Finding {
    return { kind: 'stop', problem: unmet(need, this.prepared.permissions.store) };
  }

  private async refit(change: () => void): Promise<void> {
    await this.stage.reset();
    change();
    await this.prepared.copy.tree.seal();
    this.leftOut = undefined;
    this.refits++;
  }

  private needOf(item: LeftOut): Need | undefined {
    const { copy, permissions } = this.prepared;
    const name = within(copy.root, item.real) ?? item.real;
    const permission: Permission = { kind: 'read', target: name };
    if (permissions.answerTo(permission) ?? !isPrivate(item)) return undefined;
    const kind = item.origin === 'home' ? 'is in your home folder' : 'may hold credentials or addresses';
    return { permission, evidence: `The tests need ${name}, which ${kind} and was left out.` };
  }

  private items(): LeftOut[] {
    return (this.leftOut ??= listLeftOut(this.prepared));
  }
}
