import type { Mend } from '../mend.js';
import type { Complaint } from './complaints.js';
import { isMisspelt } from './misspelt.js';
import { gapBetween, typo } from './nearness.js';
import { optionsFor, type Option } from './options.js';
import type { Scene } from './scene.js';
import { respelt, sitesOf } from './sites.js';
import { isUnused, lookUp, named, type Name } from './source.js';
import { builtInMembers, builtIns, synonymsOf } from './vocabulary.js';

/** For one name. */
const mostOptions = 3;
/** Each is searched for in the whole project. */
const mostStrays = 8;
/** A shorter name is near to too many. */
const shortestStray = 4;

/** Spells a name that an error lacks as one that is there, or that one as this. */
export async function respellComplaints(scene: Scene): Promise<Mend[]> {
  const mends: Mend[] = [];
  for (const complaint of scene.complaints) {
    const { site, kind } = complaint;
    if (!site || kind === 'module' || kind === 'unused') continue;
    const before = named(site.source, site.owner?.children.at(-1)?.text ?? '').find(
      ({ node }) => node.end === site.owner?.end,
    );
    const suspect = kind === 'hollow' ? before : site;
    if (suspect)
      mends.push(...(await respell(scene, suspect, kind === 'hollow' ? {} : complaint, kind === 'hollow' ? 2 : 1, 2)));
  }
  return mends;
}

/** A misspelt name may raise nothing. It shows as one that the work wrote, and that has no partner anywhere. */
export async function respellStrays(scene: Scene): Promise<Mend[]> {
  const { project, sources, complaints } = scene;
  const known = new Set([
    ...(builtIns[project.family] ?? []),
    ...(builtInMembers[project.family] ?? []),
    ...complaints.map(({ name }) => name),
  ]);
  const strays = sources
    .flatMap(({ names }) => names)
    .filter(
      ({ text, source, node, role }) =>
        role !== 'path' && text.length >= shortestStray && !known.has(text) && project.wrote(source.path, node.row),
    )
    .filter(({ text, source }) => named(source, text).length === 1 && project.usage(text) === 1);
  const mends: Mend[] = [];
  for (const stray of strays.slice(0, mostStrays)) mends.push(...(await respell(scene, stray, {}, 2, typo)));
  return mends;
}

async function respell(
  scene: Scene,
  site: Name,
  said: Partial<Complaint>,
  cost: number,
  widestGap: number,
): Promise<Mend[]> {
  const { project, protection } = scene;
  const isOpen = ({ source }: Name): boolean => !protection.reasonFor(source.path);
  const synonyms = synonymsOf(site.text, site.role === 'member', project.family);
  const gapOf = ({ text, definition, doubt }: Option): number => {
    const isWaiting =
      said.kind === 'unbound' &&
      definition &&
      definition.scope !== definition.source.root &&
      definition.node.start < site.node.start &&
      isUnused(definition) &&
      !/^(_|self$|cls$)/.test(text);
    const gap = Math.min(
      gapBetween(site.text, text),
      synonyms.includes(text) && said.kind ? 0.5 + synonyms.indexOf(text) / 100 : Infinity,
      isWaiting ? 1.6 : Infinity,
    );
    if (text === said.hint) return Math.min(gap, typo) - 0.1;
    const isFresh = definition && project.wrote(definition.source.path, definition.node.row);
    return gap > widestGap || (gap > typo && !definition)
      ? Infinity
      : gap + doubt - (isWaiting ? 0.3 : 0) - (isFresh ? 0.1 : 0);
  };
  const options: Option[] = [
    ...(await optionsFor(project, site, said.owner)),
    ...(said.hint ? [{ text: said.hint, doubt: 0 }] : []),
  ];
  const ranked = options
    .map((option) => ({ ...option, gap: gapOf(option) }))
    .filter(({ gap }) => gap < Infinity)
    .sort((a, b) => a.gap - b.gap);
  const mends: Mend[] = [];
  const add = (sites: Name[], wrong: Name, right: string, gap: number): void => {
    const at = { path: wrong.source.path, row: wrong.node.row };
    const why = `\`${wrong.text}\` is written where \`${right}\` is meant`;
    if (isOpen(wrong))
      mends.push({ texts: respelt([wrong, ...sites].filter(isOpen), right, wrong.role), why, at, cost: cost + gap });
  };
  for (const { text, definition, gap } of ranked
    .filter((one, index) => ranked.findIndex((other) => other.text === one.text) === index)
    .slice(0, mostOptions)) {
    const isOwn = definition && definition.item !== text && !(site.binds && site.role === 'variable' && !site.item);
    const isAtDefinition =
      isOwn && (isOpen(site) ? isMisspelt(project, definition, site) : isTestedSpelling(scene, definition, site));
    if (isAtDefinition) add(await sitesOf(project, definition, text), definition, site.text, gap);
    add(await fellowSites(scene, site, definition), site, text, gap + (isAtDefinition ? 0.5 : 0));
  }
  return mends;
}

/** A test's spelling stands. But where the work gave an old name up for a different one, it is the test that is stale. */
function isTestedSpelling({ project }: Scene, definition: Name, site: Name): boolean {
  const { path } = definition.source;
  if (project.work.length > 0 && !project.wrote(path, definition.node.row)) return false;
  const old = project.oldText(path) ?? '';
  if (old.includes(site.text)) return isMisspelt(project, definition, site);
  return gapBetween(definition.text, site.text) <= typo || (project.work.length > 0 && !old.includes(definition.text));
}

/** The other places that have the same slip. */
async function fellowSites({ project }: Scene, site: Name, definition: Name | undefined): Promise<Name[]> {
  const { source, text, role, owner } = site;
  const isKnown = builtInMembers[project.family]?.includes(text) || role === 'key';
  if (definition && !isKnown && (role !== 'variable' || site.item || !lookUp(source, text, site.node))) {
    const sites = await sitesOf(project, definition, text);
    if (sites.includes(site)) return sites.filter((one) => !one.binds || one.item);
  }
  const meaning = (name: Name): Name | undefined => (role === 'variable' ? lookUp(source, text, name.node) : undefined);
  const isAlike = (name: Name): boolean =>
    name.role === role && name.owner?.text === owner?.text && meaning(name) === meaning(site);
  return named(source, text).filter(
    (name) => isAlike(name) && (name.scope === site.scope || (!isKnown && !definition)),
  );
}
