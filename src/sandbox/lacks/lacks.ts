import path from 'node:path';
import { isGreen, type RunProblem, type Stop, type TestRun } from '../../runners/test-run.js';
import { within } from '../../workspace/paths.js';
import { runProcess } from '../../workspace/process.js';
import { listSome } from '../../workspace/wording.js';
import { actionOf, type Permission, remedyFor } from '../permission.js';
import type { Prepared } from '../prepare.js';
import { presentText } from '../present.js';
import type { RawRun, Scene, Stage } from '../stage.js';
import { missingLines } from './failures.js';
import { LeftOut, listLeftOut, namedAmong } from './left-out.js';
import { type Need, needFor, unmet } from './needs.js';
import { type Refusal, refusalsIn } from './refusals.js';
import { supplyAllowed } from './supply.js';
import { Trials, type Unexplained } from './trials.js';

/** A run is `believed` if the workspace would give the same, is made again after `mended`, or ends with a problem. */
export type Examination = 'believed' | 'mended' | RunProblem;

/** A large project's dependencies on a slow line. */
const downloadTimeoutMs = 600_000;
/** The end of a failed download's output, where the tool says why. */
const downloadFaultChars = 500;

/**
 * Learns whether tests are red only in the sandbox. They run again with all that was left out, which the wall keeps
 * read-only. If that changes how they fall, what matters is narrowed down, and supplied or asked for.
 */
export class Lacks {
  /** How often the sandbox has been changed. */
  refits = 0;
  /** How often red tests, run again by themselves, fell just as they had. */
  repeats = 0;
  /** Kept for patched runs, as a search makes hundreds. */
  private leftOut: LeftOut[] | undefined;
  private readonly suppliedPlaces = new Set<string>();
  private readonly placesTriedForPatches = new Set<string>();
  /** What has been asked for, as the notices named it. */
  private readonly downloaded = new Set<string>();
  /** The actions of the permissions that a notice has named. */
  private readonly told = new Set<string>();

  constructor(
    private readonly prepared: Prepared,
    private readonly stage: Stage,
  ) {}

  /** For a run of the user's own code that is red, or skips tests. */
  async examine(scene: Scene, run: TestRun): Promise<Examination> {
    if (!isGreen(run)) {
      const examination = (await this.download(scene, run)) ?? (await this.explain({ scene, run, status: 'failed' }));
      if (examination !== 'believed') return examination;
    }
    // Tests often skip themselves for want of data or a service. They can do without, so nothing stops the run.
    if (!run.tests.some(({ status }) => status === 'skipped')) return 'believed';
    const examination = await this.explain({ scene, run: { ...run, loadErrors: [] }, status: 'skipped' });
    return examination === 'mended' ? examination : 'believed';
  }

  /**
   * A patch can take a test further than the baseline got, to something else that was left out. What needs no yes is
   * supplied. Nobody is asked on behalf of a patch, as it may be the patch that is wrong.
   */
  async examinePatched(scene: Scene, outcome: RawRun): Promise<Examination> {
    const trials = new Trials(this.prepared, this.stage, { scene, run: outcome.run, status: 'failed' });
    const items = this.untriedFor(outcome.run, scene.edit !== undefined);
    for (const { place } of items) this.placesTriedForPatches.add(place);
    if (items.length > 0) {
      const culprits = await this.stage.aside(async () => trials.culprits(items, await trials.with(items), outcome));
      if (culprits.length > 0) return this.refit(() => this.supply(culprits));
    }
    // A search makes many edits that write where they should not.
    const refusals = (await refusalsIn(this.prepared, outcome)).filter(({ kind }) => kind !== 'write' || scene.edit);
    for (const need of refusals.map((refusal) => needFor(refusal, this.prepared))) {
      if ('permission' in need) this.tell(need, 'With a patch:');
    }
    return 'believed';
  }

  /** Whether `examinePatched` would find something to try, or to tell. */
  async mayExplain(outcome: RawRun): Promise<boolean> {
    if (this.untriedFor(outcome.run, false).length > 0) return true;
    return (await refusalsIn(this.prepared, outcome)).some(({ kind }) => kind !== 'write');
  }

  /** For a patch that the weaker layers refused. After a yes it is run again. */
  async examineUnconfined({ message }: Stop): Promise<Examination> {
    const need: Need = { permission: { kind: 'unconfined' }, evidence: `${presentText(this.prepared, message)}.` };
    if (await this.prepared.permissions.ask([need.permission], { ...need, isOptional: false })) return 'mended';
    this.tell(need, 'With a patch:');
    return 'believed';
  }

  private untriedFor(run: TestRun, isEdited: boolean): LeftOut[] {
    const missing = missingLines(run);
    const isLikely = (item: LeftOut): boolean => item.isNamedIn(missing) || (isEdited && item.origin === 'workspace');
    this.leftOut ??= listLeftOut(this.prepared);
    return this.leftOut.filter(
      (item) => !this.placesTriedForPatches.has(item.place) && isLikely(item) && !this.needOf(item),
    );
  }

  private async explain(subject: Unexplained): Promise<Examination> {
    const items = listLeftOut(this.prepared);
    const { tried, standIns, untried } = this.choose(items, subject.run);
    const trials = new Trials(this.prepared, this.stage, subject, standIns);
    const full = await trials.with(tried);
    const isPlain = trials.isLikeSubject(full) && (await refusalsIn(this.prepared, full)).length === 0;
    if (isPlain && subject.status === 'failed' && full.run !== subject.run) this.repeats++;
    if (isPlain) return this.provide(namedAmong(untried, subject.run), subject);

    const bare = tried.length > 0 ? await trials.with([]) : full;
    const refusals = await refusalsIn(this.prepared, bare);
    const written = this.holderOf(refusals, items);
    const culprits = written ? [written] : await trials.culprits(tried, full, bare);
    if (culprits.length > 0) return this.provide(culprits, subject);
    const refusal = refusals.find(({ target }) => target) ?? refusals[0];
    if (!refusal) return this.provide(namedAmong(untried, subject.run), subject);

    const need = needFor(refusal, this.prepared);
    if (!('permission' in need)) return need;
    return (await this.ask(need, subject)) ?? this.refit(() => supplyAllowed(this.prepared));
  }

  /** It runs in the clean copy: only the user's own manifests may choose what is fetched. */
  private async download(scene: Scene, run: TestRun): Promise<Examination | undefined> {
    const { copy, confinement, furnishings, env, tmp } = this.prepared;
    const said = [run.output, ...run.loadErrors.map((error) => error.message)].join('\n');
    const download = [...furnishings.values()].find((one) => one.download?.sign.test(said))?.download;
    if (!confinement.wall || !download) return undefined;
    const { command, cache } = download;
    const order = download.order?.(said);
    const wanted = order ? listSome(order.names) : `the project's dependencies with "${command.join(' ')}"`;
    if (!wanted || this.downloaded.has(wanted)) return undefined;
    this.downloaded.add(wanted);
    await this.stage.reset();

    copy.onNotice?.(`Fetching ${wanted}.`);
    const place = order
      ? { cwd: order.cwd, env: order.env }
      : { cwd: path.join(copy.copyRoot, scene.plan.cwd), env: { ...env, ...download.env } };
    const result = await runProcess({ command, ...place, timeoutMs: downloadTimeoutMs, signal: scene.signal });
    order?.onFetched();
    // The download may have made the cache.
    if (result.exitCode === 0) return this.refit(() => tmp.show(cache ? [cache] : []));
    // The project may name a source for it that an order does not know.
    if (order && run.problem) return run.problem;
    const fault = result.output.trim().slice(-downloadFaultChars);
    const message = `Missing dependency: "${command.join(' ')}" failed. Make it work, then try again.\n${fault}`;
    return { kind: 'missing-dependency', message };
  }

  /** Likely ones first. Unless the sandbox is sealed, a trial gets only what is named or nearby, and no credentials. */
  private choose(items: LeftOut[], run: TestRun): Record<'tried' | 'standIns' | 'untried', LeftOut[]> {
    const missing = missingLines(run);
    const named = items.filter((item) => item.isNamedIn(missing));
    const { isSealed } = this.prepared.confinement;
    const others = isSealed ? items : items.filter((item) => item.origin === 'workspace' && item.isSmall);
    const chosen = [...new Set([...named, ...others])];
    const untried = isSealed ? [] : chosen.filter((item) => this.needOf(item));
    // A stand-in hides only credentials, so one for a refused file that has none would be the file itself.
    const standIns = untried.filter((item) => others.includes(item) && item.isPrivate);
    return { tried: [...chosen.filter((item) => !untried.includes(item)), ...standIns], standIns, untried };
  }

  /** What the first of the writes went to, where a copy of it would take that write. */
  private holderOf(refusals: Refusal[], items: LeftOut[]): LeftOut | undefined {
    const { copy, furnishings } = this.prepared;
    const packages = [...furnishings.values()]
      .flatMap(({ linked = [] }) => linked)
      .map((folder) => new LeftOut('package', path.join(copy.root, folder), path.join(copy.copyRoot, folder)));
    const near = [...packages, ...items.filter((item) => item.origin === 'workspace')];
    const holders = refusals
      .filter(({ kind, target }) => kind === 'write' && target)
      .flatMap(({ target }) => near.filter((item) => item.holds(target)));
    return holders.find((item) => !this.suppliedPlaces.has(item.place));
  }

  private async provide(items: LeftOut[], subject: Unexplained): Promise<Examination> {
    if (items.length === 0) return 'believed';
    for (const need of items.flatMap((item) => this.needOf(item) ?? [])) {
      const refused = await this.ask(need, subject);
      if (refused) return refused;
    }
    return this.refit(() => this.supply(items));
  }

  /** Makes the items a part of every later run. */
  private supply(items: LeftOut[]): void {
    const { copy } = this.prepared;
    for (const item of items) {
      item.copyIn(this.prepared);
      copy.tree.adopt(item.place);
      this.suppliedPlaces.add(item.place);
    }
    const names = items.map(({ real }) => within(copy.root, real) ?? real);
    copy.onNotice?.(
      `The tests need ${listSome(names)}, which git does not track here, so the sandbox now has that too.`,
    );
  }

  /** Nothing after a yes. */
  private async ask(need: Need, { status }: Unexplained): Promise<RunProblem | undefined> {
    const isOptional = status === 'skipped';
    const { permissions } = this.prepared;
    const evidence = isOptional ? `Some tests are skipped. ${need.evidence}` : need.evidence;
    if (await permissions.ask([need.permission], { evidence, isOptional })) return undefined;
    if (isOptional) this.tell(need, 'Some tests are skipped, perhaps for this reason:');
    return unmet(need, permissions);
  }

  /** Once for each permission that nobody has said no to. */
  private tell({ permission, evidence }: Need, opening: string): void {
    const key = actionOf(permission);
    if (this.told.has(key) || this.prepared.permissions.answerTo(permission) === false) return;
    this.told.add(key);
    this.prepared.copy.onNotice?.(`${opening} ${evidence}`, [remedyFor(permission, 'To allow that')]);
  }

  private async refit(change: () => void): Promise<Examination> {
    await this.stage.reset();
    change();
    await this.prepared.copy.tree.seal();
    this.leftOut = undefined;
    this.refits++;
    return 'mended';
  }

  private needOf(item: LeftOut): Need | undefined {
    const { copy, permissions } = this.prepared;
    const name = within(copy.root, item.real) ?? item.real;
    const permission: Permission = { kind: 'read', target: name };
    if (permissions.answerTo(permission) ?? !item.isPrivate) return undefined;
    const kind = item.origin === 'home' ? 'is in your home folder' : 'may hold credentials or addresses';
    return { permission, evidence: `The tests need ${name}, which ${kind} and was left out.` };
  }
}
