import { languageOf } from '../../../../patch/languages.js';
import type { Codebase } from '../../../codebase.js';
import type { Frame } from '../../../locate/trace.js';
import type { Work } from '../../work.js';
import { movesIn, staleImports } from './modules.js';
import { Project } from './project.js';
import { renamesIn } from './renames.js';
import { sitesOf } from './sites.js';

export interface StaleName {
  from: string;
  to: string;
  sites: Frame[];
}

/** The names that the work renamed away and that `codebase` still uses, in tests too. `work` must be that of `codebase`. */
export async function staleNames(codebase: Codebase, work: Work): Promise<StaleName[]> {
  const stale: StaleName[] = [];
  for (const family of new Set(work.flatMap(({ path }) => languageOf(path)?.family ?? []))) {
    if (family === 'java') continue;
    const project = await Project.open(family, codebase, work);
    for (const { from, to, definition, isCertain } of await renamesIn(project)) {
      const names = isCertain ? await sitesOf(project, definition, from) : [];
      const sites = new Map(names.map(({ source: { path }, node: { row } }) => [`${path}:${row}`, { path, row }]));
      const isListed = stale.some(
        (one) => one.from === from && one.to === to && one.sites.some(({ path, row }) => sites.has(`${path}:${row}`)),
      );
      if (sites.size > 0 && !isListed) stale.push({ from, to, sites: [...sites.values()] });
    }
    for (const move of movesIn(project)) {
      const files = await staleImports(project, move);
      const sites = files.flatMap(({ source: { path }, rows }) => [...new Set(rows)].map((row) => ({ path, row })));
      if (sites.length > 0) stale.push({ ...move, sites });
    }
  }
  return stale;
}
