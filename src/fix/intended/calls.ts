import { languageOf } from '../../patch/languages.js';
import { spliced } from '../../patch/splices.js';
import type { Codebase, Texts } from '../codebase.js';
import { movesIn, staleImports } from '../diagnose/errors/names/modules.js';
import { Project } from '../diagnose/errors/names/project.js';
import { renamesIn } from '../diagnose/errors/names/renames.js';
import { respelt, sitesOf } from '../diagnose/errors/names/sites.js';
import type { Name } from '../diagnose/errors/names/source.js';
import type { Work } from '../diagnose/work.js';
import type { Problem } from '../problem.js';
import { followSignatures } from '../signatures/follow.js';
import { isInTests } from './change.js';
import { following, movedNamesIn } from './moves.js';
import type { Standing } from './standing.js';

/** The tests with every use of what the work moved, renamed or re-signed brought up to date, whether or not it fails. */
export async function followCalls(
  problem: Problem,
  work: Work,
  { codebase: start, symptoms }: Standing,
): Promise<Texts> {
  let codebase = start;
  const keep = (texts: Texts): void => void (codebase = codebase.keeping(new Map([...codebase.kept, ...texts])));
  // A conftest.py names the code as any test does.
  const { isTest, reasonFor } = problem.protection;
  const mayEdit = (path: string): boolean => isTest(path) && (reasonFor(path)?.isConfiguration ?? !reasonFor(path));

  for (const family of new Set(work.flatMap(({ path }) => languageOf(path)?.family ?? []))) {
    if (family === 'java') continue;
    const open = (): Promise<Project> => Project.open(family, codebase, work, problem.protection.isTest);
    const project = await open();
    for (const moved of await movedNamesIn(project)) {
      const now = await open();
      for (const source of await now.sources(now.holding(moved.name).filter(mayEdit))) {
        const text = await following(now, source, moved);
        if (text) keep(new Map([[source.path, text]]));
      }
    }
    for (const move of movesIn(project)) {
      const stale = (await staleImports(await open(), move)).filter(({ source }) => mayEdit(source.path));
      keep(new Map(stale.map(({ source, splices }) => [source.path, spliced(source.text, splices)])));
    }
    for (const { from, to, definition } of (await renamesIn(project)).filter(({ isCertain }) => isCertain)) {
      const sites = await inTests(await sitesOf(await open(), definition, from), problem, codebase, mayEdit);
      keep(respelt(sites, to, definition.role));
    }
  }
  const { texts } = await followSignatures(codebase, [...problem.work, ...work], {
    mayEdit: ({ path, isInlineTest }) => isInlineTest || mayEdit(path),
    flagged: symptoms.flatMap(({ frames }) => frames),
  });
  keep(texts);
  return codebase.kept;
}

/** The sites in the definition's own file are read from the text as it first was, so they hold only while that is so. */
async function inTests(
  sites: Name[],
  problem: Problem,
  codebase: Codebase,
  mayEdit: (path: string) => boolean,
): Promise<Name[]> {
  const wanted: Name[] = [];
  for (const site of sites) {
    const { path, text } = site.source;
    const isCurrent = text === (await codebase.text(path));
    if (isCurrent && (mayEdit(path) || (await isInTests(problem, codebase, { path, row: site.node.row }))))
      wanted.push(site);
  }
  return wanted;
}
