import path from 'node:path';
import type { TestPlan } from '../../runners/test-plan.js';
import type { RunProblem, Stop, TestResult, TestRun } from '../../runners/test-run.js';
import { within } from '../../workspace/paths.js';
import { listSome } from '../../workspace/wording.js';
import { keyOf, type Permission, remedyFor } from '../permission.js';
import type { Prepared } from '../prepare.js';
import { presentText } from '../present.js';
import type { Outcome, Scene, Stage } from '../stage.js';
import { download, downloaderFor } from './downloads.js';
import { missingLines } from './failures.js';
import { holds, isNamed, isPrivate, isSmall, type LeftOut, listLeftOut, namedAmong } from './left-out.js';
import { type Need, needFor, unmet } from './needs.js';
import type { Refusal } from './refusals.js';
import { supply, supplyAllowed } from './supply.js';
import { type Subject, Trials } from './trials.js';

/** `true` means that the workspace would give the same run. `mended` means that the sandbox has changed, and the run has to be made again. */
export type Finding = { kind: 'true' | 'mended' } | { kind: 'stop'; problem: RunProblem };

type Unmet = { kind: 'unmet'; need: Need };

/** Whether the run can go on after a no. */
type Urgency = 'needed' | 'optional';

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
  async examine(scene: Scene, run: TestRun): Promise<Finding> {
    const subject = this.subjectOf(scene, run, 'failed');
    const finding = (await this.download(subject)) ?? (await this.explain(subject, 'needed'));
    return finding.kind === 'unmet'
      ? { kind: 'stop', problem: unmet(finding.need, this.prepared.permissions) }
      : finding;
  }

  /** Tests often skip themselves for want of data or a service. They can do without, so nothing stops the run. */
  async examineSkipped(scene: Scene, run: TestRun): Promise<Finding> {
    const finding = await this.explain(this.subjectOf(scene, { ...run, loadErrors: [] }, 'skipped'), 'optional');
    if (finding.kind === 'mended') return finding;
    if (finding.kind === 'unmet') this.tell(finding.need, 'Some tests are skipped, perhaps for this reason:');
    return { kind: 'true' };
  }

  /**
   * A patch can take a test further than the baseline got, to something else that was left out. What needs no yes is
   * supplied. Nobody is asked on behalf of a patch, as it may be the patch that is wrong.
   */
  async examinePatched(scene: Scene, outcome: Outcome, beforeTrials: () => void): Promise<Finding> {
    const trials = new Trials(this.prepared, this.stage, this.subjectOf(scene, outcome.run, 'failed'));
    const missing = missingLines(outcome.run);
    const isLikely = (item: LeftOut): boolean =>
      isNamed(item, missing) || (scene.edit !== undefined && item.origin === 'workspace');
    const items = this.items().filter(
      (item) => !this.spent.has(`patched ${item.place}`) && isLikely(item) && !this.needOf(item),
    );
    for (const { place } of items) this.spent.add(`patched ${place}`);
    if (items.length > 0) {
      beforeTrials();
      const culprits = await trials.culprits(items, await trials.with(items), outcome);
      if (culprits.length > 0) return this.refit(() => this.supply(culprits));
    }
    // A search makes many edits that write where they should not.
    const refusals = (await trials.refusalsIn(outcome)).filter(({ kind }) => kind !== 'write' || scene.edit);
    for (const need of refusals.map((refusal) => needFor(refusal, this.prepared))) {
      if ('permission' in need) this.tell(need, 'With a patch:');
    }
    return { kind: 'true' };
  }

  /** For a patch that the weaker layers refused. After a yes it is run again. */
  async examineUnconfined({ message }: Stop): Promise<Finding> {
    const need: Need = { permission: { kind: 'unconfined' }, evidence: `${presentText(this.prepared, message)}.` };
    if (!(await this.ask(need, 'needed'))) return { kind: 'mended' };
    this.tell(need, 'With a patch:');
    return { kind: 'true' };
  }

  private async explain(subject: Subject, urgency: Urgency): Promise<Finding | Unmet> {
    const trials = new Trials(this.prepared, this.stage, subject);
    const { tried, untried } = this.choose(subject.run);
    const full = await trials.with(tried);
    const isPlain = trials.isLikeSubject(full) && (await trials.refusalsIn(full)).length === 0;
    if (isPlain) return this.provide(namedAmong(untried, subject.run), urgency);

    const bare = tried.length > 0 ? await trials.with([]) : full;
    const refusals = await trials.refusalsIn(bare);
    const written = refusals.flatMap((refusal) => this.holderOf(refusal) ?? []).slice(0, 1);
    const culprits = written.length > 0 ? written : await trials.culprits(tried, full, bare);
    if (culprits.length > 0) return this.provide(culprits, urgency);
    const refusal = refusals.find(({ target }) => target) ?? refusals[0];
    if (!refusal) return this.provide(namedAmong(untried, subject.run), urgency);

    const need = needFor(refusal, this.prepared);
    if (!('permission' in need)) return { kind: 'stop', problem: need };
    return (await this.ask(need, urgency)) ?? this.refit(() => supplyAllowed(this.prepared));
  }

  private subjectOf(scene: Scene, run: TestRun, status: TestResult['status']): Subject {
    const tests = run.tests.filter((test) => test.status === status);
    return { scene, cwd: (scene.plan ?? this.plan).cwd, run, tests };
  }

  private async download({ run, cwd, scene }: Subject): Promise<Finding | undefined> {
    const command = this.prepared.confinement.wall && downloaderFor(run);
    if (!command || this.spent.has(command.join(' '))) return undefined;
    this.spent.add(command.join(' '));
    await this.stage.reset();
    const fault = await download(this.prepared, command, cwd, scene.signal);
    const { GOMODCACHE, CARGO_HOME } = this.prepared.environment();
    // The download may have made the cache.
    const caches = [GOMODCACHE, CARGO_HOME].flatMap((cache) => cache || []);
    if (fault === undefined) return this.refit(() => this.prepared.tmp.show(caches));
    const message = `Missing dependency: "${command.join(' ')}" failed. Make it work, then try again.\n${fault}`;
    return { kind: 'stop', problem: { kind: 'missing-dependency', message } };
  }

  /** Likely ones first. Unless the sandbox is sealed, a trial gets only what is named or nearby, and no credentials. */
  private choose(run: TestRun): { tried: LeftOut[]; untried: LeftOut[] } {
    const missing = missingLines(run);
    const named = this.items().filter((item) => isNamed(item, missing));
    const all = [...new Set([...named, ...this.items()])];
    if (this.prepared.confinement.isSealed) return { tried: all, untried: [] };
    const near = all.filter((item) => named.includes(item) || (item.origin === 'workspace' && isSmall(item)));
    const untried = near.filter((item) => this.needOf(item));
    const standIns = untried
      .filter((item) => item.origin === 'workspace' && isSmall(item) && isPrivate(item))
      .map((item) => ({ ...item, isStandIn: true }));
    return { tried: [...near.filter((item) => !untried.includes(item)), ...standIns], untried };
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

  private async provide(items: LeftOut[], urgency: Urgency): Promise<Finding | Unmet> {
    if (items.length === 0) return { kind: 'true' };
    for (const need of items.flatMap((item) => this.needOf(item) ?? [])) {
      const refused = await this.ask(need, urgency);
      if (refused) return refused;
    }
    return this.refit(() => this.supply(items));
  }

  private supply(items: LeftOut[]): void {
    const { copy } = this.prepared;
    for (const item of items) {
      supply(this.prepared, item);
      this.spent.add(item.place);
    }
    const names = items.map(({ real }) => within(copy.root, real) ?? real);
    copy.onNotice?.(
      `The tests need ${listSome(names)}, which git does not track here, so the sandbox now has that too.`,
    );
  }

  private async ask(need: Need, urgency: Urgency): Promise<Unmet | undefined> {
    const isOptional = urgency === 'optional';
    const evidence = isOptional ? `Some tests are skipped. ${need.evidence}` : need.evidence;
    const isAllowed = await this.prepared.permissions.ask([need.permission], { evidence, isOptional });
    return isAllowed ? undefined : { kind: 'unmet', need };
  }

  /** Once for each permission that nobody has said no to. */
  private tell({ permission, evidence }: Need, opening: string): void {
    const key = keyOf(permission);
    if (this.spent.has(key) || this.prepared.permissions.answerTo(permission) === false) return;
    this.spent.add(key);
    this.prepared.copy.onNotice?.(`${opening} ${evidence}`, [remedyFor(permission, 'To allow that')]);
  }

  private async refit(change: () => void): Promise<Finding> {
    await this.stage.reset();
    change();
    await this.prepared.copy.tree.seal();
    this.leftOut = undefined;
    this.refits++;
    return { kind: 'mended' };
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
