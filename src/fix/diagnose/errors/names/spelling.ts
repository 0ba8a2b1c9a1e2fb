import type { Mend } from '../mend.js';
import type { Complaint } from './complaints.js';
import { isMisspelt } from './misspelt.js';
import { gapBetween, typo } from './nearness.js';
import { optionsFor, type Option } from './options.js';
import type { Project } from './project.js';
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
  if (project.family === 'go' || project.family === 'rust') return [];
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
  const mends: Mend[] = [];
  const add = (sites: Name[], wrong: Name, right: string, gap: number): void => {
    const texts = respelt([wrong, ...sites].filter(isOpen), right, wrong.role);
    const why = `\`${wrong.text}\` is written where \`${right}\` is meant`;
    if (isOpen(wrong))
      mends.push({ texts, why, at: { path: wrong.source.path, row: wrong.node.row }, cost: cost + gap });
  };
  for (const { text, definition, doubt } of await nearestOptions(project, site, said, widestGap)) {
    const isAssigned = site.binds && site.role === 'variable' && !site.item;
    const isOwn = definition && definition.item !== text && !isAssigned;
    const isAtDefinition =
      isOwn && (isOpen(site) ? isMisspelt(project, definition, site) : isTestedSpelling(scene, definition, site));
    if (isAtDefinition) add(await sitesOf(project, definition, text), definition, site.text, doubt);
    if (isOpen(site)) add(await fellowSites(scene, site, definition), site, text, doubt + (isAtDefinition ? 0.5 : 0));
  }
  return mends;
}

/** Each spelling once, with its gap from the site's counted into its doubt. */
async function nearestOptions(
  project: Project,
  site: Name,
  said: Partial<Complaint>,
  widestGap: number,
): Promise<Option[]> {
  const synonyms = said.kind ? synonymsOf(site.text, site.role === 'member', project.family) : [];
  const isWellSpelt = site.role === 'member' && builtInMembers[project.family]?.includes(site.text);
  // A variable that nothing uses was made for something.
  const isWaiting = (name: Name): boolean =>
    said.kind === 'unbound' &&
    name.scope !== name.source.root &&
    name.node.start < site.node.start &&
    !/^(_|self$|cls$)/.test(name.text) &&
    isUnused(name);
  const doubtOf = ({ text, definition, doubt }: Option): number => {
    const gap = synonyms.includes(text) ? 0.5 + synonyms.indexOf(text) / 100 : gapBetween(site.text, text);
    if (isWellSpelt && !definition && !synonyms.includes(text)) doubt += 1;
    if (text === said.hint) return Math.min(gap, typo) - (definition ? 0.15 : 0.1);
    if (!definition) return gap > typo ? Infinity : gap + doubt;
    if (isWaiting(definition)) return Math.min(gap, 1.6) + doubt - 0.4;
    return gap > widestGap
      ? Infinity
      : gap + doubt - (project.wrote(definition.source.path, definition.node.row) ? 0.1 : 0);
  };
  const options = [
    ...(await optionsFor(project, site, said.owner)),
    ...(said.hint ? [{ text: said.hint, doubt: 0 }] : []),
  ];
  const ranked = options
    .map((option) => ({ ...option, doubt: doubtOf(option) }))
    .filter(({ doubt }) => doubt < Infinity)
    .sort((a, b) => a.doubt - b.doubt);
  const firsts = ranked.filter((one) => ranked.find(({ text }) => text === one.text) === one).slice(0, mostOptions);
  return firsts.map((one) => ({ ...ranked.find(({ text, definition }) => text === one.text && definition), ...one }));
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
