import { definitionAt, isInside, type Definition } from '../../../patch/outline.js';
import { sourceOf } from '../../codebase.js';
import { importedFrom } from '../../locate/imported-files.js';
import { isAt } from '../../locate/signals.js';
import type { Place } from '../../locate/suspect.js';
import { identifiersOf, similarity } from '../../words.js';
import { openingOf } from './opening.js';
import { withComment } from '../excerpts.js';
import { estimateTokens, type MeteredModel } from '../metered-model.js';
import type { Attempt } from '../../search/attempt.js';
import type { Context } from '../../search/context.js';

/** The rest of the window is for the test, the failure and the reply. */
const shareOfWindow = 0.45;
/** With fewer calls left than this, a quick model is shown all that fits, from its second group on. */
const fewCalls = 20;
/** A slow model starts with one suspect. The second group is a screen or two of code, and each later one this many times the last. */
const growth = { secondTokens: 900, factor: 2.5 };
/** A group's first new place may take it this far over its share of the window, or it would never be shown. */
const overflow = 1.3;
/** What the last reply changed stays in view up to this share of a group, so that something new fits beside it. */
const keptShare = 0.7;
const mostRelatives = 10;
/** Being a caller or callee counts for about as much as being a close copy. Code that is less alike is no copy. */
const kinship = { linked: 0.7, leastAlike: 0.5 };
/** The suspect of this rank gets half the bonus of the first. */
const halfBonusRank = 10;
/** Names such as `f` and `id` are everywhere, and link nothing. */
const shortestLinkingName = 3;
const mostRowsAroundClosure = 60;
/** A place's file name and fence. */
const headingTokens = 15;

/** Which code each rewrite is shown: the top suspects, then ever larger groups. */
export class Groups {
  places: Place[] = [];
  private readonly shown = new Set<Definition>();
  private readonly dropped = new Set<Definition | undefined>();
  private tokens = 0;
  private isOpening = false;

  constructor(
    private readonly context: Context,
    private readonly model: MeteredModel,
  ) {}

  dropFirst(): void {
    this.dropped.add(this.places[0]?.definition);
  }

  /** For a prompt that does not fit. What is left out comes again later. */
  halve(): void {
    const half = Math.ceil(this.places.length / 2);
    for (const { definition } of this.places.slice(half)) this.shown.delete(definition);
    this.places = this.places.slice(0, half);
  }

  /** A fix may need the code that the last attempt changed as well as something new. */
  async next(last: Attempt | undefined): Promise<void> {
    const suspects = this.usable(this.context.suspects);
    if (suspects.every((place) => this.shown.has(place.definition))) this.shown.clear();
    const changed = this.changedBy(last);
    const sites = this.places.length === 0 ? await this.sitesOfMend() : [];
    if (sites.length > 0) return this.show(sites, []);
    if (this.model.isQuick && this.tokens === 0) return this.open();
    this.show(changed, [...(await this.relativesOf(changed, last)), ...suspects]);
    const isCrowdedOut =
      this.places.length === changed.length && suspects.some(({ definition }) => !this.shown.has(definition));
    if (isCrowdedOut && changed.length > 0) this.show([], suspects);
  }

  /** The same group, so that its prompt stays cached. Where the model is quick, what the change bears on joins it. */
  async again(last: Attempt | undefined): Promise<void> {
    if (!this.model.isQuick) return;
    const changed = this.changedBy(last);
    const fresh = [
      ...(await this.relativesOf(changed, last)),
      ...(this.places.length === 1 || this.isOpening ? this.usable(this.context.suspects) : []),
    ];
    const wanted = Math.min(this.room / 2, totalTokens(fresh.filter(({ definition }) => !this.shown.has(definition))));
    const kept = [...this.places];
    for (const place of this.places.toReversed()) {
      if (totalTokens(kept) + wanted > this.room && !changed.includes(place)) kept.splice(kept.indexOf(place), 1);
    }
    this.show(kept, fresh);
  }

  private open(): void {
    const suspects = this.context.suspects.flatMap((one) => this.usable([one]).map((place) => ({ ...one, ...place })));
    this.tokens = growth.secondTokens;
    this.show([], openingOf(suspects, this.context.failures[0]?.text ?? ''), this.most);
    this.isOpening = true;
  }

  private show(kept: Place[], offered: Place[], tokens = this.room): void {
    const group = [...kept];
    let room = tokens - totalTokens(kept);
    let isFirst = true;
    for (const place of offered) {
      if (this.shown.has(place.definition)) continue;
      const isHeld = group.some((other) => other.file === place.file && isInside(place.definition, other.definition));
      const fits = tokensOf(place) <= room || (isFirst && totalTokens([...group, place]) <= overflow * this.most);
      if (!isHeld && !fits) continue;
      // A first prompt is too terse to be a place's only chance.
      if (this.model.isQuick || this.places.length > 0) this.shown.add(place.definition);
      if (isHeld) continue;
      group.push(place);
      room -= tokensOf(place);
      isFirst = false;
    }
    this.tokens = Math.max(growth.secondTokens, this.tokens * growth.factor);
    this.places = group;
    this.isOpening = false;
  }

  /** Type errors, and an error that names its cause, may need the same edit in several places. */
  private async sitesOfMend(): Promise<Place[]> {
    const { mend, codebase, failures, suspects } = this.context;
    const places: Place[] = suspects.filter((place) =>
      failures.some(({ checker, frames: [at] }) => checker && at && isAt(place, at.path, at.row)),
    );
    for (const [path, text] of mend?.texts ?? []) {
      const file = await codebase.file(path);
      const changed = file?.definitions.filter(
        (one) => one.kind === 'function' && !text?.includes(sourceOf(file, one)),
      );
      if (file && changed) places.push(...changed.map((definition) => ({ file, definition })));
    }
    const sites = this.usable(places).filter(
      ({ definition }, index, all) => all.findIndex((other) => other.definition === definition) === index,
    );
    return sites.filter((_, index) => totalTokens(sites.slice(0, index + 1)) < growth.secondTokens);
  }

  private changedBy(last: Attempt | undefined): Place[] {
    const isSuspected = ({ file }: Place): boolean => this.context.suspects.some((suspect) => suspect.file === file);
    const changed = this.places.filter(
      ({ file, definition }) => last?.texts?.get(file.path)?.includes(sourceOf(file, definition)) === false,
    );
    return changed
      .filter(isSuspected)
      .filter((_, index, all) => index === 0 || totalTokens(all.slice(0, index + 1)) < this.most * keptShare);
  }

  /** Where the new failure points, then what uses the changed code, what it uses, and its copies, which share its bug. */
  private async relativesOf(changed: Place[], last: Attempt | undefined): Promise<Place[]> {
    if (changed.length === 0) return [];
    const { codebase, protection, suspects } = this.context;
    const traced: Place[] = [];
    for (const { path, row } of last?.failures?.flatMap(({ frames }) => frames) ?? []) {
      const file = protection.reasonFor(path) ? undefined : await codebase.file(path);
      const definition = file && definitionAt(file.definitions, row);
      if (file && definition?.kind === 'function' && !definition.isTest) traced.push({ file, definition });
    }
    const files = new Set([...changed, ...suspects].map(({ file }) => file));
    const changedPaths = changed.map(({ file }) => file.path);
    for (const [path, distance] of await importedFrom(codebase, changedPaths)) {
      const file = distance === 1 && !protection.reasonFor(path) ? await codebase.file(path) : undefined;
      if (file) files.add(file);
    }
    const ranked = [...files]
      .flatMap((file) => file.definitions.map((definition) => ({ file, definition })))
      .filter(({ definition: { kind, isTest } }) => (kind === 'function' || kind === 'statement') && !isTest)
      .map((place) => {
        const rank = suspects.findIndex(({ definition }) => definition === place.definition);
        const closeness = Math.max(...changed.map((one) => kinshipOf(place, one)));
        const bonus = rank < 0 ? 0 : 1 / (1 + rank / halfBonusRank);
        return { place, closeness, score: closeness + bonus };
      })
      .filter(({ closeness }) => closeness > 0)
      .sort((a, b) => b.score - a.score);
    return this.usable([...traced, ...ranked.slice(0, mostRelatives).map(({ place }) => place)]);
  }

  private usable(places: readonly Place[]): Place[] {
    return places.map(widen).filter((place) => tokensOf(place) <= this.most && !this.dropped.has(place.definition));
  }

  private get most(): number {
    return this.model.contextTokens * shareOfWindow;
  }

  private get room(): number {
    const { isQuick, callsLeft, affordableTokens } = this.model;
    return Math.min(isQuick && callsLeft < fewCalls ? Infinity : this.tokens, this.most, affordableTokens);
  }
}

export function tokensOf(place: Place): number {
  return estimateTokens(withComment(place)) + headingTokens;
}

function totalTokens(places: readonly Place[]): number {
  return places.reduce((sum, place) => sum + tokensOf(place), 0);
}

function kinshipOf(place: Place, changed: Place): number {
  const [text = '', changedText = ''] = [place, changed].map(({ file, definition }) => sourceOf(file, definition));
  const names = (code: string, { name }: Definition): boolean =>
    name.length >= shortestLinkingName && identifiersOf(code).has(name);
  const alike = similarity(text, changedText);
  const isLinked = names(text, changed.definition) || names(changedText, place.definition);
  return (isLinked ? kinship.linked : 0) + (alike > kinship.leastAlike ? alike : 0);
}

/** A closure means little without the function around it, where that is short enough to show. */
function widen({ file, definition }: Place): Place {
  let widest = definition;
  for (let outer = definition.parent; outer; outer = outer.parent) {
    if (outer.kind === 'function' && outer.endRow - outer.startRow < mostRowsAroundClosure) widest = outer;
  }
  return { file, definition: widest };
}
