import { addImport } from '../../patch/imports.js';
import { definitionAt } from '../../patch/outline.js';
import type { Codebase } from '../codebase.js';
import { familyOf, Project } from '../diagnose/errors/names/project.js';
import type { Source } from '../diagnose/errors/names/source.js';
import { classOf, isConstructor, lastRow, titleOf, type Node } from '../diagnose/errors/names/tree.js';
import { workSince, type Work } from '../diagnose/work.js';
import type { Frame } from '../locate/trace.js';
import { rewriteArguments, type Rewriting } from './arguments.js';
import { awaitCall, type Awaiting } from './awaiting.js';
import { callSitesOf, isLikely, type CallSite } from './call-sites.js';
import { signatureChanges, type SignatureChange } from './changes.js';
import { edited } from './edits.js';
import { mappingOf } from './mapping.js';
import { hasSplat, passingOf } from './passing.js';

/** A call that is written for a signature as it was. Its row is that of the codebase. */
export interface StaleCall extends Frame {
  /** The name of the function, or for a constructor that of its class. */
  callee: string;
  /** It lies in a test within a source file, as Rust has them. */
  isInlineTest: boolean;
  isFlagged: boolean;
}

export interface FollowOptions {
  /** Which calls to edit. Absent, all. */
  mayEdit?(call: StaleCall): boolean;
  /** Where a checker or a failure points. A call there counts even if its names do not show what it calls. */
  flagged?: readonly Frame[];
  /** No other call counts. */
  onlyFlagged?: boolean;
}

export interface Following {
  /** The whole new text of each file with a call that was followed. */
  texts: Map<string, string>;
  /** The first changed row of each function that the work re-signed. */
  signatures: Frame[];
  followed: StaleCall[];
  /** Those that were not to be edited. */
  barred: StaleCall[];
  /** Those whose new form the change does not give away, as where the caller has nothing for a new parameter. */
  unsolved: StaleCall[];
}

/**
 * Brings the calls of each function that the work re-signed up to its new signature, in Python, JavaScript, TypeScript,
 * Vue, Go, Rust and Java. `work` should hold the changed tests too, so that a call which is up to date is left alone.
 * The edits that `codebase` keeps count as more work.
 */
export async function followSignatures(
  codebase: Codebase,
  work: Work,
  options: FollowOptions = {},
): Promise<Following> {
  const olds = new Map<string, string | null>();
  for (const path of codebase.kept.keys()) olds.set(path, (await codebase.original(path))?.text ?? null);
  for (const { path, old } of work) olds.set(path, old ?? null);
  const all = await workSince(olds, codebase);

  const following: Following = { texts: new Map(), signatures: [], followed: [], barred: [], unsolved: [] };
  for (const family of new Set(all.flatMap(({ path }) => familyOf(path) ?? []))) {
    const rewritings = await followIn(await Project.open(family, codebase, all), codebase, options, following);
    for (const [{ path, text }, { edits, imports }] of rewritings) {
      let result = edited(text, edits);
      for (const statement of new Set(imports)) result = await addImport(path, result, statement);
      following.texts.set(path, result);
    }
  }
  return following;
}

/** What each file needs. It lists the calls in `following`. */
async function followIn(
  project: Project,
  codebase: Codebase,
  { mayEdit = () => true, flagged = [], onlyFlagged }: FollowOptions,
  following: Following,
): Promise<Map<Source, Rewriting>> {
  const rewritings = new Map<Source, Rewriting>();
  const changes = await signatureChanges(project);
  following.signatures.push(...changes.map((change) => placeOf(change, project)));
  // An interface and what implements it lead to the same calls.
  const [listed, awaited] = [new Set<Node>(), new Set<Node>()];
  for (const change of changes) {
    const seen = change.parameters ? listed : awaited;
    for (const site of await callSitesOf(project, change)) {
      const { source, call, list } = site;
      const isFlagged = flagged.some(
        ({ path, row }) => path === source.path && call.row <= row && row <= lastRow(call),
      );
      const isKnown = isFlagged || (site.isSure && !onlyFlagged);
      if (seen.has(list) || !(isKnown || (isLikely(site) && !onlyFlagged))) continue;
      const needs = needsOf(
        site,
        { ...change, becameAsync: change.becameAsync && !awaited.has(list) },
        project,
        isFlagged,
      );
      if (needs?.edits.length === 0) continue;
      seen.add(list);
      if (change.becameAsync) awaited.add(list);

      const stale = { ...(await staleCallAt(site, change, codebase)), isFlagged };
      const isOpen = mayEdit(stale);
      following[!isOpen ? 'barred' : needs && isKnown ? 'followed' : 'unsolved'].push(stale);
      if (!isOpen || !needs || !isKnown) continue;
      const { edits = [], imports = [] } = rewritings.get(source) ?? {};
      const fresh = needs.edits.filter(
        ({ start, end }) => !edits.some((one) => one.start === start && one.end === end),
      );
      rewritings.set(source, { edits: [...edits, ...fresh], imports: [...imports, ...needs.imports] });
      const { caller } = needs;
      if (caller && titleOf(caller) && !changes.some(({ node, becameAsync }) => node === caller && becameAsync))
        changes.push({ source, node: caller, becameAsync: true, overloads: [] });
    }
  }
  return rewritings;
}

function placeOf({ source: { path }, node }: SignatureChange, project: Project): Frame {
  const rows = Array.from({ length: lastRow(node) - node.row + 1 }, (_, index) => node.row + index);
  return { path, row: rows.find((row) => project.wrote(path, row)) ?? node.row };
}

function needsOf(site: CallSite, change: SignatureChange, project: Project, isFlagged: boolean): Awaiting | undefined {
  const none: Awaiting = { edits: [], imports: [] };
  const isOld = wasThere(site, project);
  const passed = change.parameters ? argumentsFor(site, change, project, { isOld, isFlagged }) : none;
  const waited = change.becameAsync && (isOld || isFlagged || !change.parameters) ? awaitCall(site) : none;
  if (!passed || !waited) return undefined;
  return { ...waited, edits: [...waited.edits, ...passed.edits], imports: [...waited.imports, ...passed.imports] };
}

function argumentsFor(
  site: CallSite,
  { parameters = { old: [], now: [] }, overloads }: SignatureChange,
  project: Project,
  { isOld, isFlagged }: Record<'isOld' | 'isFlagged', boolean>,
): Rewriting | undefined {
  const none = { edits: [], imports: [] };
  const { source, args } = site;
  const { old, now } = parameters;
  const mapping = mappingOf(parameters);
  const passing = passingOf(args, old, isOld && /\.[cm]?jsx?$/.test(source.path));
  const keepsPlaces = old.every(
    (slot, index) => !mapping.opened.has(slot) && mapping.origins.get(now[index] ?? slot) === slot,
  );
  if (!passing) return isOld && hasSplat(args) && !keepsPlaces ? undefined : none;
  const mayBeOther = !isFlagged && overloads.some((other) => passingOf(args, other));
  const isUpToDate = !isOld && (passingOf(args, now) || /\.[cm]?jsx?$/.test(source.path));
  return mayBeOther || isUpToDate ? none : rewriteArguments(site, passing, mapping, project);
}

/** Whether the call stood so before the work. One that the work wrote is meant for the new signature. */
function wasThere({ source, call, list }: CallSite, project: Project): boolean {
  const changed = project.work.find(({ path }) => path === source.path);
  const hunks = changed?.hunks.filter(({ newStart, newEnd }) => newStart <= lastRow(call) && call.row < newEnd) ?? [];
  const [first] = hunks;
  if (!first) return true;
  const rows = lastRow(call) - call.row;
  const lines = changed?.old?.split('\n').slice(Math.max(0, first.start - rows), (hunks.at(-1)?.end ?? 0) + rows) ?? [];
  const squeezed = (text: string): string => text.replace(/\s|,(?=\s*\))/g, '');
  const callee = /[\w$]*$/.exec(source.text.slice(call.start, list.start))?.[0];
  return squeezed(lines.join('')).includes(squeezed(`${callee}${list.text}`));
}

async function staleCallAt(
  { source, list }: CallSite,
  { node }: SignatureChange,
  codebase: Codebase,
): Promise<Omit<StaleCall, 'isFlagged'>> {
  const { path } = source;
  const definition = definitionAt((await codebase.file(path))?.definitions ?? [], list.row);
  const callee = isConstructor(node) ? classOf(node) : titleOf(node) || 'default';
  return { path, row: list.row, callee, isInlineTest: definition?.isTest ?? false };
}
